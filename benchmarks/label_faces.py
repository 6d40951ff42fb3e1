"""Write mvsa_faces.csv, the model-labelled faces by which image_cues.py judges both searches.

    pip install --no-deps facenet-pytorch
    python benchmarks/label_faces.py MVSA_Single

The labels are MTCNN's, a detector that shares nothing with Haar cascades. Boxes are fractions.
"""

import sys
from pathlib import Path

import pandas as pd
from facenet_pytorch import MTCNN
from image_cues import LABELS, pictures
from PIL import Image

detector = MTCNN(min_face_size=22, keep_all=True)
rows = []
for path in pictures(Path(sys.argv[1])):
    image = Image.open(path).convert("RGB")
    boxes, scores = detector.detect(image)
    if boxes is not None:
        sure = boxes[scores.astype(float) > 0.8].astype(float) / (image.size * 2)
        rows += [(path.name, *box) for box in sure]
table = pd.DataFrame(rows, columns=["picture", "left", "top", "right", "bottom"])
table.to_csv(LABELS, index=False, float_format="%.3f")
