"""Finding the pictures and clips that show the same as a given one.

Similar hashes or embeddings only select the candidates: two photos of one square are similar by
both, and so are any two screenshots of one app. Each candidate is then aligned with the picture.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from dejacheck.media import table
from dejacheck.media.idents import Moment, shares_only_idents
from dejacheck.media.overlap import Overlap, Thumbnail, overlaps
from dejacheck.media.pdq import NEAR, pdq
from dejacheck.media.regions import BLANK, DRAWING, PHOTO, PLAIN
from dejacheck.records import Frame, Media, SharedPicture
from dejacheck.text.added_words import added_words
from dejacheck.text.tokens import words

Part = tuple[NDArray[np.int64], table.Rows]
"""The owner of each frame (a fact-check's row or a tip's wording), and the frames."""
MOST_OWNERS = 20  # The most results of a search.

# A candidate's score is its best cosine, plus a bonus if one of its hashes is near.
_HASH_BONUS = 3
_MIN_SCORE = 0.4  # A candidate needs a higher score.
_MIN_LATER_SCORE = 0.65  # The lowest score that is still checked once there is a result.
_HAS_NEAR_HASH = 1.5  # Only the bonus gives a higher score.
_MAX_QUERY_FRAMES = 24  # The most frames of a clip that select candidates.
_PATIENCE = 4  # Failed candidates that end the search. With near hashes, five times as many.
_PAIRS = 3  # The pairs of frames that are aligned for each candidate.

# The share of the overlap's detail that must agree:
_PHOTO_AGREEMENT = 0.5  # in a photo,
_CLIP_AGREEMENT = 0.35  # in a photo from a clip or with a near hash,
_DRAWING_AGREEMENT = 0.65  # in a drawing,
_TEXT_AGREEMENT = 0.85  # and in a picture of text, whose words must also agree.
_FEWEST_WORDS = 5  # The words that make a picture of text.
_INSIDE = 0.85  # A picture is inside the other if its coverage is this share of the larger one.

_MOMENTS = 12  # The frames of a clip that are compared, to find how much of it another shows.
_FAST_MOTION = 0.85  # Neighbouring frames have a lower cosine.
_SAME_SCENE = 0.8  # The cosine that must do for a frame that has no thumbnail.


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
        """The owners of the same picture, likeliest first. One with no `media_of` is skipped."""
        misses = found = 0
        for owner, score in self._candidates(parts) if self._frames else ():
            patience = _PATIENCE * (5 if score > _HAS_NEAR_HASH else 1)
            if misses >= patience or found >= most or (found and score < _MIN_LATER_SCORE):
                return
            if not (held := media_of(owner)):
                continue
            both = next(((each, s) for each in held if (s := self.shared_with(each))), None)
            if both:
                found += 1
                yield owner, *both
            else:
                misses += 1

    def _compared(self, rows: table.Rows, step: int = 1) -> tuple[NDArray[np.float32], ...]:
        asked, mirrored = self._rows[::step], self._mirrored[::step]
        bits = np.minimum(table.distances(rows, asked), table.distances(rows, mirrored))
        return table.cosines(rows, asked), bits

    def _candidates(self, parts: Iterable[Part]) -> Iterator[tuple[int, float]]:
        """Those with a near hash come first."""
        owners, scores = [np.zeros(0, np.int64)], [np.zeros(0, np.float32)]
        for numbers, rows in parts:
            if len(rows):
                cosines, bits = self._compared(rows, -(-len(self._frames) // _MAX_QUERY_FRAMES))
                score = cosines.max(axis=1) + np.where(bits.min(axis=1) <= NEAR, _HASH_BONUS, 0)
                owners.append(numbers[score > _MIN_SCORE])
                scores.append(score[score > _MIN_SCORE])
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
        similarity = cosines + np.maximum(0, 1 - bits / 100)
        are_clips = bool(held.seconds and self._media.seconds)
        if are_clips:
            similarity = similarity + self._time_alignment(held, similarity)

        @cache
        def agree(row: int, column: int) -> bool:
            is_near = bool(bits[row, column] <= NEAR)
            is_candidate = is_near or cosines[row, column] > _MIN_SCORE
            theirs, ours = held.frames[row], self._frames[column]
            return bool(is_candidate and self._is_same_picture(held, theirs, ours, is_near))

        best = np.unravel_index(np.argsort(-similarity, axis=None)[:_PAIRS], similarity.shape)
        pair = next((pair for pair in zip(*best, strict=True) if agree(*pair)), None)
        if pair is None:
            return None
        share = None
        if are_clips:
            moments = self._moments(held, similarity, cosines, agree)
            if shares_only_idents(moments, held.seconds, self._media.seconds):
                return None
            share = round(fmean(moment is not None for moment in moments), 2)
        theirs, ours = held.frames[pair[0]], self._frames[pair[1]]
        return SharedPicture(
            name=held.name,
            time=theirs.time if held.seconds else None,
            post_time=ours.time if self._media.seconds else None,
            thumbnail=next(iter(_thumbnails_of(held, theirs)), ""),
            post_thumbnail=next(iter(_thumbnails_of(self._media, ours)), ""),
            share=share,
        )

    def _moments(
        self,
        held: Media,
        similarity: NDArray[np.float32],
        cosines: NDArray[np.float32],
        agree: Callable[[int, int], bool],
    ) -> list[Moment | None]:
        """Where both show some moments of the shorter clip, leaving out blanks and text cards."""
        rows = [at for at, frame in enumerate(held.frames) if frame.kind not in {BLANK, PLAIN}]
        if rows and held.seconds < self._media.seconds:
            moments = [[(row, at) for at in _likeliest(similarity[row])] for row in _spread(rows)]
        else:
            columns = _spread(range(len(self._frames)))
            moments = [[(at, own) for at in _likeliest(similarity[:, own])] for own in columns]

        def is_shown(row: int, column: int) -> bool:
            can_align = held.frames[row].thumbnail and self._frames[column].thumbnail
            if agree(row, column) or (not can_align and cosines[row, column] >= _SAME_SCENE):
                return True
            return _is_between(held.frames, row, float(cosines[row, column]))

        shown = (next((pair for pair in pairs if is_shown(*pair)), None) for pairs in moments)
        return [at and (held.frames[at[0]].time, self._frames[at[1]].time) for at in shown]

    def _time_alignment(self, held: Media, similarity: NDArray[np.float32]) -> NDArray[np.float32]:
        """For each pair of frames, how well the rest fit at its time shift, as in a still scene."""
        theirs, ours = (np.array([f.time for f in each]) for each in (held.frames, self._frames))
        step = max(0.5, held.seconds / len(theirs))
        shifts = np.rint((theirs[:, None] - ours + ours.max()) / step).astype(int)
        sums = np.bincount(shifts.ravel(), (similarity - np.median(similarity)).ravel())
        return np.asarray(3 * sums[shifts] / min(similarity.shape), np.float32)

    def _is_same_picture(self, held: Media, theirs: Frame, ours: Frame, is_near: bool) -> bool:
        kinds = {theirs.kind, ours.kind}
        if not (theirs.thumbnail and ours.thumbnail) and is_near and kinds <= {PHOTO, ""}:
            return True
        return BLANK not in kinds and any(
            self._is_enough(overlap, held, (theirs.kind, ours.kind), is_near)
            for first in _thumbnails_of(held, theirs)
            for second in _thumbnails_of(self._media, ours)
            for overlap in overlaps(self._thumbnail(first), self._thumbnail(second))
        )

    def _is_enough(
        self, overlap: Overlap, held: Media, kinds: tuple[str, str], is_near: bool
    ) -> bool:
        """The threshold depends on the kind of the inner picture, such as a logo on a photo."""
        most, is_clip = max(overlap.covered), bool(held.seconds or self._media.seconds)
        inner = {
            kind for kind, own in zip(kinds, overlap.covered, strict=True) if own > _INSIDE * most
        }
        if PHOTO in inner:
            return overlap.agreement >= (
                _CLIP_AGREEMENT if is_clip or is_near else _PHOTO_AGREEMENT
            )
        texts = [] if is_clip else [held.words, self._media.words]
        if held.has_unread_text and self._media.has_unread_text:
            return False  # Only their words could tell them apart.
        if DRAWING in inner and sum(len(words(text)) >= _FEWEST_WORDS for text in texts) < 2:
            return overlap.agreement >= _DRAWING_AGREEMENT
        if overlap.agreement < _TEXT_AGREEMENT:
            return False
        return bool(texts) and all(
            len(words(own)) >= _FEWEST_WORDS and not added_words(own, other)
            for own, other, share in zip(texts, texts[::-1], overlap.covered, strict=True)
            if share > _INSIDE * most
        )


def _is_between(frames: Sequence[Frame], at: int, cosine: float) -> bool:
    """In fast motion, a moment between two frames aligns with neither, but is nearer than they."""
    beside = table.rows_of(table.packed(frames[max(0, at - 1) : at + 2]))
    change = float(table.cosines(beside, table.rows_of(table.packed([frames[at]]))).min())
    return change < _FAST_MOTION and cosine > max(change, _MIN_LATER_SCORE)


def _spread(places: Sequence[int]) -> list[int]:
    count = min(_MOMENTS, len(places))
    return [places[int((step + 0.5) * len(places) / count)] for step in range(count)]


def _likeliest(similarity: NDArray[np.float32]) -> list[int]:
    """A moment lies between two of the other clip's frames."""
    return [int(at) for at in np.argsort(-similarity)[:2]]


def _thumbnails_of(media: Media, frame: Frame) -> list[str]:
    """Its own thumbnail, or else those of the nearest two moments that have one."""
    if frame.thumbnail or not media.seconds:
        return [frame.thumbnail] if frame.thumbnail else []
    others = (other for other in media.frames if other.thumbnail)
    return [each.thumbnail for each in sorted(others, key=lambda f: abs(f.time - frame.time))[:2]]
