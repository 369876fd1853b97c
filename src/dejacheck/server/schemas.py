"""The shapes of requests and replies."""

import datetime as dt
from typing import Annotated, Any, Literal

from pydantic import Base64Bytes, BaseModel, BeforeValidator, ConfigDict, Field

from dejacheck.archive.store.merging import OnConflict
from dejacheck.formats.files import ReadOptions, parse_options, parse_where
from dejacheck.records import (
    FIELD_LIMIT,
    POST_LIMIT,
    Changes,
    Evidence,
    Filters,
    Post,
    Relation,
    Status,
)
from dejacheck.server.settings import BATCH_LIMIT

PostText = Annotated[str, Field(max_length=POST_LIMIT - 1)]
Text = Annotated[str, Field(max_length=FIELD_LIMIT)]
Label = Annotated[str, Field(max_length=2_000)]
PostDate = Annotated[dt.date | None, Field(description="The post's day, if it is not today.")]
K = Annotated[int, Field(ge=1, le=100)]
_MOST_VALUES = 100  # Of one filter.


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


def _as_list(given: Any) -> Any:
    return given if isinstance(given, list) else [] if given is None else [given]


Labels = Annotated[
    list[Label],
    Field(max_length=_MOST_VALUES),
    BeforeValidator(_as_list, json_schema_input_type=Label | list[Label] | None),
]
"""One value, or several."""


class FilterFields(Request):
    language: Labels = Field([], description="Codes such as pt, por or pt-BR.")
    publisher: Labels = Field([], description="Names or sites.")
    rating: Labels = Field([], description="false, misleading, true, other, or exact wordings.")
    where: Labels = Field([], description="COLUMN=VALUE, for your own columns.")
    since: dt.date | None = None
    until: dt.date | None = None

    def filters(self) -> Filters:
        several = self.model_dump(include={"language", "publisher", "rating"})
        return Filters(
            **{name: values or None for name, values in several.items()},
            since=self.since,
            until=self.until,
            where=parse_where(self.where),
        )


class SearchQuery(FilterFields):
    text: PostText = Field("", examples=["Hot lemon water kills the flu virus"])
    date: PostDate = None
    k: K = 10


def example(**body: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [body]})


class SearchRequest(SearchQuery):
    model_config = example(text="Hot lemon water kills the flu virus", k=3)

    image: Base64Bytes | None = Field(None, description="A screenshot's bytes, in base64.")
    media: Base64Bytes | None = Field(None, description="A picture, clip or voice note, in base64.")
    file_words: PostText | None = Field(
        None, description="In place of the words that are read or heard in the file."
    )
    show_hidden: bool = Field(False, description="Also look among what the filters leave out.")


class PostIn(Request):
    id: Label = ""
    text: PostText
    date: PostDate = None


class ClusterRequest(FilterFields):
    model_config = example(
        posts=[
            {"id": "1", "text": "Garlic cures malaria"},
            {"id": "2", "text": "El ajo cura la malaria"},
        ]
    )

    posts: list[PostIn] = Field(max_length=BATCH_LIMIT)

    def as_posts(self) -> list[Post]:
        numbered = enumerate(self.posts, 1)
        return [Post(post.text, id=post.id or str(n), date=post.date) for n, post in numbered]


class MatchRequest(ClusterRequest):
    k: K = 10


class ScanRequest(FilterFields):
    model_config = example(text="MAYOR: We have planted two million trees since 2020.")

    text: PostText = Field(description="Plain text, SRT, VTT or numbered rows.")
    threshold: float | None = Field(None, ge=0, le=1)


class ListQuery(FilterFields):
    words: Label = Field("", description="Words that it has, or its id, link or publisher.")
    offset: int = Field(0, ge=0, le=10**9)
    limit: K = 20


class UploadQuery(Request):
    filename: Label = Field(description="Only its extension is used, to tell the format.")
    column: list[Label] = Field([], description="FIELD=NAME; FIELD=- reads no column for it.")
    encoding: Label = Field("", description="Such as cp1251, if it is not recognised.")
    header_row: int | None = Field(
        None, ge=0, le=10**6, description="The header's row, from 1; 0 if the table has none."
    )

    def options(self) -> ReadOptions:
        """With `date_order` and `id_prefix`, in the queries that have them."""
        given = self.model_dump(include={"date_order", "id_prefix", "header_row"})
        return parse_options(self.column, self.encoding or None, **given)


class ImportQuery(UploadQuery):
    id_prefix: Label = ""
    date_order: Label = Field("", description="DMY or MDY.")
    on_conflict: OnConflict | None = Field(
        None, description="If an id belongs to another claim. By default the import stops."
    )
    replace: bool = Field(
        False, description="Undo edits and removals, and by default overwrite other claims."
    )


class PreviewQuery(ImportQuery):
    of: Literal["posts", "fact-checks", "tips"]


class PageQuery(Request):
    offset: int = Field(0, ge=0, le=10**9)
    limit: K = 20


class GroupsQuery(PageQuery):
    show: Literal["unchecked", "checked", "no_claim"] = "unchecked"


class RowsQuery(PageQuery):
    show: Literal["all", "match", "possible", "none", "no_text", "ranked", "refused"] = "all"


class JobQuery(UploadQuery, FilterFields):
    pass


class FactCheckFields(Request):
    claim: Text = ""
    title: Text = ""
    summary: Text = ""
    body: Text = ""
    url: Text = ""
    rating: Text = ""
    publisher: Text = ""
    claimant: Text = ""
    date: dt.date | None = None
    language: Text = ""
    appearances: list[Text] = []
    claim_english: Text = ""
    title_english: Text = ""
    extra: dict[str, Any] = {}


class MediaIn(BaseModel):
    name: Label
    data: Base64Bytes | None = Field(None, description="Without it, a stored one is meant.")
    digest: Label = Field("", description="Which stored one. By default the next of this name.")


class MediaOut(BaseModel):
    name: str
    seconds: float = Field(description="0 for a picture.")
    pdq: str = Field(description="Its PDQ hash in hex; empty if its file could not be read.")
    thumbnail: str = Field(description="A JPEG, in base64.")
    digest: str = Field(description="Of its file. It tells apart two that have one name.")


class FactCheckChange(FactCheckFields):
    media: list[MediaIn] = Field([], max_length=100)
    common_rating: Text = Field("", description="Ignored, so that a record can be sent back.")
    rating_in_words: Text = Field("", description="Ignored too.")


class FactCheckIn(FactCheckChange):
    model_config = example(
        claim="Garlic cures malaria.", rating="False", url="https://example.org/1"
    )

    id: Label = Field("", description="Made from the link and the claim if left out.")


class FactCheckOut(FactCheckFields):
    id: str
    media: list[MediaOut] = []
    common_rating: str = Field(description="false, misleading, true, other, or empty.")
    rating_in_words: str = Field(
        description="The rating, with a code such as pants-fire spelled out."
    )


class Reply(BaseModel):
    text: str
    language: str


class FeedbackOut(BaseModel):
    id: int
    post: str
    fact_check_id: str
    same: bool
    time: str
    words: str = Field(description="The post, without the mark of any file that it came with.")
    fact_check: str = Field(description="Its claim or else its title; empty if it was removed.")


class MatchOut(FactCheckOut):
    score: float
    probability: float | None
    evidence: Evidence
    group: int
    ratings_disagree: bool
    relation: Relation | None
    verified: bool = Field(description="Whether the cross-encoder compared the two texts.")
    reply: Reply | None = Field(None, description="Only for one that matched or was confirmed.")
    own: bool = Field(description="Whether the publisher is the newsroom that runs this server.")


class ResultOut(BaseModel):
    id: str
    status: Status | None
    text: str = Field(description="What was searched for, with the words of its file.")
    language: str
    matches: list[MatchOut]
    unchecked: list[str] = Field(description="Beside a match: its claims with no fact-check.")
    notes: list[str]
    error: str | None


class SearchOut(ResultOut):
    file_words: str = Field(description="The part of `text` that is from its file.")
    feedback_post: str = Field(description="The `post` to give feedback on. It names any file.")
    hidden: list[MatchOut] = Field(
        description="With `show_hidden`: those that are at least possible, but fail the filters."
    )
    file_notes: list[str] = Field(description="Those of the `notes` that are about its file.")
    searched: int = Field(description="How many fact-checks passed the filters.")
    feedback: list[FeedbackOut] = Field(
        description="The feedback on this post, for a token that can write."
    )


class Results(BaseModel):
    results: list[ResultOut]


class FindingOut(BaseModel):
    text: str
    speaker: str
    place: str
    matches: list[MatchOut]


class ScanOut(BaseModel):
    sentences: int
    flagged: list[FindingOut]


class PostOut(BaseModel):
    id: str
    text: str


class ClusterOut(BaseModel):
    size: int
    text: str
    post_ids: list[str]
    posts: list[PostOut]
    status: Status | None
    unread: bool = Field(description="Their claims may be in files that could not be read.")
    match: MatchOut | None


class Clusters(BaseModel):
    clusters: list[ClusterOut]


class FactCheckPage(BaseModel):
    total: int
    fact_checks: list[FactCheckOut]


class FeedbackIn(Request):
    post: PostText
    fact_check_id: Label
    same: bool


class JobSummary(BaseModel):
    id: str
    kind: str = Field(description="match, scan, cluster, tips or import.")
    filename: str = Field(description="With phone numbers and e-mail addresses masked.")
    needs_write_token: bool = Field(description="To cancel or delete it.")
    created: dt.datetime
    state: str = Field(description="waiting, running, done, failed or cancelled.")
    stage: str
    done: int
    total: int


class JobOut(JobSummary):
    problems: list[str] = Field(description="The first 100; the rest are at /problems.")
    problem_count: int
    error: str | None
    result: dict[str, Any] | None = Field(description="A summary; the whole is at /file.")


class Problems(BaseModel):
    total: int
    problems: list[str]


class RowOut(ResultOut):
    number: int = Field(description="Its place among the file's rows that are not blank, from 1.")


class Rows(BaseModel):
    total: int
    rows: list[RowOut]


class Groups(Clusters):
    total: int


class Preview(BaseModel):
    columns: list[str] = Field(description="The file's own, to choose from.")
    mapping: dict[str, str] = Field(description="The column that each field is read from.")
    count: int
    rows: list[dict[str, str]] = Field(description="The first few, as they are read.")
    problems: list[str] = Field(description="The first few.")
    problem_count: int
    conflicts: int = Field(description="How many ids the archive has for another claim.")
    changes: Changes | None = Field(description="What an import with these choices would do.")
    edits_undone: int = Field(description="How many fact-checks would lose a correction.")
    removals_undone: int = Field(description="How many removed fact-checks would come back.")
    error: str | None = Field(description="Why the file cannot be used with these choices.")
