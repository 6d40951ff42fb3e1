"""Learn how lips and sound move together, by canonical correlation, from clips of one speaker each.

python train_sync.py ../src/affect_cues/video/sync.json CLIP...
"""

import json
from pathlib import Path

import click
import numpy as np
from affect_cues import Sources, read_clip
from affect_cues.video.speaker import speaker_of
from affect_cues.video.sync import paired
from affect_cues.video.voice import Contour

SHRINKAGE = 0.1


def whitening(values: np.ndarray) -> np.ndarray:
    covariance = np.cov(values.T)
    variances, axes = np.linalg.eigh(covariance)
    return axes / np.sqrt(variances + SHRINKAGE * variances.mean())


def fit(pairs: list[tuple[np.ndarray, np.ndarray, float]]) -> dict[str, np.ndarray]:
    """Each clip counts alike, however far its speaker opens the mouth."""
    bands = np.vstack([own for own, _, _ in pairs])
    lips = np.vstack([own / own.std() for _, own, _ in pairs])
    of_bands, of_lips = whitening(bands), whitening(lips)
    shared = of_bands.T @ bands.T @ lips @ of_lips / len(bands)
    left, correlations, right = np.linalg.svd(shared, full_matrices=False)
    of_lips = of_lips @ right.T
    of_lips /= (np.vstack([own for _, own, _ in pairs]) @ of_lips).std(0)
    return {"bands": of_bands @ left, "lips": of_lips, "correlations": correlations}


@click.command(help=__doc__)
@click.argument("output", type=click.Path(path_type=Path))
@click.argument("files", nargs=-1, type=click.Path(exists=True))
def main(output: Path, files: tuple[str, ...]) -> None:
    pairs = []
    for clip in map(read_clip, files):
        voice = Contour.of(clip.sound())
        if track := speaker_of(clip, None, Sources()).track:
            pairs.append(paired(track, voice))
    weights = fit([own for own in pairs if own[2]])
    output.write_text(json.dumps({name: own.round(4).tolist() for name, own in weights.items()}))


if __name__ == "__main__":
    main()
