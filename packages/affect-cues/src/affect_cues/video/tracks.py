"""Stages 1 and 2 of NAPS: follow each face through the frames, and join one person's pieces."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import lazy_loader
import numpy as np

from ..image.boxes import Box
from ..image.detector import SURE
from .sightings import ROW, Sighting, unit

scipy = lazy_loader.load("scipy")  # texts and pictures need none of it

OVERLAP_WEIGHT, MOST_COST = 0.5, 0.45
CUT, JOLT = 28, 8
"""Mean differences in grey levels between two frames: of a new shot, and of what may be one."""
SAME_FACE, SAME_AFTER_A_JOLT = 0.7, 0.9  # the least cosine of the looks in neighbouring frames
SAME_PERSON = (0.96, 0.93, 0.9, 0.85, 0.8)
"""Of two pieces' mean looks. It is lowered in steps, so that the surest pairs are joined first."""
PATIENCE = 0.5  # seconds for which a face may go unseen
FEWEST, FEWEST_IN_THE_DARK = 8, 3  # frames
MOST_TRACKS = 5

Piece = tuple[np.ndarray, np.ndarray]
"""Rows of one face, and the sum of their looks."""


@dataclass(frozen=True, eq=False)
class Track:
    """One person, with a row for each analysed frame that shows them.

    Attributes:
        rows: A record array, which `pandas.DataFrame` takes without the field `emotions`. It has
            `time` in seconds; the box's centre `x` and `y`, `width` and `height` in pixels of
            `Speaker.size`; its `tilt` and the detector's `score`; `opening`, the gap between the
            lips over the mouth's width; `yaw` and `pitch` in radians; `mouth_width` and
            `brow_height` over the distance of the eyes' outer corners; `eye_opening` over the
            eye's width; and in some rows the seven `emotions`, in the others NaN.
    """

    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Track of {len(self)} frames, {self.times[0]:.1f} to {self.times[-1]:.1f} s>"

    @property
    def times(self) -> np.ndarray:
        """The time of each row, in seconds."""
        return self.rows["time"].astype(float)

    def box(self, number: int) -> Box:
        """The box of one row."""
        return Box(*self.rows[list(Box._fields)][number].tolist())


@dataclass(eq=False)
class _Followed:
    last: Sighting
    seen: float
    looks: np.ndarray
    rows: bytearray = field(default_factory=bytearray)


class Tracker:
    """Takes one frame's sightings after another."""

    def __init__(self) -> None:
        self.open: list[_Followed] = []
        self.closed: list[Piece] = []

    def add(self, time: float, sightings: Sequence[Sighting], change: float = 0) -> None:
        """After a large `change` from the last frame, another person may stand in one place."""
        cut, least = change > CUT, SAME_AFTER_A_JOLT if change > JOLT else SAME_FACE
        self._close([own for own in self.open if cut or time - own.seen > PATIENCE])
        costs = np.array(
            [[_cost(piece.last, own, least) for piece in self.open] for own in sightings]
        )
        costs = costs.reshape(len(sightings), len(self.open)).clip(max=MOST_COST)
        pairs = zip(*scipy.optimize.linear_sum_assignment(costs), strict=True)
        matched = {row: self.open[to] for row, to in pairs if costs[row, to] < MOST_COST}
        for number, own in enumerate(sightings):
            if not (piece := matched.get(number)):
                self.open.append(piece := _Followed(own, time, np.zeros_like(own.look)))
            piece.last, piece.seen, piece.looks = own, time, piece.looks + own.look
            piece.rows += own.row

    def tracks(self, frames: int) -> tuple[list[Track], bool]:
        """The people who are seen longest, and whether it took the low-light mode to find them."""
        self._close(self.open)
        clear = [own for own in self.closed if (own[0]["score"] >= SURE).mean() > 1 / 3]
        if tracks := _merged(clear, min(FEWEST, (frames + 1) // 2)):
            return tracks, False
        dark = [own for own in self.closed if own[0]["dark"].mean() > 0.5]
        tracks = _merged([own for own in dark if len(own[0]) >= FEWEST_IN_THE_DARK], 1)
        return tracks, bool(tracks)

    def _close(self, pieces: list[_Followed]) -> None:
        for piece in pieces:
            rows = np.frombuffer(piece.rows, ROW)
            if len(rows) >= FEWEST_IN_THE_DARK or rows["score"].max() >= SURE:
                self.closed.append((rows, piece.looks))
        self.open = [piece for piece in self.open if piece not in pieces]


def _cost(one: Sighting, other: Sighting, least: float) -> float:
    overlap, likeness = one.box.overlap(other.box), float(one.look @ other.look)
    if likeness < least:
        return MOST_COST
    return OVERLAP_WEIGHT * (1 - overlap) + (1 - OVERLAP_WEIGHT) * (1 - likeness)


def _merged(pieces: list[Piece], fewest: int) -> list[Track]:
    for least in SAME_PERSON if pieces else ():
        pieces = _joined(pieces, least)
    longest = sorted((rows for rows, _ in pieces), key=len, reverse=True)[:MOST_TRACKS]
    return [Track(rows[rows["time"].argsort()]) for rows in longest if len(rows) >= fewest]


def _joined(pieces: list[Piece], least: float) -> list[Piece]:
    """Longest first, each piece joins the most alike person with whom it shares no frame."""
    people: list[tuple[list[np.ndarray], set[float]]] = []
    sums = np.zeros((len(pieces), len(pieces[0][1])), np.float32)
    means = sums.copy()
    for rows, looks in sorted(pieces, key=lambda own: -len(own[0])):
        likeness, seen = means[: len(people)] @ unit(looks), rows["time"].tolist()
        alike = sorted(np.flatnonzero(likeness >= least), key=lambda n: -likeness[n])
        number = next((n for n in alike if people[n][1].isdisjoint(seen)), len(people))
        if number == len(people):
            people.append(([], set()))
        people[number][0].append(rows)
        people[number][1].update(seen)
        sums[number] += looks
        means[number] = unit(sums[number])
    return [(np.concatenate(rows), sums[n]) for n, (rows, _) in enumerate(people)]
