"""Running the cross-encoder's frozen layers over the examples once, and keeping the states."""

import pickle

import numpy as np

from benchmarks import archives, datasets
from dejacheck.models import hub
from dejacheck.models.compile import read_weights
from dejacheck.models.cross import load_cross_encoder
from dejacheck.models.deberta import Deberta
from dejacheck.models.runtime import session_of
from dejacheck.models.weight_format import weight_format
from dejacheck.workers import run_all

_BATCH = 256


def weights_and_config(spec):
    folder = hub.model_folder(spec)
    weights = read_weights(spec, folder / "model.safetensors")
    del weights["embeddings.word_embeddings.weight"]
    return weights, hub.read_json(folder / "config.json")


def states_of(pairs, spec, layers):
    """Each pair of texts after this many layers, in int8 as a search runs them.

    The states are mapped from a file, and only the pairs that it lacks are encoded.
    """
    path = datasets.work_folder() / f"states-{spec.fingerprint()}-{layers}"
    listing, (weights, config) = path.with_suffix(".places"), weights_and_config(spec)
    places = pickle.loads(listing.read_bytes()) if listing.exists() else {}
    end, width = max((last for _, last in places.values()), default=0), config["hidden_size"]
    if new := [pair for pair in dict.fromkeys(pairs) if pair not in places]:
        graph = Deberta(weights, config, weight_format())
        path.with_suffix(".onnx").write_bytes(
            graph.serialise(graph.states(layers), buckets=1, offsets=3)
        )
        session, model = session_of(path.with_suffix(".onnx")), load_cross_encoder(spec, None)
    with path.open("ab") as stream:
        stream.truncate(2 * width * end)
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            found = run_all(lambda pair: session.run(None, model.inputs(pair))[0], batch)
            for pair, rows in zip(batch, found, strict=True):
                stream.write(rows.astype(np.float16).tobytes())
                places[pair] = (end, end := end + len(rows))
            stream.flush()
            listing.write_bytes(pickle.dumps(places))
            archives.progress("frozen layers", start, len(new))
    rows = np.memmap(path, np.float16, "r").reshape(-1, width)
    return [rows[slice(*places[pair])] for pair in pairs]
