"""The route that judges pairs, and reads nothing from the archive but its verifier."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue

from dejacheck.errors import InputError
from dejacheck.records import Evidence, Relation, Status
from dejacheck.search import verifying
from dejacheck.server import schemas
from dejacheck.server.remedies import with_own_remedies
from dejacheck.server.service import Served
from dejacheck.server.settings import BATCH_LIMIT

router = APIRouter(tags=["Look up"])


class GivenPost(schemas.PostIn):
    model_config = ConfigDict(coerce_numbers_to_str=True)


def _from_text(given: Any) -> Any:
    return {"text": given} if isinstance(given, str) else given


PostOrText = Annotated[
    GivenPost, BeforeValidator(_from_text, json_schema_input_type=GivenPost | str)
]
FactCheckOrClaim = Annotated[
    str | dict[str, JsonValue],
    Field(description="A claim, or an object whose keys are named as a file's columns may be."),
]


class PairIn(schemas.Request):
    post: PostOrText
    fact_check: FactCheckOrClaim


class VerifyRequest(schemas.Request):
    """Either a `post` with its `fact_checks`, or `pairs`."""

    model_config = schemas.example(
        post="El ajo cura la malaria", fact_checks=["Garlic cures malaria."]
    )

    post: PostOrText | None = None
    fact_checks: list[FactCheckOrClaim] = Field([], max_length=BATCH_LIMIT)
    pairs: list[PairIn] = Field([], max_length=BATCH_LIMIT)


class PairOut(BaseModel):
    post_id: str
    fact_check_id: str | None
    status: Status | None
    probability: float | None
    relation: Relation | None
    verified: bool
    evidence: Evidence
    unchecked: list[str]
    notes: list[str]
    error: str | None


class Verdicts(BaseModel):
    results: list[PairOut]


@router.post("/verify", response_model=Verdicts)
async def verify(service: Served, body: VerifyRequest) -> Any:
    """Judge a post against fact-checks that you send, or many pairs. The results are in order."""
    if (body.post is None) != ("pairs" in body.model_fields_set) or (
        body.pairs and body.fact_checks
    ):
        raise InputError("give either a post with its fact_checks, or pairs")
    sides = [(each.post, each.fact_check) for each in body.pairs]
    sides += [(body.post, record) for record in body.fact_checks if body.post]
    pairs = [
        (post.model_dump() | {"id": post.id or (number if body.pairs else 1)}, record)
        for number, (post, record) in enumerate(sides, 1)
    ]

    def work() -> list[dict[str, Any]]:
        archive = service.archive
        archive.system.check_verifier("verifying")
        results = verifying.of_pairs(archive.system, archive.thresholds(), pairs)
        return [with_own_remedies(result).to_dict() for result in results]

    return {"results": await service.compute(work)}
