"""The one clip reader: a video or a sound file in, upright frames and sound or a status out."""

import io
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..errors import InputError
from ..image.pixels import Pixels
from ..runtime import thread_count
from ..tables.picture_cells import PICTURE_EXTENSIONS, Unread, pictures_in
from ..tables.picture_paths import is_file, is_web_address

SAMPLE_RATE = 16_000
MAX_HOURS, MAX_GIGABYTES, MAX_MEGAPIXELS = 3, 16, 36
FORMATS = "mov,matroska,avi,gif,flv,asf,mpeg,mpegts,ogg,wav,mp3,aac,flac,aiff,caf,amr"
"""None of them names other files, as a playlist does."""
STATE_THEIR_LENGTH = ("mov", "matroska", "avi", "flv", "flac")
NO_VIDEO, CUT_OFF, DAMAGED = "no video", "video cut off", "video damaged"
MIX = {"rematrix_maxval": "1"}  # or stereo would come out 3 dB louder than the same sound in mono
FAR = 4.0  # seconds to the next wanted frame, beyond which seeking beats decoding


@dataclass(eq=False)
class Clip:
    """A video or a sound file that has been checked. It is decoded anew for each use.

    Attributes:
        seconds: The length of what is there.
        has_frames: False for a sound file, and for a file that cannot be read.
        has_sound: Whether it has a sound track.
        faults: What is wrong with it. Decoding may add to them.
    """

    file: Path | bytes = field(default=b"", repr=False)
    seconds: float = 0.0
    has_frames: bool = False
    has_sound: bool = False
    faults: list[str] = field(default_factory=list)

    @property
    def is_readable(self) -> bool:
        """Whether it has frames or sound."""
        return self.has_frames or self.has_sound

    @property
    def status(self) -> str:
        """``"ok"``, or the faults."""
        return "; ".join(self.faults) or "ok"

    def frames(self, rate: float = math.inf, side: int = 480) -> Iterator[tuple[float, Pixels]]:
        """The time and the upright RGB pixels of at most `rate` frames a second.

        All have one size, whose shorter side is at most `side`.
        """
        if not self.has_frames:
            return
        with self._decoding() as container:
            convert, due = _Converter(_video_of(container), side), -math.inf
            for time, frame in self._decoded(container, convert.stream):
                if time + 1e-3 >= due:
                    due = max(due, time - 0.5 / rate) + 1 / rate
                    yield time, convert(frame)

    def frames_at(self, times: Iterable[float], side: int = 480) -> Iterator[Pixels]:
        """For each of the rising times, the first frame from then on, or else the last."""
        if not self.has_frames:
            return
        with self._decoding() as container:
            convert, now, frame = _Converter(_video_of(container), side), -1.0, None
            decoded = self._decoded(container, convert.stream)
            for wanted in times:
                if wanted - now > FAR and container.format.name not in ("gif", "mpeg", "mpegts"):
                    with suppress(_library().FFmpegError):  # with no index, decoding goes on
                        container.seek(round(1e6 * (wanted + _start(container))))
                    decoded = self._decoded(container, convert.stream)
                while now < wanted - 1e-3 and (following := next(decoded, None)):
                    now, frame = following
                if frame is not None:
                    yield convert(frame)

    def sound(self) -> Iterator[np.ndarray]:
        """Blocks of mono float32 at 16 kHz, from the clip's start. A gap is filled with silence."""
        if not self.has_sound:
            return
        with self._decoding() as container:
            done, kind, resampler = 0, None, None
            for time, frame in self._decoded(container, container.streams.best("audio")):
                if kind != (kind := (frame.format.name, frame.layout.name, frame.sample_rate)):
                    resampler = _library().AudioResampler("flt", "mono", SAMPLE_RATE, options=MIX)
                while (gap := min(int(time * SAMPLE_RATE) - done, SAMPLE_RATE)) > SAMPLE_RATE / 25:
                    done += gap
                    yield np.zeros(gap, np.float32)
                for block in resampler.resample(frame) if resampler else ():
                    done += block.samples
                    yield np.nan_to_num(block.to_ndarray()[0]).clip(-1, 1)
                if done > (self.seconds + 60) * SAMPLE_RATE:  # its packets understate their length
                    return self._note(DAMAGED)

    @contextmanager
    def _decoding(self) -> Iterator[Any]:
        """Colours or channels that FFmpeg cannot convert end that track, and leave a note."""
        try:
            with _opened(self.file) as container:
                yield container
        except _library().FFmpegError:
            self._note(DAMAGED)

    def _decoded(self, container: Any, stream: Any) -> Iterator[tuple[float, Any]]:
        """Frames in order, without any that are damaged."""
        errors, start, time = _library().FFmpegError, _start(container), 0.0
        if not stream.cctx.is_open:
            stream.cctx.options = {"max_pixels": str(MAX_MEGAPIXELS * 10**6)}
            stream.cctx.thread_type = "AUTO"
            stream.cctx.thread_count = min(thread_count(), 4)
        for packet in self._packets(container, stream):
            try:
                frames = stream.decode(packet)
            except errors:
                self._note(DAMAGED)
                continue
            for frame in frames:
                time = time if frame.time is None else min(frame.time - start, self.seconds)
                yield max(time, 0.0), frame

    def _packets(self, container: Any, *streams: Any) -> Iterator[Any]:
        try:
            yield from container.demux(*streams)
        except _library().FFmpegError:
            self._note(CUT_OFF)

    def _note(self, fault: str) -> None:
        if not {CUT_OFF, DAMAGED} & {*self.faults}:
            self.faults.append(fault)


ClipSource = str | os.PathLike[str] | bytes | Clip | Unread | None


def read_clip(source: ClipSource) -> Clip:
    """Check a path or a file's bytes, by content and whatever its name. Never raises for a bad one.

    >>> read_clip("gone.mp4").status
    'video not found'
    """
    first, *more = pictures_in(source) or [None]
    if isinstance(first, Clip):
        return first
    if why_not := _why_not(first):
        return Clip(faults=[why_not])
    clip = Clip(first if isinstance(first, bytes) else Path(first))
    try:
        with _opened(clip.file) as container:
            why_not = _inspect(clip, container)
    except PermissionError:
        why_not = "no permission to read the video"
    except (_library().FFmpegError, OSError):
        is_picture = isinstance(clip.file, Path) and clip.file.suffix.lower() in PICTURE_EXTENSIONS
        why_not = (
            "video is a still picture" if is_picture else "video cut off or format not recognised"
        )
    clip.faults += ["only the first of several videos read"] * bool(more)
    return Clip(faults=[why_not]) if why_not else clip


def _why_not(source: object) -> str | None:
    if source is None:
        return NO_VIDEO
    if isinstance(source, Unread):
        return source.status.replace("picture", "video")
    if not isinstance(source, str | os.PathLike | bytes):
        return f"{type(source).__name__} is not a video's path or bytes"
    if is_web_address(source):
        return "video is a web address: save it as a file"
    if not (isinstance(source, bytes) or is_file(source)):
        return "video not found"
    size = len(source) if isinstance(source, bytes) else Path(source).stat().st_size
    if size > MAX_GIGABYTES * 10**9:
        return f"video over the limit of {MAX_GIGABYTES} GB"
    return None if size else "video file empty"


def _inspect(clip: Clip, container: Any) -> str | None:
    """Go through the packets without decoding them, as a header may lack the length or be wrong."""
    video, audio = _video_of(container), container.streams.best("audio")
    if not (streams := [own for own in (video, audio) if own and own.cctx]):
        return "video has no frames or sound that can be decoded"
    if video in streams and video.cctx.width * video.cctx.height > MAX_MEGAPIXELS * 10**6:
        return f"video over the limit of {MAX_MEGAPIXELS} megapixels"
    start, ends, short = _start(container), dict[str, float](), False
    for packet in clip._packets(container, *streams):
        if packet.size:
            short = packet.is_corrupt
            time = packet.pts if packet.pts is not None else packet.dts or 0
            end = float((time + (packet.duration or 0)) * packet.time_base) - start
            ends[packet.stream.type] = max(end, ends.get(packet.stream.type, 0))
            if end > MAX_HOURS * 3600:
                return f"video over the limit of {MAX_HOURS} hours"
    clip.seconds = max(ends.values(), default=0.0)
    clip.has_frames, clip.has_sound = "video" in ends, "audio" in ends
    stated = [float(own.duration * own.time_base) for own in streams if own.duration]
    promised = max(stated, default=(container.duration or 0) / 1e6 - start)
    if short or (_states_its_length(container) and promised > clip.seconds + 0.25):
        clip._note(CUT_OFF)
    return None if ends else CUT_OFF


def _states_its_length(container: Any) -> bool:
    """An MP3 file does only in the header that LAME writes, which also makes it start late."""
    name = container.format.name
    return name.startswith(STATE_THEIR_LENGTH) or (name == "mp3" and bool(container.start_time))


class _Converter:
    """A decoded frame as a player shows it: with square pixels, and turned as the phone was."""

    def __init__(self, stream: Any, side: int) -> None:
        self.stream, self.side = stream, side
        self.size: dict[str, int] = {}
        self.turns, self.is_mirrored = 0, False
        self.reformatter = _library().video.reformatter.VideoReformatter()

    def __call__(self, frame: Any) -> Pixels:
        if not self.size:
            stretch = np.clip(float(self.stream.sample_aspect_ratio or 1), 1 / 4, 4)
            sides = {"width": frame.width * stretch, "height": frame.height}
            scale = min(self.side / min(sides.values()), 4 * self.side / max(sides.values()), 1)
            self.size = {name: max(round(scale * own), 1) for name, own in sides.items()}
            self.turns, self.is_mirrored = round(frame.rotation / 90), _is_mirrored(frame)
        rgb = self.reformatter.reformat(frame, **self.size, format="rgb24", threads=1)
        pixels = rgb.to_ndarray()
        pixels = pixels[::-1] if self.is_mirrored else pixels  # the turn does the rest
        return np.ascontiguousarray(np.rot90(pixels, self.turns))


def _is_mirrored(frame: Any) -> bool:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    return bool(matrix and np.linalg.det(np.frombuffer(matrix, np.int32).reshape(3, 3)[:2, :2]) < 0)


@contextmanager
def _opened(file: Path | bytes) -> Iterator[Any]:
    """FFmpeg gets the bytes of this one file, and may open nothing itself."""
    options = {"format_whitelist": FORMATS, "protocol_whitelist": "none"}
    stream: IO[bytes] = io.BytesIO(file) if isinstance(file, bytes) else file.open("rb")
    with stream, _library().open(stream, "r", options=options) as own:
        yield own


def _video_of(container: Any) -> Any:
    """A sound file's cover picture is none."""
    cover = _library().stream.Disposition.attached_pic
    return next((own for own in container.streams.video if cover not in own.disposition), None)


def _start(container: Any) -> float:
    return (container.start_time or 0) / 1e6


def _library() -> Any:
    try:
        import av
    except ImportError as error:
        raise InputError(
            'Clips need the video extra. Run: pip install "affect-cues[video]", or for cogsent '
            '"cogsent-models[video]". To leave them out, pass --video-column "".'
        ) from error
    return av
