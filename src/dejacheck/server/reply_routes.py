"""Routes for replies to the public, and their templates."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path

from dejacheck.server import schemas
from dejacheck.server.service import WRITES, Served
from dejacheck.text.language import language_code
from dejacheck.workflows import replies

router = APIRouter(tags=["Replies"])
Language = Annotated[str, Path(max_length=35, examples=["pt"])]


@router.post("/replies", response_model=schemas.Reply)
def reply(service: Served, body: schemas.ReplyRequest) -> Any:
    """A fact-check's reply in a language, or in English if that has no template."""
    if (record := service.archive.get(body.fact_check_id)) is None:
        raise HTTPException(404, "fact_check_id: there is no such fact-check")
    ready, code = replies.Replies(service.archive), language_code(body.language)
    code = code if code in ready.templates else "en"
    return {"text": ready.text(record, code), "language": code}


@router.get("/templates")
def templates(service: Served) -> dict[str, str]:
    """Each language's reply template, with {claim}, {rating}, {publisher}, {date} and {url}."""
    return replies.Replies(service.archive).templates


@router.put("/templates/{language}", status_code=204, dependencies=WRITES)
def set_template(service: Served, language: Language, body: schemas.Template) -> None:
    """Store a language's reply template."""
    replies.set_template(service.archive, language, body.text)


@router.delete("/templates/{language}", status_code=204, dependencies=WRITES)
def reset_template(service: Served, language: Language) -> None:
    """Go back to a language's built-in template, or to none."""
    replies.set_template(service.archive, language, None)
