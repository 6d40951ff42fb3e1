"""Score a few posts with the shipped model. The pictures come with scikit-image."""

from cogsent_models import load, print_predictions
from skimage import data

POSTS = [
    ("So proud of her, what a day for the whole crew! 🚀", "astronaut"),
    ("Best coffee in town, I could stay here all morning", "coffee"),
    ("The launch window opens on Tuesday at 14:30.", "rocket"),
    ("Another view of a brick wall. I hate this flat #WorstMoveEver", "brick"),
    ("The vet was rude and overcharged us again. Furious.", "chelsea"),
    ("The new update isn’t good at all", None),
    ("", "astronaut"),
]

texts = [text for text, _ in POSTS]
images = [getattr(data, name)() if name else None for _, name in POSTS]
results = load().predict(texts=texts, images=images)
print_predictions([f"{text} [{name}]".strip() if name else text for text, name in POSTS], results)
