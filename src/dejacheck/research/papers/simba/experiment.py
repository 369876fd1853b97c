"""The SimBa paper's kinds of table, for any labelled set."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from dejacheck.archive.archive import Archive
from dejacheck.errors import InputError
from dejacheck.formats.files import whole_file
from dejacheck.records import Progress
from dejacheck.research.papers.simba.classifier import (
    CLASSIFIERS,
    check_available,
    fit_classifier,
)
from dejacheck.research.papers.simba.scores import classifier_scores, unsupervised_scores
from dejacheck.research.papers.tables import Table, models_of, name_of, require_plots, write_record
from dejacheck.research.training.examples import Example, collect, encode_posts
from dejacheck.research.training.labels import Labelled
from dejacheck.search.recipes.recipe import Preparation, Recipe

SHARES = (0.02, 0.05, 0.08, 0.1, 0.14, 0.2, 0.5, 1.0)  # Positives for each negative.
_GROUP_OF_TERMS = {
    "letters": "string",
    "tokens": "string",
    "synsets": "referential",
    "entities": "referential",
}
_FEATURE_SETS = (
    ("semantic",),
    ("semantic", "lexical"),
    ("semantic", "lexical", "referential"),
    ("semantic", "string", "lexical"),
    ("semantic", "string", "lexical", "referential"),
    ("semantic", "string", "lexical", "referential", "length"),
)


def feature_groups(recipe: Recipe) -> dict[str, str]:
    groups = dict.fromkeys(recipe.dense, "semantic") | {"LevDist": "string", "SeqMat": "string"}
    groups |= {
        name: _GROUP_OF_TERMS.get(part.terms, "lexical") for name, part in recipe.lexical.items()
    }
    return groups | {"TokenCount": "length"}


def cached_examples(
    archive: Archive,
    labelled: Sequence[Labelled],
    preparation: Preparation,
    folder: Path,
    progress: Progress,
) -> list[Example]:
    """Every feature of the blocked candidates, computed once for the same inputs."""
    revision, recipe = archive.changes.revision(), archive.system.recipe
    posts = [
        (i.post.text, i.post.speaker, i.post.before, i.post.after, sorted(i.answers))
        for i in labelled
    ]
    key = hashlib.sha256(repr((revision, preparation, posts)).encode()).hexdigest()[:20]
    path = folder / f"{key}.safetensors"
    if not path.is_file():
        encoded = encode_posts(archive, [item.post for item in labelled], progress, preparation)
        pairs = list(zip(encoded, (item.answers for item in labelled), strict=True))
        found = collect(archive, pairs, feature_groups(recipe), progress)
        arrays = {
            f"column/{name}": np.concatenate([e.values[name] for e in found])
            for name in found[0].values
        }
        arrays["positions"] = np.concatenate([example.positions for example in found])
        arrays["relevant"] = np.concatenate([example.relevant for example in found])
        arrays["ends"] = np.cumsum([len(example.positions) for example in found])
        folder.mkdir(parents=True, exist_ok=True)
        with whole_file(path) as draft:
            save_file(arrays, draft)
    stored = load_file(path)
    columns = {name.removeprefix("column/"): array for name, array in stored.items() if "/" in name}
    spans = map(slice, [0, *stored["ends"]], stored["ends"])
    return [
        Example(
            {n: a[span] for n, a in columns.items()},
            stored["positions"][span],
            stored["relevant"][span],
            len(i.answers),
        )
        for span, i in zip(spans, labelled, strict=True)
    ]


@dataclass(frozen=True)
class Study:
    """MAP@5 on the test examples, for either way of combining some features."""

    recipe: Recipe
    train: list[Example]
    test: list[Example]
    seed: int

    def unsupervised(self, columns: Sequence[str]) -> float | None:
        kinds = {name: part.kind for name, part in self.recipe.retrievers.items()}
        if "TokenCount" in columns:  # Not a similarity, so the paper gives it only to classifiers.
            return None
        scores = (unsupervised_scores({c: e.values[c] for c in columns}, kinds) for e in self.test)
        return float(
            np.mean([e.average_precision(s) for e, s in zip(self.test, scores, strict=True)])
        )

    def supervised(
        self, columns: Sequence[str], kind: str | None = None, share: float | None = None
    ) -> float:
        scorer = self.recipe.scorer
        model = fit_classifier(
            self.train,
            columns,
            kind=kind or scorer.classifier,
            positives=share or scorer.positives,
            seed=self.seed,
        )
        values = []
        for example in self.test:
            mean_cosine = example.matrix(self.recipe.dense).mean(axis=1)
            scores = classifier_scores(model, example.matrix(columns), mean_cosine)
            values.append(example.average_precision(scores))
        return float(np.mean(values))

    def both(self, columns: Sequence[str]) -> list[float | None]:
        return [self.unsupervised(columns), self.supervised(columns)]


def analyse(
    archive: Archive,
    train: Sequence[Labelled],
    test: Sequence[Labelled],
    out: Path,
    seed: int,
    progress: Progress,
) -> list[Table]:
    """Make the paper's tables from labelled posts, and write them to `out`."""
    system = archive.system
    recipe = system.recipe
    if (
        recipe.candidates == "all"
        or recipe.prepare.style not in {"none", "simba"}
        or not recipe.dense
    ):
        raise InputError(
            "this needs an archive with blocked SimBa features: `add --system simba-2b-best`"
        )
    if not train or not test:
        raise InputError("both the training and the test posts need at least one known fact-check")
    check_available()
    require_plots()

    def study(preparation: Preparation) -> Study:
        # Only test posts have transcripts, so context is measured and not trained on.
        plain = preparation.model_copy(update={"context": False})
        parts = ((train, plain), (test, preparation))
        fit, judged = (
            cached_examples(archive, posts, how, out / "features", progress) for posts, how in parts
        )
        return Study(recipe, fit, judged, seed)

    main, groups = study(recipe.prepare), feature_groups(recipe)
    sets = {" + ".join(names): [c for c in groups if groups[c] in names] for names in _FEATURE_SETS}
    ways = {"none": Preparation(style="none"), "tweet cleaning": Preparation(style="simba")}
    if any(item.post.speaker for item in test):
        ways["debate context"] = Preparation(style="none", context=True)
    pair, everything = ["Unsupervised", "Supervised"], list(groups)
    labels = {c: name_of(recipe.dense[c].encoder) if c in recipe.dense else c for c in groups}
    tables = [
        Table(
            "single-features",
            "Single features, MAP@5",
            ["Feature", *pair],
            [[labels[c], *main.both([c])] for c in groups],
        ),
        Table(
            "feature-sets",
            "Feature sets, MAP@5",
            ["Features", *pair],
            [[n, *main.both(c)] for n, c in sets.items()],
        ),
        Table(
            "classifiers",
            "Classifiers on all features, MAP@5",
            ["Classifier", "MAP@5"],
            [[kind, main.supervised(everything, kind)] for kind in CLASSIFIERS],
        ),
        Table(
            "undersampling",
            "Undersampling, MAP@5",
            ["Positives for each negative", *CLASSIFIERS],
            [
                [str(s), *(main.supervised(everything, kind, s) for kind in CLASSIFIERS)]
                for s in SHARES
            ],
        ),
        Table(
            "preparation",
            "Preparation, on semantic + lexical features, MAP@5",
            ["Preparation", *pair],
            [[name, *study(how).both(sets["semantic + lexical"])] for name, how in ways.items()],
        ),
        _correlations(main.test, labels, out),
    ]
    note = " ".join([f"The semantic features are from {models_of(system)}.", *system.notes])
    tables = [replace(table, note=note) for table in tables]
    for table in tables:
        table.write(out)
    data = {"train": len(train), "test": len(test)}
    write_record(out, system=recipe.to_dict(), notes=system.notes, posts=data, seed=seed)
    return tables


def _correlations(examples: list[Example], labels: dict[str, str], out: Path) -> Table:
    from matplotlib.figure import Figure
    from scipy.stats import rankdata

    columns = list(labels.values())
    ranks = rankdata(np.concatenate([example.matrix(labels) for example in examples]), axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):  # A constant feature has no correlation.
        matrix = np.corrcoef(ranks, rowvar=False)
    figure = Figure(figsize=(9, 8), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1), label="Spearman's rho")
    axes.set_xticks(range(len(columns)), columns, rotation=90)
    axes.set_yticks(range(len(columns)), columns)
    with whole_file(out / "correlations.png") as draft:
        figure.savefig(draft)
    rows = [
        [name, *(None if np.isnan(v) else v for v in row)]
        for name, row in zip(columns, matrix.tolist(), strict=True)
    ]
    return Table("correlations", "Spearman correlations", ["Feature", *columns], rows)
