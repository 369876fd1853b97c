import json
import shutil

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

from dejacheck import SetupError
from dejacheck.encoders import compile, hub
from dejacheck.encoders.base import EncoderSpec
from dejacheck.encoders.int8 import Int8Encoder
from dejacheck.encoders.load import load_encoder, pin
from dejacheck.encoders.transformer import TransformerEncoder
from dejacheck.systems.system import load_system
from tests.invented import CLAIMS

TEXTS = [*list(CLAIMS.values())[:12], "A very long text. " * 300]
SMALL = "sentence-transformers/all-MiniLM-L6-v2"


def cosines(first, second):
    return (first * second).sum(axis=1)


@pytest.mark.parametrize(
    ("model", "prefixes"), [("intfloat/e5-small-v2", ("query: ", "passage: ")), (SMALL, ("", ""))]
)
def test_vectors_agree_with_sentence_transformers(model, prefixes):
    spec = pin(EncoderSpec(model=model))
    encoder, reference = (
        load_encoder(spec),
        SentenceTransformer(str(hub.model_folder(spec)), device="cpu"),
    )
    assert isinstance(encoder, Int8Encoder)
    for role, prefix in zip(("query", "document"), prefixes, strict=True):
        expected = reference.encode([prefix + text for text in TEXTS], normalize_embeddings=True)
        assert cosines(encoder.encode(TEXTS, role), expected).mean() > 0.995


def test_the_adapter_is_merged_as_pytorch_merges_it():
    system = load_system("default")
    spec, adapter = system.recipe.dense["multilingual"].encoder, system.adapter("multilingual")
    ours = system.encoder("multilingual").encode(TEXTS, "query")
    assert len(adapter) <= 10_000_000
    assert (
        cosines(ours, TransformerEncoder(spec, adapter, "cpu").encode(TEXTS, "query")).mean() > 0.99
    )
    assert cosines(ours, TransformerEncoder(spec, None, "cpu").encode(TEXTS, "query")).mean() < 0.95


def test_seven_bit_weights_for_processors_that_saturate(tmp_path, monkeypatch):
    spec = pin(EncoderSpec(model="intfloat/e5-small-v2"))
    expected = TransformerEncoder(spec, None, "cpu").encode(TEXTS, "query")
    monkeypatch.setenv("DEJACHECK_CACHE", str(tmp_path))
    monkeypatch.setattr(compile, "weight_levels", lambda: 63)
    compile.compile_model(spec, hub.model_folder(spec), None)
    assert (
        cosines(
            Int8Encoder(compile.compiled_folder(spec, None)).encode(TEXTS, "query"), expected
        ).mean()
        > 0.997
    )


def test_a_vector_does_not_depend_on_its_neighbours():
    encoder = load_encoder(pin(EncoderSpec(model=SMALL)))
    assert np.array_equal(encoder.encode(TEXTS, "query")[3], encoder.encode(TEXTS[3:4], "query")[0])


def test_a_folders_own_pooling_and_length_are_respected(tmp_path):
    folder = shutil.copytree(hub.model_folder(EncoderSpec(model=SMALL)), tmp_path / "model")
    pooling = {
        "word_embedding_dimension": 384,
        "pooling_mode_cls_token": True,
        "pooling_mode_mean_tokens": False,
    }
    (folder / "1_Pooling" / "config.json").write_text(json.dumps(pooling))
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 8}')
    expected = SentenceTransformer(str(folder), device="cpu").encode(
        TEXTS, normalize_embeddings=True
    )
    assert (
        cosines(
            load_encoder(pin(EncoderSpec(model=str(folder)))).encode(TEXTS, "query"), expected
        ).min()
        > 0.995
    )


def test_roberta_positions_and_simcse_pooling(tmp_path):
    import torch
    from transformers import AutoTokenizer, RobertaConfig, RobertaModel

    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(hub.model_folder(EncoderSpec(model=SMALL)))
    sizes = {
        "hidden_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "intermediate_size": 128,
    }
    model = RobertaModel(RobertaConfig(vocab_size=len(tokenizer), pad_token_id=0, **sizes)).eval()
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    with torch.no_grad():
        outputs = model(**tokenizer(TEXTS[:1], return_tensors="pt"))
    for pooling, expected in (
        ("mean", outputs.last_hidden_state.mean(1)),
        ("pooler", outputs.pooler_output),
    ):
        encoder = load_encoder(pin(EncoderSpec(model=str(tmp_path), pooling=pooling)))
        assert isinstance(encoder, Int8Encoder) == (pooling == "mean")
        assert (
            cosines(
                encoder.encode(TEXTS[:1], "query"), torch.nn.functional.normalize(expected).numpy()
            )
            > 0.999
        )


def test_a_changed_folder_is_not_used_in_silence(tmp_path):
    folder = shutil.copytree(hub.model_folder(EncoderSpec(model=SMALL)), tmp_path / "model")
    spec = pin(EncoderSpec(model=str(folder), backend="torch"))
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 8}')
    with pytest.raises(SetupError, match="has changed"):
        load_encoder(spec)
