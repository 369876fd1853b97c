"""What the inbox's routes take."""

import datetime as dt
from typing import Annotated, Literal

from pydantic import Base64Bytes, Field

from dejacheck.desk.inbox import (
    listing,
)
from dejacheck.server import schemas
from dejacheck.server.schemas import Label
from dejacheck.server.settings import BATCH_LIMIT

LastChange = Annotated[
    int | None,
    Field(
        ge=0,
        lt=2**62,
        description="The story's, as the editor saw it. If someone has decided since, it is 409.",
    ),
]


class TipIn(schemas.Request):
    text: schemas.PostText = Field("", examples=["Garlic cures malaria"])
    media: Base64Bytes | None = Field(None, description="A picture, clip or voice note, in base64.")
    id: Label = Field("", description="With an id, sending the tip again adds nothing.")
    time: dt.datetime | None = None
    channel: Label = "api"
    address: Label = Field("", description="The sender's. It is never shown.")


class TipsIn(schemas.Request):
    tips: list[TipIn] = Field(max_length=BATCH_LIMIT)


class TipFile(schemas.UploadQuery):
    channel: Label = ""
    date_order: Label = Field("", description="DMY or MDY.")


class ViewQuery(schemas.Request):
    show: Label = Field(
        "all", description="A status, answerable, flagged, awaiting, held, failed or all."
    )
    order: Literal["size", "growth", "newest"] = "size"
    channel: Label | None = None
    language: Label | None = None
    since: dt.date | None = None
    until: dt.date | None = None
    story: int | None = Field(None, ge=1, description="Only this one.")
    words: Label | None = Field(None, description="In one of its tips, or in its name or note.")
    tag: Label | None = None
    assignee: Label | None = None
    zone: Label = Field("UTC", description="The time zone of its days, such as Asia/Kolkata.")

    def view(self) -> listing.View:
        return listing.View(**self.model_dump(include=set(ViewQuery.model_fields)))


class StoriesQuery(ViewQuery, schemas.PageQuery):
    pass


class StoryFields(schemas.Request):
    name: Label | None = None
    note: schemas.PostText | None = None
    assignee: Label | None = Field(None, description="An editor's name, or empty for nobody.")


class StoryChange(StoryFields):
    previous: StoryFields | None = Field(
        None, description="As the editor saw them. If one has changed since, the answer is 409."
    )
    mark: Literal["checking", "dismissed", "open"] | None = None
    last_change: LastChange = None
    add_tags: list[Label] = Field(default_factory=list, max_length=BATCH_LIMIT)
    remove_tags: list[Label] = Field(default_factory=list, max_length=BATCH_LIMIT)
    seen: bool = Field(False, description="Take away its flag, and that it is now answerable.")


class SeenFactCheck(schemas.Request):
    claim: str = ""
    title: str = ""
    rating: str = ""
    publisher: str = ""
    date: dt.date | None = None
    url: str = ""


class StoryAnswer(schemas.Request):
    fact_check_id: Label
    same: bool = True
    last_change: LastChange = None
    up_to: int | None = Field(None, ge=1, description="The `last_tip` that the editor has seen.")
    text: schemas.PostText | None = Field(None, description="The reply, which is sent as it is.")
    language: Label | None = Field(None, description="Of the template, if there is no `text`.")
    as_seen: SeenFactCheck | None = Field(
        None, description="Fields as the editor saw them. If one has changed, the answer is 409."
    )


class Merge(schemas.Request):
    stories: list[int] = Field(min_length=2, max_length=BATCH_LIMIT)
    answer: Label | None = Field(
        None,
        description="The fact-check that stays confirmed, or empty for none. "
        "It is needed unless all of the stories have the same one.",
    )


StoryId = Annotated[int, Field(ge=1, lt=2**62)]


class LikelyMerges(schemas.Request):
    story: list[StoryId] = Field(max_length=100)


class Apart(schemas.Request):
    story: StoryId = Field(description="The other one.")


class Expiring(schemas.Request):
    keep_days: int = Field(ge=0, le=36_500)


class Release(schemas.Request):
    story: int | None = Field(None, ge=1, description="Only this one's replies.")


class Undo(schemas.Request):
    entry: int | None = Field(None, ge=1, description="Of its history. By default, the latest.")


class Split(schemas.Request):
    tips: list[Label]


class Forgetting(schemas.Request):
    tips: list[Label] = Field(default_factory=list)
    senders: list[Label] = Field(default_factory=list)
    story: StoryId | None = Field(None, description="Nothing is erased unless `tips` are in it.")


class Preferences(schemas.Request):
    keep_days: int | None = Field(None, ge=0, le=36_500, description="0 is for ever.")
    approve_replies: bool | None = None
    offer_choices: bool | None = Field(None, description="Whether a bot asks: is it one of these?")
    language: Label | None = Field(None, description="For a sender whose own is not known.")
