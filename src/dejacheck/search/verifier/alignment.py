"""Whether a post follows a claim word for word, and which words it replaces."""

from difflib import SequenceMatcher

from rapidfuzz import fuzz

from dejacheck.text.facts import Wording

# A post follows a claim if it has this share of its words in order, and at least this many,
_ALIGNED_SHARE = 0.6
_FEWEST_ALIGNED = 4
# with this share of those that are no stop words.
_CONTENT_SHARE = 0.5
# A replacement has at most this many words.
_LONGEST_REPLACEMENT = 4
# Two words that are this alike, out of 100, are spellings of one.
_SAME_WORD = 80


def replacements(post: Wording, claim: Wording) -> list[tuple[str, str]]:
    """The post's words and the claim's, where they differ. Empty unless it follows the claim."""
    matcher = SequenceMatcher(None, post.stems, claim.stems, autojunk=False)
    blocks = matcher.get_matching_blocks()
    aligned = [stem for _, at, size in blocks for stem in claim.stems[at : at + size]]
    if len(aligned) < max(_FEWEST_ALIGNED, _ALIGNED_SHARE * len(claim.stems)):
        return []
    if len(claim.content.keys() & aligned) < _CONTENT_SHARE * len(claim.content):
        return []
    found = []
    for kind, start, end, first, last in matcher.get_opcodes():
        ours, theirs = " ".join(post.words[start:end]), " ".join(claim.words[first:last])
        has_digits = any(map(str.isdigit, theirs))
        if (
            kind == "replace"
            and max(end - start, last - first) <= _LONGEST_REPLACEMENT
            and not claim.content.keys().isdisjoint(claim.stems[first:last])
            and (has_digits or fuzz.ratio(ours.casefold(), theirs.casefold()) < _SAME_WORD)
        ):
            found.append((ours, theirs))
    return found
