"""The shapes of requests and replies."""

import datetime as dt
from typing import Annotated, Any

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

from dejacheck.records import FIELD_LIMIT, POST_LIMIT, Evidence, Filters, Post, Relation, Status
from dejacheck.server.settings import BATCH_LIMIT

PostText = Annotated[str, Field(max_length=POST_LIMIT - 1)]
Text = Annotated[str, Field(max_length=FIELD_LIMIT)]
Label = Annotated[str, Field(max_length=2_000)]
K = Annotated[int, Field(ge=1, le=100)]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class FilterFields(Request):
    language: Label | None = Field(None, description="A code such as pt, por or pt-BR.")
    publisher: Label | None = Field(None, description="A name or a site.")
    rating: Label | None = Field(
        None, description="false, misleading, true, other, or an exact wording."
    )
    since: dt.date | None = None
    until: dt.date | None = None

    def filters(self) -> Filters:
        return Filters(**self.model_dump(include=set(FilterFields.model_fields)))


class SearchQuery(FilterFields):
    text: PostText = ""
    k: K = 10


class SearchRequest(SearchQuery):
    image: Base64Bytes | None = Field(None, description="A screenshot's bytes, in base64.")


class PostIn(Request):
    id: Label = ""
    text: PostText


class ClusterRequest(FilterFields):
    posts: list[PostIn] = Field(max_length=BATCH_LIMIT)

    def as_posts(self) -> list[Post]:
        return [Post(post.text, id=post.id or str(n)) for n, post in enumerate(self.posts, 1)]


class MatchRequest(ClusterRequest):
    k: K = 10


class ScanRequest(FilterFields):
    text: PostText = Field(description="Plain text, SRT, VTT or numbered rows.")
    threshold: float | None = Field(None, ge=0, le=1)


class ListQuery(FilterFields):
    words: Label = Field("", description="Only fact-checks that have all of these words.")
    offset: int = Field(0, ge=0, le=10**9)
    limit: K = 20


class UploadQuery(Request):
    filename: Label = Field(description="Only its ending is used, to tell the format.")
    column: list[Label] = Field([], description="FIELD=NAME, as on the command line.")


class ImportQuery(UploadQuery):
    id_prefix: Label = ""
    date_order: Label = Field("", description="DMY or MDY.")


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


class FactCheckIn(FactCheckFields):
    id: Label = Field("", description="Made from the link and the claim if left out.")


class FactCheckOut(FactCheckFields):
    id: str


class MatchOut(FactCheckOut):
    score: float
    probability: float | None
    evidence: Evidence
    group: int
    ratings_disagree: bool
    relation: Relation | None
    verified: bool = Field(description="Whether the verifier read both texts.")
    common_rating: str
    own: bool = Field(description="Whether the publisher is this server's --newsroom.")


class ResultOut(BaseModel):
    id: str
    status: Status | None
    text: str = Field(description="What was searched for, with the words of the image.")
    language: str
    matches: list[MatchOut]
    notes: list[str]
    error: str | None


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


class ClusterOut(BaseModel):
    size: int
    text: str
    post_ids: list[str]
    status: Status | None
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


class Template(Request):
    text: Label


class JobOut(BaseModel):
    id: str
    state: str = Field(description="waiting, running, done or failed.")
    stage: str
    done: int
    total: int
    problems: list[str]
    error: str | None
    result: dict[str, Any] | None = Field(description="A summary; the whole is at /file.")
