"""What a fair comparison needs from inside the package. All else uses the public API."""

import collections
import json
import tempfile
from pathlib import Path

import numpy as np

from dejacheck import Archive, Post
from dejacheck.archive import store_of
from dejacheck.encoders import compile, hub
from dejacheck.index.documents import Document
from dejacheck.search import dense, encoding
from dejacheck.search.prepare import prepare
from dejacheck.systems.system import load_system

_RECIPES = {"english": load_system("english").recipe, "multilingual": load_system("fast").recipe}


def model_folder(retriever: str) -> Path:
    return hub.model_folder(_RECIPES[retriever].dense[retriever].encoder)


def encoder_texts(records, retriever: str) -> list[str]:
    """Exactly what the encoder of `english` or `fast` is given, with its prefix."""
    part, prepare = _RECIPES[retriever].dense[retriever], _RECIPES[retriever].prepare
    prefix = hub.read_usage(part.encoder, model_folder(retriever)).document_prefix
    texts = (Document(record, prepare, "en").for_encoder(part) for record in records)
    return [prefix + text for text in texts if text]


def token_counts(texts: list[str], retriever: str) -> list[int]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(model_folder(retriever) / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_RECIPES[retriever].dense[retriever].encoder.max_tokens)
    return [len(tokenizer.encode(text).ids) for text in texts]


def vectors(archive: Archive) -> tuple[list[str], np.ndarray]:
    """The ids that have a vector from the archive's first encoder, and those vectors."""
    ids = np.array([record.id for record in archive])
    with store_of(archive).reading() as (_, index):
        name = next(iter(index.dense))
        ready = np.flatnonzero(index.ready(name))
        return ids[ready].tolist(), index.vectors(name, ready)


def dense_recall(archive: Archive, texts: list[str]) -> float:
    """The share of each encoder's exact top 10 that is among the candidates of its int8 pass."""
    shares = []
    with store_of(archive).reading() as (_, index):
        queries = [prepare(index, Post(text)) for text in texts]
        encoded = encoding.encode(index, queries)
        firsts = [encoded[query.passages[0]] for query in queries if query.passages]
        for name, files in index.dense.items():
            stacked = np.array([first[name] for first in firsts if name in first])
            exact = np.hstack([stacked @ file["exact"].astype(np.float32).T for file in files])
            top = index.system.recipe.dense[name].top
            for query, cosines in zip(stacked, exact, strict=True):
                found = np.argpartition(dense.cosines_of(index, name, query[None])[0].values, -top)
                tenth = np.partition(cosines, -10)[-10]
                shares.append(min(10, np.count_nonzero(cosines[found[-top:]] >= tenth)) / 10)
    return float(np.mean(shares))


def encoder_profile(lengths: list[int]) -> tuple[dict[str, float], float]:
    """On one core: the seconds in each kind of operator, and the int8 operations done."""
    import onnxruntime

    spec = _RECIPES["english"].dense["english"].encoder
    config = hub.read_json(model_folder("english") / "config.json")
    width, seconds = config["hidden_size"], collections.Counter()
    with tempfile.TemporaryDirectory() as scratch:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_profiling = 1, True
        options.profile_file_prefix = f"{scratch}/profile"
        graph = compile.compiled_folder(spec, None) / "graph.onnx"
        session, rng = onnxruntime.InferenceSession(graph, options), np.random.default_rng(0)
        for length in lengths:
            session.run(None, {"x": rng.standard_normal((length, width), np.float32)})
        for event in json.loads(Path(session.end_profiling()).read_text()):
            if event["cat"] == "Node":
                seconds[event["args"]["op_name"]] += event["dur"] / 1e6
    weights = config["num_hidden_layers"] * width * (4 * width + 2 * config["intermediate_size"])
    return dict(seconds.most_common()), 2.0 * weights * sum(lengths)
