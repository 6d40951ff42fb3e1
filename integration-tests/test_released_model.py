"""The model of the first release keeps the answers that it gave then, but for its guesses."""

import numpy as np
from cogsent_models import load
from skimage import data

POSTS = [
    ("So proud of her, what a day for the whole crew! 🚀", "astronaut", [0.0012, 0.0006, 0.9981]),
    ("The launch window opens on Tuesday at 14:30.", "rocket", [0.1054, 0.2419, 0.6526]),
    ("The vet was rude and overcharged us again. Furious.", "chelsea", [0.4148, 0.0107, 0.5746]),
    ("The new update isn’t good at all #fail @shop", None, [0.6732, 0.1981, 0.1287]),
    ("rainy bus ride " * 400, "brick", [0.4468, 0.4061, 0.1471]),
    ("", "coffee", [0.0466, 0.1831, 0.7703]),
    ("dzisiaj jestem bardzo szczęśliwy", None, [np.nan] * 3),  # it knows only English
]


def test_the_released_model_gives_its_pinned_probabilities(monkeypatch):
    monkeypatch.setenv("COGSENT_PRECISION", "float32")
    texts, names, expected = zip(*POSTS, strict=True)
    results = load("mvsa-single").predict(texts, [name and getattr(data, name)() for name in names])
    np.testing.assert_allclose(results.filter(like="p_"), expected, atol=2e-3)
