"""The usual names of columns, best first, and matching a file's own names to them."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from dejacheck.errors import InputError
from dejacheck.text.tokens import strip_accents

NO_COLUMN = "-"
"""Named for a field, it keeps that field from being read."""
TIME_NAMES = (
    "time timestamp received received_at date datetime created_at post_created creation_time "
    "sent_at fecha data datum"
)
"""Those of the column that says when a post was made."""
_FACT_CHECK = {
    "id": "id vclaim_id fact_check_id claim_id uid uuid identifier",
    "claim": "claim vclaim claim_reviewed claimReview_claimReviewed claim_text normalized_claim "
    "statement alegacao afirmacao afirmacion declaracion affirmation behauptung klaim",
    "title": "title fact_check_title extra_title headline review_title titulo titre titel judul",
    "summary": "summary subtitle fact_check_summary review_body description excerpt resumo "
    "resumen resume",
    "body": "body text extra_body article article_text full_text content texto",
    "url": "url page_url claimReview_url fact_check_url review_url article_url link permalink "
    "enlace lien",
    "rating": "rating truth_label rating_alternateName textual_rating alternate_name "
    "alternative_name verdict ruling label veredito veredicto classificacao calificacion bewertung",
    "publisher": "publisher claimReview_author_name fact_checker organization organisation outlet "
    "workspace site agencia",
    "claimant": "claimant speaker creativeWork_author_name",
    "date": "date claimReview_datePublished date_published review_date published_at published "
    "publish_date publication_date published_on created_at updated_at data fecha datum tanggal",
    "language": "language lang language_code in_language idioma langue sprache",
    "appearances": "appearances appearance first_appearance claim_url",
    "claim_english": "claim_english claim_en",
    "title_english": "title_english title_en",
    "media": "media",
}
_POST = {
    "id": "id post_id iclaim_id tweet_id query_id qid message_id",
    "text": "text post iclaim tweet tweet_text full_text post_text tweet_content message content "
    "query sentence body claim texto mensagem mensaje image_text link_text "
    "link_attachment.name",
    "image": "image image_path screenshot picture",
    "media": "media media_path attachment audio video",
    "english": "english text_english text_en translation",
    "speaker": "speaker",
    "before": "before",
    "after": "after",
}


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    return re.sub(r"[\s_.:*-]", "", strip_accents(name.casefold()))


class Columns:
    """Finds each field's column: the one that the user named, or else one with a usual name."""

    def __init__(
        self, usual: Mapping[str, str], needed: set[str], named: Mapping[str, str]
    ) -> None:
        if unknown := named.keys() - usual.keys():
            cause = f"the fields are {', '.join(usual)}"
            raise InputError(cause, field="column", value=f"{min(unknown)}=...")
        self._needed = needed
        self.named = {name: column for name, column in named.items() if column != NO_COLUMN}
        taken = {column_key(column) for column in self.named.values()}
        self._keys = {
            name: [column_key(named[name])]
            if name in named
            else [key for key in map(column_key, aliases.split()) if key not in taken]
            for name, aliases in usual.items()
            if named.get(name) != NO_COLUMN
        }
        self._mappings: dict[tuple[str, ...], dict[str, str]] = {}

    def mapping(self, names: Iterable[str]) -> dict[str, str]:
        """Field to column."""
        names = tuple(names)
        if names not in self._mappings:
            present = {column_key(name[:200]): name for name in reversed(names)}
            self._mappings[names] = {
                name: name if name in names and name not in self.named else present[found[0]]
                for name, keys in self._keys.items()
                if (found := [key for key in keys if key in present])
            }
        return self._mappings[names]

    def require_named(self, place: str, names: Iterable[str], mapping: Mapping[str, str]) -> None:
        """Raises `InputError` if the mapping lacks a column that the user named."""
        if missing := self.named.keys() - mapping.keys():
            wanted = self.named[min(missing)]
            raise InputError(f"{place}: no column is named {wanted}: {', '.join(names)}")

    def options(self, name: str, names: Iterable[str]) -> list[str]:
        """The columns that a field could be in, by their names, best first."""
        present = {column_key(column[:200]): column for column in reversed(list(names))}
        return [present[key] for key in self._keys.get(name, ()) if key in present]

    def score(self, names: Iterable[str]) -> int:
        """How many fields the names map to, or 0 if none of those is a required one."""
        mapping = self.mapping(names)
        return len(mapping) if self._needed & mapping.keys() else 0


def fact_check_columns(named: Mapping[str, str]) -> Columns:
    return Columns(_FACT_CHECK, {"claim", "title", "summary", "body"}, named)


def post_columns(named: Mapping[str, str]) -> Columns:
    return Columns(_POST, {"text", "image", "media"}, named)
