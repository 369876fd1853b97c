import numpy as np
import pytest

from dejacheck import SetupError
from dejacheck.models import hub
from dejacheck.models.adapters import merge_adapter
from dejacheck.models.cross import load_cross_encoder
from dejacheck.search.recipes.choosing import load_system
from tests.invented import CLAIMS

SYSTEM = load_system("default")
SETTINGS = SYSTEM.recipe.verifier
# The last is long enough for distances to share rows.
PAIRS = [
    (CLAIMS["laptop"], CLAIMS["voucher"]),
    ("El ajo crudo cura la malaria en tres días", CLAIMS["garlic"]),
    (CLAIMS["bridge"].replace("900", "20"), CLAIMS["bridge"]),
    (CLAIMS["thai"], CLAIMS["chinese"]),
    (" ".join(list(CLAIMS.values())[:7]), " ".join(list(CLAIMS.values())[7:10])),
]


def test_int8_logits_agree_with_the_tuned_model_in_transformers():
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    folder, adapter = hub.model_folder(SETTINGS.model), SYSTEM.part(SETTINGS.model.adapter)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32)
    weights = {name.removeprefix("deberta."): x.numpy() for name, x in model.state_dict().items()}
    merge_adapter(weights, adapter)
    for part in ("weight", "bias"):
        getattr(model.classifier, part).data = torch.tensor(weights[f"classifier.{part}"])
    ours = load_cross_encoder(SETTINGS.model, adapter)
    assert len(ours.inputs(PAIRS[-1])["x"]) > 140
    for pair in PAIRS:
        with torch.no_grad():
            (theirs,) = model(**tokenizer(*pair, return_tensors="pt")).logits.numpy()
        assert np.ptp(theirs) > 3
        np.testing.assert_allclose(ours.logits(pair), theirs, atol=0.6)


def test_another_kind_of_model_is_refused():
    with pytest.raises(SetupError, match="not a DeBERTa"):
        load_cross_encoder(SETTINGS.encoder, None)
