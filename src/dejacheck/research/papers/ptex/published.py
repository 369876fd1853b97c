"""The PTEX paper's encoders, and the Success@10 that it reports for them."""

Key = tuple[str, str, bool, str]
"""The framework, the encoder, whether it is fine-tuned, and the text that it compares."""

_GTE = "thenlper/gte-large"
_GTR = "sentence-transformers/gtr-t5-large"
_E5 = "intfloat/e5-large-v2"
_ME5_LARGE = "intfloat/multilingual-e5-large"
_ME5_BASE = "intfloat/multilingual-e5-base"
SMALL_ENGLISH = "sentence-transformers/all-MiniLM-L12-v2"
SMALL_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SMALLEST = (SMALL_ENGLISH, SMALL_MULTILINGUAL)
ENCODERS = (
    _GTE,
    _GTR,
    SMALL_ENGLISH,
    _E5,
    _ME5_LARGE,
    _ME5_BASE,
    "sentence-transformers/paraphrase-xlm-r-multilingual-v1",
    SMALL_MULTILINGUAL,
    "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
)
NOTE = "The paper's are for the task's test set, with 272,447 fact-checks."

# The other two paraphrase models are left out, since it is not clear which rows are whose.
TABLE_1: dict[Key, tuple[float, float]] = {
    ("tide", _E5, True, "english"): (0.73, 0.580),
    ("tide", _GTR, True, "english"): (0.62, 0.470),
    ("ptex", _GTE, False, "english"): (0.820, 0.633),
    ("ptex", _GTR, False, "english"): (0.860, 0.699),
    ("ptex", SMALL_ENGLISH, False, "english"): (0.802, 0.602),
    ("ptex", _E5, False, "english"): (0.856, 0.685),
    ("ptex", _GTE, True, "english"): (0.872, 0.701),
    ("ptex", _GTR, True, "english"): (0.882, 0.729),
    ("ptex", SMALL_ENGLISH, True, "english"): (0.831, 0.664),
    ("ptex", _E5, True, "english"): (0.885, 0.730),
    ("ptex", _ME5_LARGE, True, "english"): (0.8539, 0.7123),
    ("ptex", _ME5_LARGE, True, "original"): (0.8756, 0.702),
    ("ptex", _ME5_BASE, True, "english"): (0.8212, 0.6625),
    ("ptex", _ME5_BASE, True, "original"): (0.8238, 0.6275),
    ("ptex", SMALL_MULTILINGUAL, True, "english"): (0.7672, 0.5680),
    ("ptex", SMALL_MULTILINGUAL, True, "original"): (0.7265, 0.4580),
}
"""Within a language, and across languages."""
TABLE_2: dict[Key, tuple[float, float]] = {
    ("ptex", _E5, True, "english"): (0.730, 0.739),
    ("ptex", _GTR, True, "english"): (0.729, 0.732),
    ("ptex", _GTE, True, "english"): (0.701, 0.714),
    ("ptex", _ME5_LARGE, True, "english"): (0.712, 0.720),
}
"""Across languages, before and after reranking."""
GAINS = (
    "In the paper, fine-tuning raises Success@10 by 0.022 to 0.052 within a language and by 0.030 "
    "to 0.068 across languages. Reranking then adds 0.003 to 0.013 across languages."
)
