"""The models that CogSent is compared with. Importing one registers it."""

from . import cignn, clmlf, ds_tafnet, mdse, mlfc, senticlip, simple, single, sma, wavelet

__all__ = [
    "cignn",
    "clmlf",
    "ds_tafnet",
    "mdse",
    "mlfc",
    "senticlip",
    "simple",
    "single",
    "sma",
    "wavelet",
]
