"""Predict, train and evaluate the sentiment of posts that have a text and a picture."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
