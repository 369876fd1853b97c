"""Routes that look posts up and answer at once."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request

from dejacheck.desk import cluster as clustering
from dejacheck.desk import results_sheet
from dejacheck.desk import scan as scanning
from dejacheck.desk.replies import Replies
from dejacheck.errors import InputError, Message, PluginError, is_from_plugin
from dejacheck.formats.tables import split_lines
from dejacheck.media.pictures import BYTE_LIMIT
from dejacheck.records import Filters, Match, Media, Post, Result
from dejacheck.server import schemas
from dejacheck.server.errors import refusal
from dejacheck.server.remedies import describe
from dejacheck.server.service import Served, Service
from dejacheck.text.about_files import with_file

router = APIRouter(tags=["Look up"])


def _looked_up(service: Service, post: Post, k: int, filters: Filters, field: str) -> Result:
    (result,) = service.archive.match([post], k, filters=filters)
    if is_from_plugin(result.error):
        raise PluginError(result.error or "")
    if result.error:
        raise InputError(result.error, field=field)
    return result


def _with_words(post: Post, caption: str, words: str) -> Post:
    """A post whose file has been read, with other words in place of those that were found."""
    assert isinstance(post.media, Media)
    text = "\n".join(filter(None, (caption, words)))
    return replace(post, text=text, media=replace(post.media, words=words))


def _hidden(service: Service, post: Post, filters: Filters) -> list[Match]:
    """What the answer would have rested on, but for the filters."""
    result = _looked_up(service, post, results_sheet.SHOWN, Filters(), "text")
    floor = service.archive.thresholds().get("possible", 0)
    likely = results_sheet.shown_matches(result, floor) if result.status else []
    passing = service.archive.catalogue.passing([m.fact_check.id for m in likely], filters)
    return [match for match in likely if match.fact_check.id not in passing]


def _answer(service: Service, query: schemas.SearchRequest, field: str, can_write: bool) -> Any:
    filters = query.filters()
    post = Post(query.text, image=query.image, media=query.media, date=query.date)
    result = _looked_up(service, post, query.k, filters, field)
    if query.file_words is not None and isinstance(result.post.media, Media):
        post = _with_words(result.post, query.text, query.file_words)
        result = _looked_up(service, post, query.k, filters, field)
    post, media = result.post, result.post.media
    file = media if isinstance(media, Media) else None
    asked = [post.text, with_file(post.text, file.digest)] if file else [post.text]
    said = [item for text in asked if can_write for item in service.archive.feedback(text)]
    hidden = _hidden(service, post, filters) if query.show_hidden and filters != Filters() else []
    return service.result_out(result, Replies(service.archive)) | {
        "file_words": file.words if file else "",
        "file_notes": [describe(n) for n in result.notes if Message(n).field == "media"],
        "searched": service.archive.catalogue.count(filters),
        "hidden": list(map(service.match_out, hidden)),
        "feedback_post": asked[-1],
        "feedback": service.feedback_out(said),
    }


@router.post("/search", response_model=schemas.SearchOut)
async def search(service: Served, request: Request, body: schemas.SearchRequest) -> Any:
    """Look up one post: its text, a picture or a recording, or both."""
    field = "text"
    if body.media is not None:
        field = "media"
    elif body.image is not None:
        field = "image"
    if len(body.image or body.media or b"") > BYTE_LIMIT:
        raise refusal(413, field, f"the limit is {BYTE_LIMIT // 10**6} MB")
    work = partial(_answer, service, body, field, request.state.can_write)
    if field != "text":
        return await service.compute_with_file(work)
    return await service.compute(work, is_urgent=True)


@router.get("/search", response_model=schemas.SearchOut)
async def search_by_link(
    service: Served, request: Request, query: Annotated[schemas.SearchQuery, Query()]
) -> Any:
    """Look up a short text. Proxies log links, so prefer POST for private posts."""
    return await search(service, request, schemas.SearchRequest(**query.model_dump()))


@router.post("/match", response_model=schemas.Results)
async def match(service: Served, body: schemas.MatchRequest) -> Any:
    """Look up several posts. One that is refused gets an `error`, and the others go on."""

    def work() -> list[dict[str, Any]]:
        results = service.archive.match(body.as_posts(), body.k, filters=body.filters())
        replies = Replies(service.archive)
        return [service.result_out(result, replies) for result in results]

    return {"results": await service.compute(work)}


@router.post("/scan", response_model=schemas.ScanOut)
async def scan(service: Served, body: schemas.ScanRequest) -> Any:
    """Find the sentences of a transcript that repeat a checked claim."""
    threshold = scanning.THRESHOLD if body.threshold is None else body.threshold
    findings = scanning.scan(
        service.archive, split_lines(body.text), threshold=threshold, filters=body.filters()
    )
    return await service.compute(lambda: service.scan_out(list(findings)))


@router.post("/cluster", response_model=schemas.Clusters)
async def cluster(service: Served, body: schemas.ClusterRequest) -> Any:
    """Group posts by their claim, the largest group first."""
    found = await service.compute(
        lambda: clustering.cluster(service.archive, body.as_posts(), filters=body.filters())
    )
    return {"clusters": list(map(service.cluster_out, found))}
