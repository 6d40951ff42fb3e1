"""Score a few posts with the shipped model. The photographs come with scikit-image."""

from cogsent_models import load, print_predictions
from PIL import Image, ImageDraw, ImageFont
from skimage import data


def screenshot(words: str) -> Image.Image:
    image, font = Image.new("RGB", (760, 260), "#15202b"), ImageFont.load_default(30)
    page = ImageDraw.Draw(image)
    page.ellipse((30, 24, 80, 74), "#1d9bf0")
    page.text((100, 32), "@a_passenger", "#8b98a5", font)
    page.text((30, 100), words, "white", font)
    page.text((30, 200), "9:41 AM · Mar 3, 2025", "#8b98a5", font)
    return image


PICTURES = {
    "an astronaut": data.astronaut(),
    "a cat": data.chelsea(),
    "a rocket": data.rocket(),
    "a screenshot": screenshot("Third cancelled train this week, and still\nno refund. Useless."),
}
POSTS = [
    ("So proud of her, what a day for the whole crew! 🚀", "an astronaut"),
    ("The vet was rude and overcharged us again. Furious.", "a cat"),
    ("The launch window opens on Tuesday at 14:30.", "a rocket"),
    ("", "an astronaut"),
    ("", "a screenshot"),
    ("Love the design but it broke in a week", None),
    ("⭐⭐⭐⭐⭐", None),
    ("El pedido llegó tarde y frío. No vuelvo a pedir aquí.", None),
]

results = load().predict([text for text, _ in POSTS], [PICTURES.get(name) for _, name in POSTS])
print_predictions([f"{text} [{name}]".strip() if name else text for text, name in POSTS], results)
