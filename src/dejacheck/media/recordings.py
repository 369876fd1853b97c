"""The frames and the sound of an untrusted recording."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from dejacheck.errors import InputError, Remedy
from dejacheck.media.pictures import Source, opened, size_of

RATE = 16_000  # Samples a second, as Whisper takes them.
Samples = NDArray[np.float32]
_FRAME_PIXELS = 4096 * 2304  # The largest frame that is accepted: 4K.
_FRAME_SIDE = 640  # Pixels on the longest side to which frames are reduced.
# A playlist is a format too, and would have FFmpeg open other files and links.
_OPTIONS = {
    "format_whitelist": "mov,matroska,ogg,mp3,wav,aac,amr,flac,avi,caf",
    "protocol_whitelist": "none",
}


@dataclass(frozen=True)
class Limits:
    megabytes: int
    minutes: int


POST = Limits(megabytes=100, minutes=10)
SCAN = Limits(megabytes=2_000, minutes=240)


class Recording:
    """Raises `InputError` if unreadable or past the limits, even if its header understates them."""

    def __init__(self, source: Source, limits: Limits = POST) -> None:
        self._source, self._limits = source, limits
        self._name = "the file" if isinstance(source, bytes) else str(source)
        if size_of(source) > limits.megabytes * 10**6:
            raise self._past(f"{limits.megabytes:,} MB")
        with self._container() as container:
            self.seconds = float(container.duration or 0) / av.time_base
            self.has_sound, video = bool(container.streams.audio), _video_of(container)
            self.has_pictures = video is not None
            self._check_size(video.cctx.width * video.cctx.height if video else 0)
        self._check_time(self.seconds)
        if not (self.has_sound or self.has_pictures):
            raise self._unreadable()

    def _past(self, limit: str) -> InputError:
        cause = f"{self._name} is past the limit of {limit}"
        if self._limits == POST:
            return InputError(cause, Remedy.SCAN_RECORDING)
        return InputError(f"{cause}: cut it")

    def _unreadable(self) -> InputError:
        return InputError(
            f"{self._name} is unreadable: use a whole picture, or an Opus, OGG, M4A, MP3, WAV, MP4 "
            "or WebM file"
        )

    def _check_time(self, seconds: float) -> None:
        if seconds > 60 * self._limits.minutes + 1:
            raise self._past(f"{self._limits.minutes} minutes")

    def _check_size(self, pixels: int) -> None:
        if pixels > _FRAME_PIXELS:
            raise self._past("4K")

    @contextmanager
    def _container(self) -> Iterator[Any]:
        try:
            with (
                opened(self._source) as stream,
                av.open(stream, "r", options=_OPTIONS) as container,
            ):
                yield container
        except InputError:
            raise
        except (av.FFmpegError, ValueError, OSError) as error:
            raise self._unreadable() from error

    def _decoded(self, container: Any, stream: Any) -> Iterator[Any]:
        """A damaged packet is skipped, as in a player."""
        count = 0
        for packet in container.demux(stream):
            with suppress(av.InvalidDataError):
                frames = packet.decode()
                count += len(frames)
                yield from frames
        if not count:
            raise self._unreadable()

    def frames(self, step: float) -> Iterator[tuple[float, Image.Image]]:
        """One for each `step` seconds, upright."""
        with self._container() as container:
            stream, start, due = _video_of(container), None, 0.0
            stream.cctx.thread_type = "AUTO"
            for number, frame in enumerate(self._decoded(container, stream)):
                time = number / (stream.guessed_rate or 25) if frame.time is None else frame.time
                start = time if start is None else start
                self._check_time(time := float(time - start))
                self._check_size(frame.width * frame.height)
                self.seconds = max(self.seconds, time)
                if time >= due - 0.01:
                    due = step * (1 + (time + 0.01) // step)
                    share = min(1, _FRAME_SIDE / max(frame.width, frame.height))
                    width, height = (max(1, round(share * n)) for n in (frame.width, frame.height))
                    picture = frame.to_image(width=width, height=height, interpolation="AREA")
                    yield time, _as_shown(picture, frame)

    def sound(self, seconds: int) -> Iterator[Samples]:
        """Mono at 16 kHz, in parts of about that many seconds that end at a quiet moment."""
        parts: list[Samples] = []
        held = total = 0
        with self._container() as container:
            for new in _in_stereo(self._decoded(container, container.streams.audio[0])):
                parts.append(new)
                held, total = held + len(new), total + len(new)
                self._check_time(total / RATE)
                if held >= seconds * RATE:
                    samples = np.concatenate(parts)
                    loudness = np.abs(samples[-10 * RATE :]).reshape(50, -1).mean(axis=1)
                    held = 10 * RATE - int((loudness.argmin() + 0.5) * RATE / 5)
                    parts = [samples[-held:]]
                    yield _mono(samples[:-held])
        self.seconds = max(self.seconds, total / RATE)
        if parts:
            yield _mono(np.concatenate(parts))


def _in_stereo(frames: Iterable[Any]) -> Iterator[Samples]:
    """Rows of left and right. Files that were joined change their rate or channels midway."""
    for _, run in groupby(frames, lambda f: (f.sample_rate, f.layout.name, f.format.name)):
        resampler = av.AudioResampler("fltp", "stereo", RATE)
        for frame in run:
            yield from (
                np.asarray(each.to_ndarray().T, np.float32) for each in resampler.resample(frame)
            )


def _mono(stereo: Samples) -> Samples:
    """If one channel was wired the wrong way round, their sum would be silence."""
    left, right = stereo.T
    return np.asarray((left - right if left @ right < 0 else left + right) / 2, np.float32)


def _as_shown(picture: Image.Image, frame: Any) -> Image.Image:
    """A display matrix with a negative determinant mirrors, which `rotation` takes for a turn."""
    turned = picture.rotate(frame.rotation, expand=True)
    if (stored := frame.side_data.get("DISPLAYMATRIX")) is None:
        return turned
    matrix = np.frombuffer(bytes(stored), np.int32).reshape(3, 3)[:2, :2].astype(float)
    is_mirrored = np.linalg.det(matrix) < 0
    return ImageOps.flip(picture).rotate(frame.rotation, expand=True) if is_mirrored else turned


def _video_of(container: Any) -> Any:
    """A song's cover is a video stream too."""
    cover = av.stream.Disposition.attached_pic
    usable = (s for s in container.streams.video if s.cctx and not s.disposition & cover)
    return next(usable, None)
