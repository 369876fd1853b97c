"""The TOML recipe that names the parts of a system. docs/recipes.md describes each key."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from dejacheck.extensions import FEATURE_TOOLS
from dejacheck.models.base import EncoderSpec

TextField = Literal["claim", "title", "summary", "body", "slug", "claimant", "english"]
Name = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
TermKind = Literal[
    "stems", "characters", "sounds", "links", "tokens", "words", "synsets", "entities", "letters"
]
SHIPPED = "built-in:"
"""Starts the name of a part that comes with dejacheck, and so is stored with no system."""
_TERMS_FROM_LARGE_TOOLS = {"tokens", "words", "synsets", "entities"}


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def _switched(data: Any, prepare: Any, *switches: str) -> Any:
    """The papers have none of these, so with any style but `default` they are off unless set."""
    is_plain = isinstance(prepare, dict) and prepare.get("style", "default") != "default"
    return dict.fromkeys(switches, False) | data if is_plain else data


class Preparation(_Part):
    style: Literal["default", "none", "simba", "ptex"] = "default"
    text: Literal["original", "english"] = "original"
    context: bool = False
    passages: bool = False
    lower_case: bool = True
    chatter: bool = True
    translation: bool = True

    @model_validator(mode="before")
    @classmethod
    def _with_switches(cls, data: Any) -> Any:
        return _switched(data, data, "lower_case", "chatter", "translation")

    @property
    def folds_spelling(self) -> bool:
        """Whether variant spellings count as one word. The papers compare words as written."""
        return self.style == "default"


class Entities(_Part):
    server: str = ""
    pipeline: str = "en_core_web_sm"


class Lexical(_Part):
    """A retriever that compares sets of terms. With `top` at 0 it only supplies a feature."""

    kind: Literal["bm25", "cosine", "all", "count", "ratio", "token_ratio", "jaccard"]
    terms: TermKind = "stems"
    fields: tuple[TextField, ...] = Field(default=("claim", "title", "summary"), min_length=1)
    top: int = Field(default=20, ge=0)

    @property
    def index(self) -> str:
        """Retrievers with the same terms and fields share one index."""
        return f"{self.terms}:{'+'.join(self.fields)}"

    @property
    def of_tokens(self) -> Lexical:
        """The same over plain tokens, whose number a `token_ratio` divides by."""
        return self.model_copy(update={"terms": "tokens"})


LINKS = Lexical(kind="count", terms="links", fields=("claim",))
"""The index of each fact-check's links and phone numbers."""


class Dense(_Part):
    """A retriever by cosine. With `latin_only`, other scripts are neither embedded nor scored."""

    kind: Literal["dense"]
    encoder: EncoderSpec
    fields: tuple[TextField, ...] = Field(default=("claim", "title", "summary"), min_length=1)
    latin_only: bool = False
    top: int = Field(default=20, ge=0)

    @field_validator("encoder", mode="before")
    @classmethod
    def _from_plugin(cls, data: Any) -> Any:
        if not (isinstance(data, dict) and "plugin" in data):
            return data
        if data.keys() - {"plugin", "revision"}:
            raise ValueError("beside `plugin`, an encoder takes only a `revision`")
        return {"model": data["plugin"], "backend": "plugin", "revision": data.get("revision")}


class Plugged(_Part):
    """A user's own retriever."""

    kind: Literal["python"]
    plugin: str = Field(min_length=1)
    top: int = Field(default=20, ge=1)


class Reranking(_Part):
    """A user's own reranker, or a cross-encoder, which reorders the best `depth` fact-checks."""

    plugin: str = ""
    model: str = ""
    revision: str | None = None
    depth: int = Field(default=20, ge=1)

    @model_validator(mode="after")
    def _names_one(self) -> Reranking:
        if bool(self.plugin) == bool(self.model):
            raise ValueError("name either a `plugin` or a `model`")
        return self

    @property
    def spec(self) -> EncoderSpec:
        return EncoderSpec(model=self.model, revision=self.revision)


class Scorer(_Part):
    kind: Literal["linear", "simba", "classifier"] = "linear"
    weights: dict[str, float] = {}
    features: tuple[str, ...] = ()
    fitted: str = ""
    classifier: Literal["knn", "logistic", "svc", "tree"] = "svc"
    positives: float = Field(default=0.14, gt=0, le=1)
    select: int = Field(default=0, ge=0)

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.weights, *self.features)


class Verification(_Part):
    """The stage that judges each pair on its own. docs/verifier.md explains its parts.

    The defaults are the verifier that ships with dejacheck. They are not stored with a system, so
    that it gets the next version's.
    """

    model: EncoderSpec = EncoderSpec(
        model="MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
        revision="8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
        adapter=f"{SHIPPED}deberta.safetensors",
    )
    encoder: EncoderSpec = EncoderSpec(
        model="ibm-granite/granite-embedding-107m-multilingual",
        revision="d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
        max_tokens=128,
        adapter=f"{SHIPPED}granite.safetensors",
    )
    fitted: str = f"{SHIPPED}verifier.safetensors"
    depth: int = Field(default=5, ge=1)
    limit: int = Field(default=30, ge=1)
    floor: float = Field(default=0.03, ge=0, le=1)
    skip_below: float = Field(default=0.4, ge=0, le=1)
    margin: float = Field(default=1.5, ge=0)
    weight: float = Field(default=1.0, ge=0)
    slope: float = Field(default=1.0, gt=0)
    shift: float = 0.0
    thresholds: dict[Literal["match", "possible"], float] = {}
    plugin: str | None = None
    ask_about: tuple[Literal["match", "possible", "none"], ...] = ("possible",)


class Training(_Part):
    batch: int = Field(default=32, ge=2)
    epochs: int = Field(default=1, ge=1)
    learning_rate: float = Field(default=2e-5, gt=0)
    warmup: float = Field(default=0.1, ge=0, le=1)
    hard_negatives: bool = True
    margin: float = Field(default=0.5, ge=-1, le=1)
    tied: bool = False


class Bounds(_Part):
    """Limits on the work for one post, at a small risk of missing something. 0 is no limit."""

    parts: int = Field(default=12, ge=0)
    scan: int = Field(default=500_000, ge=0)


class Recipe(_Part):
    name: str
    description: str = ""
    prepare: Preparation = Preparation()
    entities: Entities = Entities()
    candidates: Literal["retrieved", "all"] = "retrieved"
    links: bool = True
    other_scripts: bool = True
    retrievers: dict[Name, Annotated[Lexical | Dense | Plugged, Field(discriminator="kind")]]
    scorer: Scorer
    reranker: Reranking | None = None
    verifier: Verification | None = None
    training: Training = Training()
    bounds: Bounds = Bounds()

    @model_validator(mode="before")
    @classmethod
    def _with_switches(cls, data: Any) -> Any:
        return _switched(data, data.get("prepare"), "links", "other_scripts")

    @model_validator(mode="after")
    def _can_rank(self) -> Recipe:
        if not any(retriever.top for retriever in self.retrievers.values()):
            raise ValueError("at least one retriever needs a `top` above 0")
        needed = "weights" if self.scorer.kind == "linear" else "features"
        if not getattr(self.scorer, needed):
            raise ValueError(f"a {self.scorer.kind} scorer needs `{needed}`")
        return self

    def to_dict(self) -> dict[str, Any]:
        """As it is stored: with every default written out, except the shipped verifier's."""
        data = self.model_dump(mode="json", exclude_none=True)
        if self.verifier:
            # Networks of a user's own belong to the models that they were trained on.
            is_shipped = self.verifier.fitted.startswith(SHIPPED)
            data["verifier"] = self.verifier.model_dump(
                mode="json", exclude_defaults=is_shipped, exclude_none=True
            )
        return data

    @property
    def has_plugins(self) -> bool:
        named = (self.reranker and self.reranker.plugin, self.verifier and self.verifier.plugin)
        backends = {part.encoder.backend for part in self.dense.values()}
        return bool(self.plugged) or any(named) or "plugin" in backends

    @property
    def has_large_tools(self) -> bool:
        """Whether it needs WordNet, spaCy or a user's own model, too large for every worker."""
        return (
            bool(self.reranker or self.has_plugins)
            or any(column in FEATURE_TOOLS for column in self.scorer.columns)
            or any(part.terms in _TERMS_FROM_LARGE_TOOLS for part in self.lexical.values())
        )

    @property
    def lexical_indexes(self) -> dict[str, Lexical]:
        """The inverted indexes that it needs, by name."""
        parts = list(self.lexical.values())
        parts += [part.of_tokens for part in parts if part.kind == "token_ratio"]
        if self.links:
            parts.append(LINKS)
        return {part.index: part for part in parts}

    @property
    def dense(self) -> dict[str, Dense]:
        return {name: part for name, part in self.retrievers.items() if isinstance(part, Dense)}

    @property
    def plugged(self) -> dict[str, Plugged]:
        return {name: part for name, part in self.retrievers.items() if isinstance(part, Plugged)}

    @property
    def reads_english(self) -> bool:
        """Whether an English post is compared with the English wording that a record has."""
        return any("english" in part.fields for part in (self.lexical | self.dense).values())

    @property
    def has_adapter(self) -> bool:
        return any(part.encoder.adapter for part in self.dense.values())

    @property
    def lexical(self) -> dict[str, Lexical]:
        return {name: part for name, part in self.retrievers.items() if isinstance(part, Lexical)}
