"""The fact-checks that hold a post's picture, and what that says of its claim."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from dejacheck.formats.media_files import has_media_extra
from dejacheck.records import Media, Post, SharedPicture
from dejacheck.search.scope import Scope
from dejacheck.text.added_words import added_words
from dejacheck.text.clean import clean
from dejacheck.text.language import language_of
from dejacheck.text.lexicon import has_no_claim
from dejacheck.text.tokens import words

# The least probability of a fact-check that holds the picture of a post with no other words,
_ALONE = 0.95
# and of one that holds the picture of a post with more, since one photo carries many captions.
_WITH_OTHER_WORDS = 0.5
# The share of its words by which two transcripts of one speech may differ.
_MISHEARD = 0.2


@dataclass(frozen=True)
class Sighting:
    """A post's picture in a fact-check.

    `says_more` is for a post with words that the fact-check's own picture or clip lacks, and
    `has_several_claims` for a picture that other fact-checks hold with other claims.
    """

    picture: SharedPicture
    says_more: bool
    has_several_claims: bool = False

    @property
    def is_all_of_the_post(self) -> bool:
        return not (self.says_more or self.picture.is_partial)

    @property
    def probability(self) -> float:
        return _ALONE if self.is_all_of_the_post else _WITH_OTHER_WORDS


def sightings(scope: Scope, post: Post, rejected: Collection[int]) -> dict[int, Sighting]:
    """The fact-checks that hold the post's picture, by position, without the `rejected`."""
    if not (isinstance(media := post.media, Media) and media.frames and scope.index.frames):
        return {}
    if not has_media_extra():
        return {}
    from dejacheck.media.finding import Finder

    def media_of(position: int) -> Sequence[Media]:
        if position in rejected or not scope.allowed[position]:
            return ()
        return scope.documents([position])[0].record.media

    return {
        position: Sighting(picture, says_more(post.text, media, held))
        for position, held, picture in Finder(media).among(scope.index.frames, media_of)
    }


def says_more(text: str, media: Media, held: Media) -> bool:
    """Two transcripts of one speech always differ a little, but a caption counts to the word."""
    if media.has_unread_text and media.digest != held.digest:
        return True
    seen, _, heard = media.words.rpartition("\n") if media.seconds else (media.words, "", "")
    added = added_words(seen, held.words)
    if len(new := added_words(heard, held.words)) > _MISHEARD * len(words(heard)):
        added += new
    own = [word for word in added if len(word) > 2 or not word.isascii() or word.isdigit()]
    rest = clean(" ".join([text.removesuffix(media.words), *own]))
    return not has_no_claim(rest, language_of(rest))
