"""Translation into English by a sequence-to-sequence model that the user names."""

from functools import lru_cache
from typing import Any

from dejacheck.encoders import hub
from dejacheck.encoders.base import EncoderSpec
from dejacheck.encoders.transformer import require_torch
from dejacheck.errors import SetupError
from dejacheck.text.clean import clean
from dejacheck.text.language import language_of
from dejacheck.text.passages import drop_repeats, sentences

_SENTENCE_LIMIT, _TOKEN_LIMIT = 40, 128


@lru_cache(maxsize=1)
def _load(name: str) -> tuple[Any, Any]:
    require_torch("translation")
    import transformers

    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    folder = hub.model_folder(EncoderSpec(model=name))
    try:
        model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
        return transformers.AutoTokenizer.from_pretrained(folder), model
    except (ValueError, OSError, ImportError) as error:
        reason = str(error).strip().partition("\n")[0][:120]
        raise SetupError(f"{name} does not load as a translation model ({reason})") from error


def to_english(text: str, model_name: str) -> str:
    """The first 40 sentences in English. Empty for a text that is English already."""
    tokenizer, model = _load(model_name)
    text = drop_repeats(clean(text))
    language = language_of(text) if text else "en"
    if language in {"en", ""}:
        return ""
    prefix, options = _direction(tokenizer, model, language)
    inputs = tokenizer(
        [prefix + sentence for sentence in sentences(text)[:_SENTENCE_LIMIT]],
        return_tensors="pt",
        padding=True,
        truncation=True,
        max_length=_TOKEN_LIMIT,
    )
    outputs = model.generate(
        **inputs, max_length=_TOKEN_LIMIT, num_beams=1, do_sample=False, **options
    )
    return " ".join(tokenizer.batch_decode(outputs, skip_special_tokens=True))


def _direction(tokenizer: Any, model: Any, language: str) -> tuple[str, dict[str, int]]:
    """Each family is told its direction in its own way. Marian models have only one."""
    import langcodes

    source, vocabulary = langcodes.Language.get(language), tokenizer.get_vocab()
    if "eng_Latn" in vocabulary:  # NLLB
        code = {"ar": "arb", "ms": "zsm", "fa": "pes", "sw": "swh"}.get(
            language, source.to_alpha3()
        )
        known = [token for token in vocabulary if token.startswith(f"{code}_")]
        tokenizer.src_lang = min(known, default="eng_Latn")
        return "", {"forced_bos_token_id": vocabulary["eng_Latn"]}
    if "__en__" in vocabulary:  # M2M-100
        tokenizer.src_lang = language if f"__{language}__" in vocabulary else "en"
        return "", {"forced_bos_token_id": vocabulary["__en__"]}
    if "<2en>" in vocabulary:  # MADLAD-400
        return "<2en> ", {}
    if "t5" in model.config.model_type:
        return f"translate {source.display_name()} to English: ", {}
    return "", {}
