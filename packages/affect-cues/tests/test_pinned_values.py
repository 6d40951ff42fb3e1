"""Cue values may change only together with the cue set's name.

After a change that is meant to move them, raise VERSION in versioning.py and run this file as a
script. It pins the new values, and refuses to do so under the old name.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from affect_cues import cue_set, post_cues
from skimage import data

PINNED = Path(__file__).with_name("pinned_values.json")
# Quantised models and 8-bit filters round differently on other CPUs. The text rules are exact.
TOLERANCES = {
    "aff": {"abs": 0.03},
    "face": {"abs": 0.03},
    "chr": {"rel": 0.01, "abs": 1e-4},
    "str": {"rel": 0.01, "abs": 1e-4},
}


def current_values():
    y, x = np.mgrid[:300, :400]
    stripes = np.stack([x * 255 // 400, y * 255 // 300, (x // 5 + y // 40) % 2 * 200], axis=-1)
    posts = [
        ("RT @jo: I’m SO happy for you!! ❤️ #BestDayEver https://example.org", data.astronaut()),
        ("They betrayed us, and I am never cheerful... why? 💔", stripes.astype(np.uint8)),
        ("Slightly scared of the filthy café, but what a surprise", data.astronaut()[::-2, ::2]),
    ]
    return post_cues(*zip(*posts, strict=True)).drop(columns="status").fillna(-9).to_dict("list")


def test_values_change_only_with_the_version():
    pinned, current = json.loads(PINNED.read_text()), current_values()
    assert pinned.pop("cue_set") == cue_set(), __doc__
    assert list(current) == list(pinned), __doc__
    assert current == {
        name: pytest.approx(values, **TOLERANCES.get(name.split("_")[0], {"abs": 1e-6}))
        for name, values in pinned.items()
    }, __doc__


if __name__ == "__main__":
    if PINNED.exists() and json.loads(PINNED.read_text())["cue_set"] == cue_set():
        raise SystemExit(f"{cue_set()} is pinned already. Raise VERSION first.")
    entries = {name: np.round(values, 7).tolist() for name, values in current_values().items()}
    lines = [f'  "{k}": {json.dumps(v)}' for k, v in ({"cue_set": cue_set()} | entries).items()]
    PINNED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
