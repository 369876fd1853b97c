import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import torch

from dejacheck import Archive, FactCheck, Post, SetupError
from dejacheck.formats.transcripts import with_context
from dejacheck.models.base import EncoderSpec
from dejacheck.models.load import load_encoder, pin
from dejacheck.research.papers import entity_fishing as fishing
from dejacheck.research.papers.simba import wordnet
from dejacheck.research.papers.simba.classifier import fit_classifier
from dejacheck.research.papers.simba.scores import classifier_scores, predict, unsupervised_scores
from dejacheck.research.training.examples import Example, collect, encode_posts
from dejacheck.search.prepare import prepare_post
from dejacheck.search.recipes.recipe import Preparation
from tests import invented

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
ONE_ENCODER = f"""extends = "simba-2b-best"
[retrievers]
SimCSE = false
InferSent = false
UniversalSE = false
SBERT = {{ encoder = {{ model = "{SMALL}" }}, top = 10 }}
"""


@pytest.fixture
def features(write, tmp_path_factory):
    def features(post, claim, *names, more=""):
        archive = Archive.create(
            tmp_path_factory.mktemp("a"), system=write("r.toml", ONE_ENCODER + more)
        )
        archive.add([FactCheck(id="a", claim=claim, title="A title is never compared")])
        (example,) = collect(archive, [(encode_posts(archive, [Post(post)])[0], ["a"])], names)
        return [float(example.values[name][0]) for name in names]

    return features


def test_word_and_string_features_by_hand(features):
    # Tokens: The cat sat . / the Cat ran far .   Without stop words: cat sat . / cat ran far .
    names = ("WordCount", "WordRatio", "WordTokRatio", "JaccTok", "TokenCount")
    assert features("The cat sat.", "the Cat ran far.", *names) == pytest.approx(
        [2, 400 / 7, 400 / 9, 1 / 8, 9]
    )
    # Three edits; "itt" and "n" are the matching blocks; i, t and n are 3 of 7 letters.
    assert features("kitten", "sitting", "LevDist", "SeqMat", "JaccChar") == pytest.approx(
        [-3, 8 / 13, 3 / 7]
    )


@pytest.mark.parametrize(
    ("size", "shared", "ratio"), [(10, 10, 100), (10, 1, 10), (50, 10, 20), (50, 1, 2)]
)
def test_footnote_7(features, size, shared, ratio):
    post, claim = (
        " ".join(f"w{n}" for n in range(start, start + size)) for start in (0, size - shared)
    )
    assert features(post, claim, "WordTokRatio") == pytest.approx([ratio])


def test_synonyms_on_real_wordnet(features):
    # Each has one noun synset, car.n.01; "automobile" also has the verb automobile.v.01.
    assert wordnet.synonyms("the automobile") == {"car", "automobile"}
    found = features("the automobile", "motorcars", "SynCount", "SynRatio", "SynTokRatio")
    assert found == pytest.approx([1, 200 / 3, 200 / 3])


def test_entities_from_spacy_count_once(features):
    found = features(
        "Paris is far from Berlin, and Paris is big",
        "She flew to Paris",
        "NE",
        "NERatio",
        "NETokRatio",
    )
    assert found == pytest.approx([1, 200 / 3, 200 / 14])


@pytest.fixture
def linker(tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.asked.append((self.path, query))
            self.send_response(server.failures.pop() if server.failures else 200)
            self.end_headers()
            linked = [{"wikidataId": "Q90", "wikipediaExternalRef": 22989}] * 2 + [
                {"wikipediaExternalRef": "7"}
            ]
            self.wfile.write(json.dumps({"entities": [*linked, {"rawName": "unlinked"}]}).encode())

        def log_message(self, *arguments):
            pass

    monkeypatch.setattr(fishing, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(fishing, "PAUSES", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.failures, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_entity_fishing_retries_and_caches(linker, features):
    linker.failures = [503]
    for _ in range(2):
        assert fishing.link_entities(["Paris"], linker.url) == [{"Q90", "page 7"}]
    query = {"shortText": "Paris", "language": {"lang": "en"}, "mentions": ["ner", "wikipedia"]}
    assert linker.asked == [("/service/disambiguate", query)] * 2
    assert features(
        "The capital", "Lutetia", "NE", more=f'[entities]\nserver = "{linker.url}"'
    ) == [2]
    linker.failures = [406]
    with pytest.raises(SetupError, match="406"):
        fishing.link_entities(["Another text"], linker.url)


def test_footnote_8_and_the_rest_of_the_formula():
    kinds = {"a": "dense", "b": "dense", "ratio": "ratio", "count": "count"}
    columns = {"a": np.full(3, 0.4), "b": np.full(3, 0.6), "LevDist": np.array([-50, -200, 0])}
    assert unsupervised_scores(columns, kinds) == pytest.approx([100, 25, 5000])
    columns = {
        "a": np.array([0.9]),
        "b": np.array([0.6]),
        "ratio": np.array([30]),
        "count": np.array([4]),
    }
    assert unsupervised_scores(columns, kinds) == pytest.approx([64])


def test_cleaning_and_context(write):
    tweet = "Rockets — here. Thanks, @ana https://example.org/a — Sam (@sam) May 1, 2020"
    assert (
        prepare_post(Post(tweet), Preparation(style="simba")).passages[0].text
        == "Rockets — here. Thanks, ana"
    )
    folder = write("t/talk.tsv", "0001\tAna\tOne.\n0002\tSam\tTwo.\n0003\tAna\tThree.\n").parent
    (post,) = with_context([Post("Two.", id="talk_0002")], folder)
    texts = [
        prepare_post(post, Preparation(style="none", context=on)).passages[0].text
        for on in (False, True)
    ]
    assert texts == ["Two.", 'Ana said "One." Sam said "Two." Ana said "Three."']


@pytest.mark.parametrize("kind", ["knn", "logistic", "svc", "tree"])
def test_classifiers_predict_as_scikit_learn_does(kind):
    from sklearn import linear_model, neighbors, pipeline, preprocessing, svm, tree

    rng = np.random.default_rng(0)
    rows, new = rng.normal(size=(2, 300, 3)) * [1, 50, 0.1]
    labels = rows[:, 0] + rng.normal(size=300) > 0.5
    example = Example(dict(zip("abc", rows.T, strict=True)), np.arange(300), labels, 1)
    model = json.loads(
        json.dumps(fit_classifier([example], list("abc"), kind=kind, positives=0.01))
    )
    theirs = {
        "knn": neighbors.KNeighborsClassifier(),
        "logistic": linear_model.LogisticRegression(),
        "svc": svm.LinearSVC(random_state=0),
        "tree": tree.DecisionTreeClassifier(random_state=0),
    }[kind]
    expected = (
        pipeline.make_pipeline(preprocessing.StandardScaler(), theirs)
        .fit(rows, labels)
        .predict(new)
    )
    assert np.array_equal(predict(model, new), expected)


def test_undersampling_selection_and_the_fallback():
    labels = np.arange(1000) < 14
    example = Example(
        {"noise": np.cos(np.arange(1000)), "signal": labels + np.sin(np.arange(1000)) / 9},
        np.arange(1000),
        labels,
        1,
    )
    model = fit_classifier([example], ["noise", "signal"], kind="knn", positives=0.14, select=1)
    assert model["columns"] == ["signal"]
    assert len(model["labels"]) == pytest.approx(14 + 100, abs=1)
    cosines = np.array([0.2, 0.9])
    assert np.isfinite(classifier_scores(model, np.array([[1.0], [0.0]]), cosines)).tolist() == [
        True,
        False,
    ]
    assert classifier_scores(model, np.zeros((2, 1)), cosines) == pytest.approx([20, 90])


def test_infersent_files_of_the_published_form(write, tmp_path):
    torch.manual_seed(0)
    lstm, table = torch.nn.LSTM(4, 6, bidirectional=True), torch.randn(6, 4)
    torch.save(
        {f"enc_lstm.{name}": value for name, value in lstm.state_dict().items()}, tmp_path / "m.pkl"
    )
    lines = (
        f"{w} {' '.join(map(str, v.tolist()))} \n"
        for w, v in zip(["<p>", "</p>", "cats", "don", "'t", "u"], table, strict=True)
    )
    spec = EncoderSpec(
        model=str(tmp_path / "m.pkl"),
        backend="infersent",
        word_vectors=str(write("w.vec", "6 4\n" + "".join(lines))),
    )
    vectors = load_encoder(pin(spec)).encode(["cats don't unknown", "cats " * 9], "query")
    expected = torch.nn.functional.normalize(lstm(table[[0, 2, 3, 4, 1]])[0].max(0).values, dim=0)
    assert vectors[0] == pytest.approx(expected.detach().numpy(), abs=1e-5)


def test_missing_parts_are_named(tmp_path, monkeypatch):
    with pytest.raises(SetupError, match=r"infersent2\.pkl.*--encoder"):
        Archive.create(tmp_path / "a", system="simba-2b")
    wordnet.reader.cache_clear()
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    with pytest.raises(SetupError, match="apt install wordnet-base"):
        Archive.create(tmp_path / "a", system="simba-2b", encoder=SMALL)


def test_the_2a_score_is_the_cosine_plus_the_word_count(tmp_path):
    archive = Archive.create(tmp_path, system="simba-2a", encoder=SMALL)
    archive.add(invented.fact_checks())
    matches = archive.search(f"{invented.CLAIMS['garlic']} — Sam (@sam) May 1, 2020", 100).matches
    assert len(matches) == len(archive)
    assert matches[0].score == pytest.approx(100 + 9, abs=0.05)


def test_training_and_the_tables(cli, write, tmp_path):
    pairs = list(enumerate(invented.labelled()))
    archive = Archive.create(tmp_path / "a", system=write("r.toml", ONE_ENCODER))
    archive.add(record for _, (record, _) in pairs)
    posts = write("p.tsv", "".join(f"{n}\t{text}\n" for n, (_, text) in pairs))
    train, test = (
        write(f"{k}.qrels", "".join(f"{n} 0 {r.id} 1\n" for n, (r, _) in pairs[k::2]))
        for k in (0, 1)
    )
    assert "dejacheck train" in cli("search", archive.path, "fireworks").err
    ran = cli(
        "experiment",
        "simba",
        archive.path,
        "--train",
        posts,
        train,
        "--test",
        posts,
        test,
        "--out",
        tmp_path / "t",
    )
    assert "spaCy" in ran.out and "| all-MiniLM-L6-v2 |" in ran.out and "SBERT" not in ran.out
    assert len((tmp_path / "t" / "single-features.csv").read_text().splitlines()) == 1 + 15
    assert {path.suffix for path in (tmp_path / "t").glob("correlations.*")} == {
        ".md",
        ".csv",
        ".png",
    }
    for name in ("one", "two"):
        assert (
            "before not fitted"
            in cli("train", archive.path, posts, train, "--out", tmp_path / name).out
        )
    assert (tmp_path / "one/scorer.json").read_text() == (tmp_path / "two/scorer.json").read_text()
    archive.upgrade(tmp_path / "one")
    assert archive.search("Holt has banned fireworks").matches[0].fact_check.id == "Holt-1"
