"""Whether two clips have only a channel's intro or end card in common."""

from collections.abc import Sequence

Moment = tuple[float, float]
"""The seconds at which each of two clips shows the same."""
# An intro or an end card may take this share of the longer clip, within these seconds.
_LARGEST_SHARE = 0.25
_SHORTEST = 2.5
_LONGEST = 6.0
_WHOLE = 0.9  # A clip of which this share agrees has nothing of its own.


def shares_only_idents(moments: Sequence[Moment | None], first: float, second: float) -> bool:
    """`first` and `second` are the clips' lengths. A moment that only one has is None."""
    shared = [moment for moment in moments if moment]
    if not shared or len(shared) >= _WHOLE * len(moments):
        return False
    reach = min(_LONGEST, max(_SHORTEST, _LARGEST_SHARE * max(first, second)))
    return all(
        min(time, length - time) <= reach
        for moment in shared
        for time, length in zip(moment, (first, second), strict=True)
    )
