"""What is known of a post without any ranking: where its links lead, and users' feedback."""

from dataclasses import dataclass, field

import numpy as np

from dejacheck.index.extraction import LINKS
from dejacheck.index.terms import hashed
from dejacheck.search.lexical import holders
from dejacheck.search.prepare import Query
from dejacheck.search.scope import Scope
from dejacheck.store import feedback

_CERTAIN_LINK = 0.99


@dataclass(frozen=True)
class Known:
    """By position: the probability of the `certain` fact-checks, and the links that they share."""

    certain: dict[int, float] = field(default_factory=dict)
    links: dict[int, list[str]] = field(default_factory=dict)
    rejected: list[int] = field(default_factory=list)


def known_answers(scope: Scope, query: Query) -> Known:
    verdicts = feedback.verdicts(scope.connection, query.post.text)
    judged = {int(np.searchsorted(scope.index.rows, row)): same for row, same in verdicts.items()}
    links = {p: found for p, found in _linked(scope, query).items() if judged.get(p, True)}
    confirmed = {
        position: 1.0 for position, same in judged.items() if same and scope.allowed[position]
    }
    rejected = [position for position, same in judged.items() if not same]
    return Known(dict.fromkeys(links, _CERTAIN_LINK) | confirmed, links, rejected)


def _linked(scope: Scope, query: Query) -> dict[int, list[str]]:
    """The fact-checks that the post links to, or whose claim appeared at a link in the post."""
    if not query.links or not scope.size or not scope.index.system.recipe.links:
        return {}
    positions = holders(scope.index, LINKS.index, hashed(query.links))
    found = positions[scope.allowed[positions]].tolist()
    documents = scope.index.documents(scope.connection, found)
    shared = ([link for key, link in query.links.items() if key in d.links] for d in documents)
    return {position: links for position, links in zip(found, shared, strict=True) if links}
