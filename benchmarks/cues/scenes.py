"""Compose 720p scenes of several people from acted clips of one, so that the speaker is known.

Each has two to four actors. One speaks, and theirs is the only sound. A second says another
sentence without a sound, from a random moment. Any others repeat the quietest quarter second of a
clip. Up to two cuts change everyone's place and size, and may leave people out.
"""

from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from affect_cues import read_clip
from affect_cues.video.write import write_mp4

WIDTH, HEIGHT, RATE = 1280, 720, 30


def back_and_forth(frames, first):
    order = [*range(len(frames)), *range(len(frames) - 2, 0, -1)]
    return lambda number: frames[order[(first + number) % len(order)]]


def quietest(frames, count=8):
    changes = [cv2.absdiff(*pair).mean() for pair in pairwise(frames)]
    first = np.convolve(changes, np.ones(count - 1), "valid").argmin()
    return frames[first : first + count]


def layout(people, random, everyone):
    """The left, top, width and height of each person who is in the shot."""
    shown = random.permutation(people)[: people if everyone else random.integers(1, people + 1)]
    columns, rows = (2, 2) if len(shown) > 2 and random.random() < 0.5 else (len(shown), 1)
    places = {}
    for cell, person in enumerate(shown):
        height = int(min(HEIGHT / rows, 1.3 * WIDTH / columns) * random.uniform(0.8, 1))
        width = min(WIDTH // columns, height * 4 // 3)
        left = cell % columns * WIDTH // columns + random.integers(WIDTH // columns - width + 1)
        top = cell // columns * HEIGHT // rows + random.integers(HEIGHT // rows - height + 1)
        places[int(person)] = int(left), int(top), width, height
    return places


def compose(folder, actors, seed, target):
    """Write a scene unless it is there. Give each frame's place of the speaker, and the cast."""
    random = np.random.default_rng(seed)
    cast = random.permutation(actors)[: random.integers(2, 5)]
    sentences = random.permutation(4) + 1
    files = [
        next(Path(folder).glob(f"{actor:02}-{sentence:02}-{random.integers(1, 7):02}*"))
        for actor, sentence in zip(cast, sentences, strict=False)
    ]
    clip = read_clip(files[0])
    count = int(clip.seconds * RATE)
    starts = [0, *random.integers(15, 200, len(cast) - 1)]
    cuts = np.sort(random.permutation(np.arange(20, count - 20, 20))[: random.integers(3)])
    shots = []
    while sum(0 in places for places, _ in shots) < max(len(cuts), 1):
        shots = [
            (layout(len(cast), random, n == 0 or random.random() < 0.6), random.integers(0, 256, 3))
            for n in range(len(cuts) + 1)
        ]
    plan = [shots[np.searchsorted(cuts, number, "right")] for number in range(count)]

    def frames():
        acts = []
        for person, (file, start) in enumerate(zip(files, starts, strict=True)):
            own = [frame for _, frame in read_clip(file).frames()]
            lit = [frame for frame in own if frame.mean() > 20]  # some start black
            acts.append(back_and_forth((own, lit, quietest(lit))[min(person, 2)], start))
        for number, (places, colour) in enumerate(plan):
            frame = np.tile(np.tile(colour.astype(np.uint8), (WIDTH, 1)), (HEIGHT, 1, 1))
            for person, (left, top, width, height) in places.items():
                tile = cv2.resize(acts[person](number), (height * 4 // 3, height))
                spare = (tile.shape[1] - width) // 2
                frame[top : top + height, left : left + width] = tile[:, spare : spare + width]
            yield number / RATE, frame

    if not target.exists():
        write_mp4(draft := target.with_suffix(".draft"), frames(), clip)
        draft.rename(target)
    return [places.get(0) for places, _ in plan], {"people": len(cast), "cuts": len(cuts)}


def share_on_speaker(track, size, places):
    """The share of a track's boxes that lie on the true speaker."""
    hits = []
    for time, x, y in track.rows[["time", "x", "y"]].tolist():
        left, top, width, height = places[min(round(time * RATE), len(places) - 1)] or (0, 0, 0, 0)
        scale = WIDTH / size[0]
        hits.append(left < x * scale < left + width and top < y * scale < top + height)
    return np.mean(hits)
