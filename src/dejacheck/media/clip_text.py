"""The words that are written in a clip, at any moment of it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from PIL import Image

from dejacheck.media.ocr import read_words
from dejacheck.media.recordings import Recording
from dejacheck.text.added_words import added_words

_STEP = 1.0  # Seconds between the frames that are read, at least.
_MOST_FRAMES = 40
_SMALL = 64, 64  # Pixels at which two frames are compared.
_SAME_TONE = 12  # No pixel changes by more grey levels in a frame that shows nothing new.


def written_in(recording: Recording) -> tuple[str, bool]:
    """Each text once, and whether there was more that could not be read."""
    texts: list[str] = []
    unread = []
    for frame in _changed_frames(recording):
        text, is_unread = read_words(frame)
        unread.append(is_unread)
        if added_words(text, " ".join(texts)):
            # A caption that is typed out, or slides in, replaces its own beginning.
            texts = [earlier for earlier in texts if added_words(earlier, text)] + [text]
    # A pattern that looks like a line in one frame seldom does so in the next.
    lasts = any(map(all, pairwise(unread)))
    return " ".join(texts), lasts or (any(unread) and sum(unread) >= len(unread) / 2)


def _changed_frames(recording: Recording) -> Iterator[Image.Image]:
    last = None
    for _, frame in recording.frames(max(_STEP, recording.seconds / _MOST_FRAMES)):
        tones = np.asarray(frame.convert("L").resize(_SMALL, Image.Resampling.BOX), int)
        if last is None or np.abs(tones - last).max() > _SAME_TONE:
            last = tones
            yield frame
