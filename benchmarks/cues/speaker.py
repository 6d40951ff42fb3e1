"""How often NAPS picks the speaker in composed scenes, and how fast.

python -m benchmarks.cues.speaker javanese SCENES yunet_n_640_640.onnx

SCENES is a folder in which the scenes are kept. The actors 01 to 04 served for training and for
every choice, so this uses 05 to 08.
"""

import sys
from pathlib import Path

import pandas as pd
from affect_cues import Sources, find_speaker, read_clip
from affect_cues.video.choice import choose
from affect_cues.video.speaker import speaker_of
from affect_cues.video.voice import Contour
from scipy.stats import binomtest

from benchmarks.cues.scenes import HEIGHT, compose, share_on_speaker
from benchmarks.shared.processes import timed
from benchmarks.shared.record import write_result

ACTORS, SCENES, RACED = [5, 6, 7, 8], 150, 100


def plainly(path, yunet):
    clip = read_clip(path)
    return speaker_of(clip, Contour.of(clip.sound()), Sources(detector=yunet), HEIGHT, every=0)


def same_person(one, other):
    """Whether two picks lie in the same place in most of the frames that either has."""
    places = [
        {
            round(t, 2): complex(x, y) / own.size[0]
            for t, x, y in own.track.rows[["time", "x", "y"]].tolist()
        }
        for own in (one, other)
    ]
    shared = [t for t in places[0].keys() & places[1] if abs(places[0][t] - places[1][t]) < 0.05]
    return len(shared) > min(map(len, places)) / 2


def with_interval(hits):
    low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return f"{hits.mean():.1%} ({low:.0%} to {high:.0%})"


def main(folder, kept, yunet):
    Path(kept).mkdir(exist_ok=True)
    rows = []
    for seed in range(SCENES):
        places, row = compose(folder, ACTORS, seed, path := Path(kept, f"{seed}.mp4"))
        if not seed:
            find_speaker(path), plainly(path, yunet)  # loads the models
        found, seconds = timed(find_speaker, path)
        paper = found.tracks[choose(found.tracks, None).pick]
        for name, track in (("ours", found.track), ("paper", paper)):
            row[name] = share_on_speaker(track, found.size, places) > 0.5
        if seed < RACED:
            plain, row["slow"] = timed(plainly, path, yunet)
            row |= {"fast": seconds, "same": same_person(found, plain), "plays": len(places) / 30}
        rows.append(row | {"sure": found.sure})
    table = pd.DataFrame(rows)
    parts = {"All": table}
    parts |= {f"{count} people": own for count, own in table.groupby("people")}
    parts |= {"With cuts": table[table["cuts"] > 0], "Called sure": table[table["sure"]]}
    lines = "\n".join(
        f"| {name} | {len(own)} | {with_interval(own['ours'])} | {with_interval(own['paper'])} |"
        for name, own in parts.items()
    )
    fast, slow, plays = table[["fast", "slow", "plays"]].sum()
    body = f"""\
The scenes are **composed** from acted clips of one person each, at 720p, and last a few seconds.
Two to four held-out actors stand side by side, a second one's lips move with no sound, and there
are up to two cuts.
Those actors say the same four sentences as the ones that the lips' match with the
voice was learned from. The paper's rule has no sound, so it can only guess between two people who
both talk. The brackets hold 95% intervals.

| scenes | count | with the voice | by the paper's rule |
| --- | --- | --- | --- |
{lines}

On {RACED} of them, NAPS runs at {plays / fast:.1f} times their playing speed. That is
**{slow / fast:.1f}×** as fast as with YuNet searching every frame at full size, and the
pick is the same in **{table["same"].dropna().mean():.0%}**.
"""
    command = f"python -m benchmarks.cues.speaker javanese SCENES {Path(yunet).name}"
    write_result("speaker", "Finding the speaker", command, body, ["av", "onnxruntime"])


if __name__ == "__main__":
    main(*sys.argv[1:])
