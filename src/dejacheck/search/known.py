"""What is known of a post without any ranking: its links, numbers, picture and feedback."""

from dataclasses import dataclass, field

from dejacheck.records import Media, Post
from dejacheck.search.by_picture import Sighting, sightings
from dejacheck.search.index.terms import hashed
from dejacheck.search.prepare import Query
from dejacheck.search.recipes.recipe import LINKS
from dejacheck.search.retrievers.lexical import holders
from dejacheck.search.scope import Scope
from dejacheck.text.about_files import with_file
from dejacheck.text.clean import clean
from dejacheck.text.phones import find_phones

# Only a user's word has the probability 1.
CERTAIN_LINK = 0.99


@dataclass(frozen=True)
class Known:
    """By position: the probability of the `certain` fact-checks, and what the post shares."""

    certain: dict[int, float] = field(default_factory=dict)
    links: dict[int, list[str]] = field(default_factory=dict)
    rejected: list[int] = field(default_factory=list)
    phones: dict[int, list[str]] = field(default_factory=dict)
    pictures: dict[int, Sighting] = field(default_factory=dict)

    @property
    def found(self) -> list[int]:
        """The fact-checks that are candidates whatever their words."""
        return list(dict.fromkeys([*self.certain, *self.pictures, *self.phones]))


def look_up_known(scope: Scope, query: Query) -> Known:
    """A fact-check that a user has rejected for this post is in `rejected`, and nowhere else."""
    feedback = scope.stored.feedback_on(query.post.text)
    if isinstance(media := query.post.media, Media) and media.digest:
        feedback |= scope.stored.feedback_on(with_file(query.post.text, media.digest))
    judged = {scope.index.position_of(row): same for row, same in feedback.items()}
    query_phones = phones_of(query.post) if scope.recipe.verifier else {}
    links, phones = (
        {p: found for p, found in _sharing(scope, keys).items() if judged.get(p, True)}
        for keys in (query.links, query_phones)
    )
    confirmed = {
        position: 1.0 for position, same in judged.items() if same and scope.allowed[position]
    }
    rejected = [position for position, same in judged.items() if not same]
    certain = dict.fromkeys(links, CERTAIN_LINK) | confirmed
    return Known(certain, links, rejected, phones, sightings(scope, query.post, rejected))


def phones_of(post: Post) -> dict[str, str]:
    return find_phones(clean("; ".join((post.text, *post.phones))))


def _sharing(scope: Scope, keys: dict[str, str]) -> dict[int, list[str]]:
    """The fact-checks that have any of these links or phone numbers, as the post writes them."""
    if not keys or not scope.size or not scope.recipe.links:
        return {}
    positions = holders(scope.index, LINKS.index, hashed(keys))
    found = positions[scope.allowed[positions]].tolist()
    documents = scope.documents(found)
    shared = ([keys[key] for key in keys if key in d.links or key in d.phones] for d in documents)
    return {position: links for position, links in zip(found, shared, strict=True) if links}
