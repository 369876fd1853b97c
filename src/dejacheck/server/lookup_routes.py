"""Routes that look posts up and answer at once."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request

from dejacheck.desk import cluster as clustering
from dejacheck.desk import scan as scanning
from dejacheck.desk.replies import Replies
from dejacheck.errors import InputError, Message
from dejacheck.formats.tables import split_lines
from dejacheck.media.pictures import BYTE_LIMIT
from dejacheck.records import Post
from dejacheck.server import schemas
from dejacheck.server.errors import refusal
from dejacheck.server.remedies import describe
from dejacheck.server.service import Served, Service

router = APIRouter(tags=["Look up"])


async def _search(
    service: Service,
    request: Request,
    query: schemas.SearchQuery,
    image: bytes | None = None,
    media: bytes | None = None,
) -> Any:
    field = "text"
    if media is not None:
        field = "media"
    elif image is not None:
        field = "image"
    if len(image or media or b"") > BYTE_LIMIT:
        raise refusal(413, field, f"the limit is {BYTE_LIMIT // 10**6} MB")

    def work() -> dict[str, Any]:
        post = Post(query.text, image=image, media=media, date=query.date)
        (result,) = service.archive.match([post], query.k, filters=query.filters())
        if result.error:
            raise InputError(result.error, field=field)
        said = service.archive.feedback(result.post.text) if request.state.can_write else []
        return service.result_out(result, Replies(service.archive)) | {
            "file_notes": [describe(n) for n in result.notes if Message(n).field == "media"],
            "searched": service.archive.catalogue.count(query.filters()),
            "feedback": service.feedback_out(said),
        }

    if field != "text":
        return await service.compute_with_file(work)
    return await service.compute(work, is_urgent=True)


@router.post("/search", response_model=schemas.SearchOut)
async def search(service: Served, request: Request, body: schemas.SearchRequest) -> Any:
    """Look up one post: its text, a picture or a recording, or both."""
    return await _search(service, request, body, body.image, body.media)


@router.get("/search", response_model=schemas.SearchOut)
async def search_by_link(
    service: Served, request: Request, query: Annotated[schemas.SearchQuery, Query()]
) -> Any:
    """Look up a short text. Proxies log links, so prefer POST for private posts."""
    return await _search(service, request, query)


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
