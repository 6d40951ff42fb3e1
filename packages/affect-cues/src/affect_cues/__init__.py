"""Affect cues from texts and pictures, as tables with stable, named columns.

The public names are listed in ``__init__.pyi``, and each is imported on first use.
"""

import os

import lazy_loader

# onnxruntime reads this when it is imported, whether by us, by the OCR or by DeepFace.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
