import io

import numpy as np
import pytest
from PIL import Image
from skimage import data


@pytest.fixture(scope="session")
def astronaut():
    """NASA's portrait of Eileen Collins, who smiles; her nose is at (0.435, 0.25)."""
    return np.array(Image.fromarray(data.astronaut()).resize((320, 320)))


@pytest.fixture(scope="session")
def encode():
    def encode(image, format="PNG", **options):
        image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
        file = io.BytesIO()
        image.save(file, format, **options)
        return file.getvalue()

    return encode
