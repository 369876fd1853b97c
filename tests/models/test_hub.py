"""Which of a repository's files are downloaded."""

import huggingface_hub
import pytest
from huggingface_hub.utils import filter_repo_objects

from dejacheck.models import hub
from dejacheck.models.base import EncoderSpec

SETTINGS = ["config.json", "tokenizer.json"]
WHOLE, OLD = ["model.safetensors"], ["pytorch_model.bin"]
SHARDS = [f"model-0000{n}-of-00002.safetensors" for n in (1, 2)]
FLOAT32 = [f"model.fp32-0000{n}-of-00002.safetensors" for n in (1, 2)]  # As whisper-large-v3 has.
DENSE = ["2_Dense/model.safetensors"]


@pytest.mark.parametrize(
    ("used", "unused"),
    [
        (WHOLE, [*FLOAT32, *OLD, "flax_model.msgpack"]),
        (SHARDS, ["consolidated.safetensors", *OLD]),
        (WHOLE + DENSE, ["2_Dense/pytorch_model.bin", "onnx/model.onnx"]),
        (OLD, ["tf_model.h5"]),
    ],
)
def test_the_weights_are_fetched_in_one_form(tmp_path, monkeypatch, used, unused):
    def download(_, allow_patterns, ignore_patterns, **options):
        patterns = {"allow_patterns": allow_patterns, "ignore_patterns": ignore_patterns}
        for name in filter_repo_objects([*SETTINGS, *used, *unused], **patterns):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).touch()
        return tmp_path

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    folder = hub.model_folder(EncoderSpec(model="maker/model"))
    found = {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")}
    assert found == {*SETTINGS, *used}
