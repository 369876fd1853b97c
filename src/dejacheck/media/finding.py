"""Finding the pictures and clips that show the same as a given one.

Hashes and vectors only name candidates. Two photos of one square are alike to both, and so are
any two screenshots of one app. So each candidate is then laid over the given picture.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from dejacheck.media import table
from dejacheck.media.overlap import Overlap, Thumbnail, overlaps
from dejacheck.media.pdq import NEAR, pdq
from dejacheck.media.regions import BLANK, DRAWING, PHOTO, PLAIN
from dejacheck.records import Frame, Media, SharedPicture
from dejacheck.text.added_words import added_words
from dejacheck.text.tokens import words

Part = tuple[NDArray[np.int64], table.Rows]
"""Rows of frames, after the number of each one's owner."""
MOST_OWNERS = 20
_ALIKE, _AFTER_A_FIND, _HAS_NEAR_HASH, _MOST_ASKED = 0.4, 0.65, 1.5, 24
_PATIENCE, _PAIRS = 4, 3
_EDITED, _MOVED, _REDRAWN, _UNCHANGED = 0.5, 0.35, 0.65, 0.85
_FEWEST_WORDS, _WHOLE = 5, 0.85


class Finder:
    def __init__(self, media: Media) -> None:
        self._media, self._thumbnail = media, lru_cache(maxsize=64)(Thumbnail.read)
        usable = [frame for frame in media.frames if frame.kind != BLANK]
        self._frames = [frame for frame in usable if frame.kind != PLAIN or not media.seconds]
        self._rows = table.rows_of(table.packed(self._frames))
        mirrored = [
            frame._replace(pdq=pdq(self._thumbnail(frame.thumbnail).mirrored.picture))
            if frame.thumbnail
            else frame
            for frame in self._frames
        ]
        self._mirrored = table.rows_of(table.packed(mirrored))

    def among(
        self,
        parts: Iterable[Part],
        media_of: Callable[[int], Sequence[Media]],
        most: int = MOST_OWNERS,
    ) -> Iterator[tuple[int, Media, SharedPicture]]:
        """The owners that share it, likeliest first. `media_of` gives none for one to pass over."""
        misses = found = 0
        for owner, score in self._candidates(parts) if self._frames else ():
            patience = _PATIENCE * (5 if score > _HAS_NEAR_HASH else 1)
            if misses >= patience or found >= most or (found and score < _AFTER_A_FIND):
                return
            if not (held := media_of(owner)):
                continue
            both = next(((each, s) for each in held if (s := self.shared_with(each))), None)
            misses, found = misses + (not both), found + bool(both)
            if both:
                yield owner, *both

    def _compared(self, rows: table.Rows, step: int = 1) -> tuple[NDArray[np.float32], ...]:
        asked, mirrored = self._rows[::step], self._mirrored[::step]
        bits = np.minimum(table.distances(rows, asked), table.distances(rows, mirrored))
        return table.cosines(rows, asked), bits

    def _candidates(self, parts: Iterable[Part]) -> Iterator[tuple[int, float]]:
        """Those with a near hash come first."""
        owners, scores = [np.zeros(0, np.int64)], [np.zeros(0, np.float32)]
        for numbers, rows in parts:
            if len(rows):
                cosines, bits = self._compared(rows, -(-len(self._frames) // _MOST_ASKED))
                score = cosines.max(axis=1) + 3 * (bits.min(axis=1) <= NEAR)
                owners.append(numbers[score > _ALIKE])
                scores.append(score[score > _ALIKE])
        every, seen = np.concatenate(scores), set()
        order = np.argsort(-every, kind="stable")
        for owner, score in zip(np.concatenate(owners)[order].tolist(), every[order], strict=True):
            if owner not in seen:
                seen.add(owner)
                yield owner, float(score)

    def shared_with(self, held: Media) -> SharedPicture | None:
        if not (held.frames and self._frames):
            return None
        cosines, bits = self._compared(table.rows_of(table.packed(held.frames)))
        likeness = cosines + np.maximum(0, 1 - bits / 100)
        if held.seconds and self._media.seconds:
            likeness = likeness + self._in_step(held, likeness)
        best = np.unravel_index(np.argsort(-likeness, axis=None)[:_PAIRS], likeness.shape)
        for row, column in zip(*best, strict=True):
            theirs, ours = held.frames[row], self._frames[column]
            is_near = bool(bits[row, column] <= NEAR)
            if (is_near or cosines[row, column] > _ALIKE) and self._is_one(
                held, theirs, ours, is_near
            ):
                return SharedPicture(
                    name=held.name,
                    time=theirs.time if held.seconds else None,
                    post_time=ours.time if self._media.seconds else None,
                    thumbnail=next(iter(_shown_by(held, theirs)), ""),
                    post_thumbnail=next(iter(_shown_by(self._media, ours)), ""),
                )
        return None

    def _in_step(self, held: Media, likeness: NDArray[np.float32]) -> NDArray[np.float32]:
        """How well all other frames fit, if a pair is right. In a still scene, only that tells."""
        theirs, ours = (np.array([f.time for f in each]) for each in (held.frames, self._frames))
        step = max(0.5, held.seconds / len(theirs))
        shifts = np.rint((theirs[:, None] - ours + ours.max()) / step).astype(int)
        sums = np.bincount(shifts.ravel(), (likeness - np.median(likeness)).ravel())
        return np.asarray(3 * sums[shifts] / min(likeness.shape), np.float32)

    def _is_one(self, held: Media, theirs: Frame, ours: Frame, is_near: bool) -> bool:
        kinds = {theirs.kind, ours.kind}
        if not (theirs.thumbnail and ours.thumbnail) and is_near and kinds <= {PHOTO, ""}:
            return True
        return BLANK not in kinds and any(
            self._is_enough(overlap, held, (theirs.kind, ours.kind), is_near)
            for first in _shown_by(held, theirs)
            for second in _shown_by(self._media, ours)
            for overlap in overlaps(self._thumbnail(first), self._thumbnail(second))
        )

    def _is_enough(
        self, overlap: Overlap, held: Media, kinds: tuple[str, str], is_near: bool
    ) -> bool:
        """What counts is the kind of the one that lies inside the other: a logo, if on a photo."""
        most, is_clip = max(overlap.covered), bool(held.seconds or self._media.seconds)
        inner = {
            kind for kind, own in zip(kinds, overlap.covered, strict=True) if own > _WHOLE * most
        }
        if PHOTO in inner:
            return overlap.agreement >= (_MOVED if is_clip or is_near else _EDITED)
        texts = [] if is_clip else [held.words, self._media.words]
        if held.has_unread_text and self._media.has_unread_text:
            return False  # Only their words could tell them apart.
        if DRAWING in inner and sum(len(words(text)) >= _FEWEST_WORDS for text in texts) < 2:
            return overlap.agreement >= _REDRAWN
        if overlap.agreement < _UNCHANGED:
            return False
        return bool(texts) and all(
            len(words(own)) >= _FEWEST_WORDS and not added_words(own, other)
            for own, other, share in zip(texts, texts[::-1], overlap.covered, strict=True)
            if share > _WHOLE * most
        )


def _shown_by(media: Media, frame: Frame) -> list[str]:
    """Its own thumbnail, or else those of the nearest two moments that have one."""
    if frame.thumbnail or not media.seconds:
        return [frame.thumbnail] * bool(frame.thumbnail)
    others = (other for other in media.frames if other.thumbnail)
    return [each.thumbnail for each in sorted(others, key=lambda f: abs(f.time - frame.time))[:2]]
