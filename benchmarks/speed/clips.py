"""The speed of scoring 720p clips with speech, against the plain pipeline, and a long one's memory.

python -m benchmarks.speed.clips speed javanese SPEECH.wav yunet_n_640_640.onnx
python -m benchmarks.speed.clips memory javanese SPEECH.wav

SPEECH.wav has at least 30 seconds of English, which is laid under the first actor's clips.
"""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import av
import cv2
import numpy as np
from affect_cues import read_clip
from affect_cues.video.write import write_mp4
from cogsent_models import load
from PIL import Image
from transformers import pipeline

from benchmarks.cues.speaker import plainly
from benchmarks.shared.plain import Plain
from benchmarks.shared.processes import timed
from benchmarks.shared.record import write_result

ROUNDS = 3
PEAK = """
import resource, sys, cogsent_models
assert cogsent_models.load().predict(videos=sys.argv[1:])["status"][0] == "ok"
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)
"""


def film(folder, speech, seconds, target):
    files = sorted(Path(folder).glob("01-*"))
    acted = (frame for file in cycle(files) for _, frame in read_clip(file).frames())
    wide = (np.pad(cv2.resize(own, (960, 720)), ((0, 0), (160, 160), (0, 0))) for own in acted)
    sound = np.concatenate([*read_clip(speech).sound()])[: seconds * 16_000]
    (clip := replace(read_clip(speech))).sound = lambda: np.array_split(sound, 10 * seconds)
    write_mp4(target, ((n / 30, own) for n, own in enumerate(islice(wide, 30 * seconds))), clip)
    return target


def repeated(source, times, target):
    """The clip again and again, without encoding it anew."""
    with av.open(target, "w") as output:
        for turn in range(times):
            with av.open(source) as clip:
                streams = output.streams or list(map(output.add_stream_from_template, clip.streams))
                for packet in (own for own in clip.demux() if own.size):
                    shift = round(turn * (clip.duration / 1e6 + 0.1) / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = streams[packet.stream.index]
                    output.mux(packet)
    return target


class PlainClips:
    """Whisper by transformers' pipeline, YuNet on every frame at full size, and three frames."""

    def __init__(self, yunet):
        self.yunet, self.rest = yunet, Plain()
        self.hear = pipeline("automatic-speech-recognition", "openai/whisper-base", dtype="float32")

    def __call__(self, path):
        clip = read_clip(path)
        text = self.hear(np.concatenate([*clip.sound()]), return_timestamps=True)["text"]
        plainly(path, self.yunet)
        frames = clip.frames_at((np.arange(3) + 0.5) / 3 * clip.seconds, 720)
        for number, frame in enumerate(frames):
            Image.fromarray(frame).save(path.with_name(f"{number}.bmp"))
        self.rest.predict([text] * 3, [path.with_name(f"{number}.bmp") for number in range(3)])


def memory(folder, speech):
    with tempfile.TemporaryDirectory() as scratch:
        short = film(folder, speech, 30, Path(scratch, "short.mp4"))
        files = short, repeated(short, 120, Path(scratch, "long.mp4"))
        peaks = [float(subprocess.check_output([sys.executable, "-c", PEAK, own])) for own in files]
    body = f"""\
A process that scores a 720p clip of 30 seconds, with a speaker and speech throughout, takes at most
{peaks[0]:.2f} GB. For that clip repeated over an hour, it takes {peaks[1]:.2f} GB.
"""
    command = "python -m benchmarks.speed.clips memory javanese SPEECH.wav"
    write_result("long_clip", "An hour-long clip", command, body, ["torch", "av"])


def speed(folder, speech, yunet):
    with tempfile.TemporaryDirectory() as scratch:
        files = {n: film(folder, speech, n, Path(scratch, f"{n}.mp4")) for n in (5, 15, 30)}
        model, lines = load(), []
        contenders = PlainClips(yunet), lambda path: model.predict(videos=[path])
        for contender in contenders:
            contender(files[5])  # loads the models
        for length, path in files.items():
            rounds = [[timed(own, path)[1] for own in contenders] for _ in range(ROUNDS)]
            slow, fast = map(median, zip(*rounds, strict=True))
            ratios = f"{length / fast:.1f}× | {slow / fast:.1f}×"
            lines.append(f"| {length} s | {slow:.1f} | {fast:.1f} | {ratios} |")
    rows = "\n".join(lines)
    body = f"""\
One 720p clip a call, of one acted speaker under English speech, with the models loaded and no
cache. Times are the median of {ROUNDS} rounds, in which the two take turns. The plain pipeline runs
Whisper in float32, YuNet on every frame at full size, and three frames as plain posts.

| clip | plain, s | ours, s | faster than it plays | faster than plain |
| --- | --- | --- | --- | --- |
{rows}
"""
    command = f"python -m benchmarks.speed.clips speed javanese SPEECH.wav {Path(yunet).name}"
    write_result("clips", "Scoring clips", command, body, ["torch", "transformers", "av"])


if __name__ == "__main__":
    os.environ |= {"COGSENT_CACHE_GB": "0", "COGSENT_CACHE": tempfile.mkdtemp()}
    {"speed": speed, "memory": memory}[sys.argv[1]](*sys.argv[2:])
