"""Routes for what the bots say besides a story's verdict."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from dejacheck.desk import texts
from dejacheck.desk.inbox import corrections, messaging
from dejacheck.server import schemas
from dejacheck.server.inbox_schemas import SeenFactCheck
from dejacheck.server.schemas import Label
from dejacheck.server.service import WRITES, Edited, Served, record_out

router = APIRouter(tags=["Inbox"], dependencies=WRITES)
_PREVIOUS = "The text as the editor saw it. If it has changed since, the answer is 409."
Previous = Annotated[Label | None, Query(description=_PREVIOUS)]
BuiltIn = Annotated[bool, Query(description="Without the desk's own.")]


class Words(schemas.Request):
    text: schemas.PostText | None = Field(None, description="It is sent as it is.")
    saved: Label | None = Field(None, description="Or a saved reply, in each sender's language.")
    up_to: int | None = Field(None, ge=1, description="The `last_tip` that the editor has seen.")


class Correction(schemas.Request):
    fact_check_id: Label
    text: schemas.PostText | None = Field(None, description="By default, in each one's language.")
    as_seen: SeenFactCheck | None = Field(
        None, description="Fields as the editor saw them. If one has changed, the answer is 409."
    )


class TextChange(schemas.Request):
    text: schemas.PostText
    previous: schemas.PostText | None = Field(None, description=_PREVIOUS)


@router.post("/inbox/stories/{id}/send")
def write_to_senders(inbox: Edited, id: int, body: Words) -> dict[str, int]:
    """Send an editor's words, or a saved reply, to a story's senders."""
    done = messaging.send(inbox, id, **body.model_dump())
    return {"replies": done.replies, "held": done.held}


@router.get("/inbox/corrections")
def corrections_owed(service: Served) -> dict[str, Any]:
    """The fact-checks that senders got with an earlier rating, or that have been withdrawn."""
    owed = corrections.owed(service.inbox)
    for each in owed:
        record = None if each["withdrawn"] else service.archive.get(each["fact_check_id"])
        each["fact_check"] = record and record_out(record) | {"body": record.body[:400]}
    return {"corrections": owed}


@router.post("/inbox/corrections")
def send_correction(inbox: Edited, body: Correction) -> dict[str, int]:
    """Tell everyone who got this fact-check with an earlier rating."""
    given = body.model_dump(exclude={"fact_check_id"}, exclude_unset=True)
    done = corrections.correct(inbox, body.fact_check_id, **given)
    return {"replies": done.replies, "held": done.held}


@router.get("/inbox/texts")
def bot_texts(service: Served, built_in: BuiltIn = False) -> dict[str, dict[str, str]]:
    """Each of the bots' texts, by name and language."""
    kind = texts.BOT_TEXTS
    return texts.built_in(kind) if built_in else texts.all_of(service.archive, kind)


@router.put("/inbox/texts/{name}/{language}", status_code=204)
def set_bot_text(service: Served, name: str, language: str, body: TextChange) -> None:
    """Change one of the bots' texts."""
    texts.set_text(service.archive, texts.BOT_TEXTS, name, language, **body.model_dump())


@router.delete("/inbox/texts/{name}/{language}", status_code=204)
def reset_bot_text(service: Served, name: str, language: str, previous: Previous = None) -> None:
    """Go back to the built-in text."""
    texts.set_text(service.archive, texts.BOT_TEXTS, name, language, None, previous=previous)


@router.get("/inbox/saved-replies")
def saved_replies(service: Served, built_in: BuiltIn = False) -> dict[str, dict[str, str]]:
    """The saved replies, by name and language."""
    kind = texts.SAVED_REPLIES
    return texts.built_in(kind) if built_in else texts.all_of(service.archive, kind)


@router.put("/inbox/saved-replies/{name}/{language}", status_code=204)
def save_reply(service: Served, name: str, language: str, body: TextChange) -> None:
    """Add or change a saved reply in one language."""
    texts.set_text(service.archive, texts.SAVED_REPLIES, name, language, **body.model_dump())


@router.delete("/inbox/saved-replies/{name}/{language}", status_code=204)
def remove_reply(service: Served, name: str, language: str, previous: Previous = None) -> None:
    """Remove the desk's own text of a saved reply. A built-in one then applies again."""
    texts.set_text(service.archive, texts.SAVED_REPLIES, name, language, None, previous=previous)
