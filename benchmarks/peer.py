"""Times one peer's embedding, without its start: `python peer.py PEER MODEL_FOLDER TEXTS.json`.

It imports nothing of dejacheck, since sentence-transformers' ONNX back end needs older libraries
and so an environment of its own.
"""

import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

MAX_TOKENS = 128


def sentence_transformers(folder, scratch, int8=False):
    from sentence_transformers import SentenceTransformer, export_dynamic_quantized_onnx_model

    if int8:
        vnni = "avx512_vnni" in Path("/proc/cpuinfo").read_text()
        model = SentenceTransformer(folder, backend="onnx")
        model.save(scratch)
        export_dynamic_quantized_onnx_model(
            model, "avx512_vnni" if vnni else "avx2", scratch, file_suffix="int8"
        )
        file = {"file_name": "onnx/model_int8.onnx"}
        model = SentenceTransformer(scratch, backend="onnx", model_kwargs=file)
    else:
        model = SentenceTransformer(folder, device="cpu").float()
    model.max_seq_length = MAX_TOKENS
    return model.encode


def fastembed(folder, scratch):
    """Its list lacks these models, so it is given one through its interface for custom models."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from sentence_transformers import SentenceTransformer

    SentenceTransformer(folder, backend="onnx").save(scratch)
    shutil.copy(Path(folder) / "special_tokens_map.json", scratch)
    settings = Path(scratch) / "tokenizer_config.json"
    limits = {"model_max_length": MAX_TOKENS, "max_length": MAX_TOKENS}
    settings.write_text(json.dumps(json.loads(settings.read_text()) | limits))
    TextEmbedding.add_custom_model("local", PoolingType.CLS, True, ModelSource(hf="local"), 384)
    model = TextEmbedding("local", specific_model_path=scratch, local_files_only=True)
    # It does not sort by length, which would cost it half of its speed in padding.
    return lambda texts: list(model.embed(sorted(texts, key=len), batch_size=32))


PEERS = {
    "sentence-transformers": sentence_transformers,
    "sentence-transformers, ONNX int8": lambda *places: sentence_transformers(*places, int8=True),
    "fastembed": fastembed,
}

if __name__ == "__main__":
    name, folder, path = sys.argv[1:]
    texts = json.loads(Path(path).read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as scratch:
        encode = PEERS[name](folder, scratch)
        encode(texts[:32])
        start = time.perf_counter()
        assert len(encode(texts)) == len(texts)
        print(time.perf_counter() - start)
