"""Routes for tips and their stories. All need a token that can write, since tips are personal."""

import datetime as dt
import secrets
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from dejacheck.desk.inbox import (
    answering,
    editing,
    erasing,
    history,
    likeness,
    listing,
    merging,
    outbox,
    reading,
    tips,
    undoing,
)
from dejacheck.desk.inbox.changes import has_changed_unnoticed
from dejacheck.desk.inbox.database import preferences
from dejacheck.desk.inbox.matching import catch_up
from dejacheck.desk.replies import Replies
from dejacheck.drafts import private_scratch
from dejacheck.errors import InputError
from dejacheck.formats.sheets import XLSX_TYPE
from dejacheck.formats.times import check_not_future, epoch_seconds
from dejacheck.media.contents import read_media
from dejacheck.records import FactCheck, Media
from dejacheck.server import schemas
from dejacheck.server.inbox_schemas import (
    Apart,
    Expiring,
    Forgetting,
    LikelyMerges,
    Merge,
    Preferences,
    Release,
    Split,
    StoriesQuery,
    StoryAnswer,
    StoryChange,
    TipFile,
    TipsIn,
    Undo,
    ViewQuery,
)
from dejacheck.server.jobs import Job
from dejacheck.server.service import ADMINS, WRITES, Edited, Served, Service, record_out
from dejacheck.server.uploads import TAKES_FILE, received

router = APIRouter(tags=["Inbox"], dependencies=WRITES)


@router.post("/inbox/tips")
async def add_tips(service: Served, body: TipsIn) -> dict[str, Any]:
    """Store tips. They are on disk when this answers, and are grouped and looked up soon after."""
    if not all(tip.text.strip() or tip.media for tip in body.tips):
        raise InputError("a tip cannot be blank", field="text")
    found = (
        tips.Tip(
            text=tip.text,
            media=read_media(Media(tip.media)) if tip.media else None,
            name=tip.id,
            mark=tip.id or ("" if tip.time else secrets.token_hex(8)),
            time=_seconds(tip.time) if tip.time else None,
            channel=tip.channel,
            address=tip.address,
        )
        for tip in body.tips
    )
    run = service.compute_with_file if any(tip.media for tip in body.tips) else run_in_threadpool
    return asdict(await run(lambda: tips.store(service.inbox, found)))


def _seconds(time: dt.datetime) -> int:
    try:
        check_not_future(seconds := epoch_seconds(time))
    except InputError as error:
        raise InputError(f"{error}. No tip was stored", field="time") from None
    return seconds


@router.post("/jobs/tips", **TAKES_FILE)
async def add_tip_file(
    service: Served, request: Request, query: Annotated[TipFile, Query()]
) -> Job:
    """Store the tips in a file of posts."""
    options = query.options()
    work = await received(request, "tips", query.filename)

    def do() -> dict[str, Any]:
        found = reading.read_tips(
            work.upload, options, query.channel, work.report, has_images=False, name=query.filename
        )
        stored = tips.store(service.inbox, found)
        catch_up(service.inbox, work.progress)
        return {"added": stored.added, "known": stored.known, "forgotten": stored.forgotten}

    return service.jobs.start(work, do)


def _with_answer(service: Service, replies: Replies, story: dict[str, Any]) -> dict[str, Any]:
    """Only an answered story has a reply."""
    record = story["fact_check_id"] and service.archive.get(story["fact_check_id"])
    shown = record and record_out(record) | {"body": record.body[:400], "reply": None}
    if record and shown and story["status"] == "answered" and not story["disputed"]:
        is_approved = story["approved_reply"] and not has_changed_unnoticed(
            service.inbox, record.id
        )
        shown["reply"] = _reply(replies, story, record, is_approved)
    for pick in story["picks"]:
        chosen = pick["fact_check_id"] and service.archive.get(pick["fact_check_id"])
        pick["claim"] = editing.claim_of(chosen) if chosen else None
    return story | {"fact_check": shown or None}


def _reply(
    replies: Replies, story: dict[str, Any], record: FactCheck, is_approved: bool
) -> dict[str, str] | None:
    """The one that was approved, or the template in the language of most of the tips that wait."""
    if is_approved:
        text = story["approved_reply"]
        return {"text": text, "language": replies.language_of_reply(text, record)}
    language = replies.language([*story["awaiting"]["texts"], story["text"]][0], record)
    text = replies.text(record, language)
    return {"text": text, "language": language} if text else None


@router.get("/inbox/stories")
def list_stories(service: Served, query: Annotated[StoriesQuery, Query()]) -> dict[str, Any]:
    """A page of stories. `days` counts a story's tips on the 14 days up to `last_day`."""
    page = listing.page(service.inbox, query.view(), query.offset, query.limit)
    replies = Replies(service.archive)
    return page | {"stories": [_with_answer(service, replies, each) for each in page["stories"]]}


@router.get("/inbox/export", response_class=Response, responses={200: {"content": {XLSX_TYPE: {}}}})
def export_stories(service: Served, query: Annotated[ViewQuery, Query()]) -> Response:
    """The stories as a spreadsheet."""
    with private_scratch() as scratch:
        path = scratch / "stories.xlsx"
        listing.export(service.inbox, query.view(), path, lambda problem: None)
        return Response(path.read_bytes(), media_type=XLSX_TYPE)


@router.get("/inbox/stories/{id}/tips")
def story_tips(
    service: Served, id: int, page: Annotated[schemas.PageQuery, Query()]
) -> dict[str, Any]:
    """A story's tips, newest first."""
    return listing.tips_of(service.inbox, max(id, 0), page.offset, page.limit)


@router.get("/inbox/stories/{id}/history")
def story_history(service: Served, id: int) -> dict[str, Any]:
    """Who did what to a story, newest first."""
    return {"history": history.entries(service.inbox, max(id, 0))}


@router.post("/inbox/stories/{id}/undo")
def undo(inbox: Edited, id: int, body: Undo) -> dict[str, Any]:
    """Take back an entry of a story's history. Replies that were `sent` stay sent."""
    return asdict(undoing.undo(inbox, id, body.entry))


@router.patch("/inbox/stories/{id}", status_code=204)
def edit_story(inbox: Edited, id: int, body: StoryChange) -> None:
    """Name, annotate, mark, assign or tag a story."""
    editing.edit(inbox, id, **body.model_dump())


@router.post("/inbox/stories/{id}/answer")
def answer_story(inbox: Edited, id: int, body: StoryAnswer) -> dict[str, int]:
    """Confirm a story's answer, so that the bots reply. With `same` false, reject it."""
    if body.same:
        seen = body.model_dump(exclude={"fact_check_id", "same"}, exclude_unset=True)
        done = answering.answer(inbox, id, body.fact_check_id, **seen)
        return {"replies": done.replies, "held": done.held}
    editing.reject(inbox, id, body.fact_check_id, body.last_change)
    return {"replies": 0, "held": 0}


@router.post("/inbox/stories/{id}/split")
def split_story(inbox: Edited, id: int, body: Split) -> dict[str, int]:
    """Move these tips to a new story."""
    return {"id": editing.split(inbox, id, body.tips)}


@router.post("/inbox/merge")
def merge_stories(inbox: Edited, body: Merge) -> dict[str, int]:
    """Merge stories into the first."""
    return {"id": merging.merge(inbox, body.stories, body.answer)}


@router.get("/inbox/likely-merges")
async def likely_merges(service: Served, query: Annotated[LikelyMerges, Query()]) -> dict[str, Any]:
    """For each `story`, the others that may be of the same rumour."""

    def work() -> dict[int, list[dict[str, Any]]]:
        found = likeness.likely_merges(service.inbox, query.story)
        return {id: listing.in_short(service.inbox, others) for id, others in found.items()}

    return {"merges": await service.compute(work)}


@router.post("/inbox/stories/{id}/keep-apart", status_code=204)
def keep_apart(inbox: Edited, id: int, body: Apart) -> None:
    """Say that two stories are of different rumours, so that their merge is no longer offered."""
    likeness.keep_apart(inbox, id, body.story)


@router.post("/inbox/stories/{id}/unmerge")
def unmerge_story(inbox: Edited, id: int) -> dict[str, list[int]]:
    """Undo the last merge into this story."""
    return {"stories": merging.unmerge(inbox, id)}


@router.post("/inbox/release")
def release_replies(service: Served, body: Release) -> dict[str, int]:
    """Send the replies that are held because this inbox is a copy."""
    return {"replies": outbox.release(service.inbox, body.story)}


@router.post("/inbox/forget")
def forget(service: Served, body: Forgetting) -> dict[str, int | bool]:
    """Erase tips, and all tips of senders. Until `wiped`, a reader keeps a copy on the disk."""
    return asdict(erasing.forget(service.inbox, body.tips, body.senders, story=body.story))


@router.get("/inbox/settings")
def inbox_settings(service: Served) -> dict[str, Any]:
    """How long tips are kept, and what the bots do by themselves."""
    return preferences(service.inbox)


@router.get("/inbox/expiring")
def expiring(service: Served, query: Annotated[Expiring, Query()]) -> dict[str, int]:
    """How many `tips` and `feedback_posts` this value of `keep_days` would erase at once."""
    return erasing.older_than(service.inbox, query.keep_days)


@router.patch("/inbox/settings", dependencies=ADMINS)
def set_inbox_settings(service: Served, body: Preferences) -> dict[str, Any]:
    """Change the inbox's settings."""
    return preferences(service.inbox, **body.model_dump())
