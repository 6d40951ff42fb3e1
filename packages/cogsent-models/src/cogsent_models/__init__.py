"""Predict, explain and learn the sentiment and emotion of posts with texts, pictures and clips."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
