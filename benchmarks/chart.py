"""The README's chart of quality against speed, which `benchmarks.speed` draws."""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks import archives, datasets, inside
from benchmarks.languages import encoder_alone
from benchmarks.quality import map_at_5

PATH = Path(__file__).parents[1] / "docs" / "quality-speed.png"
CAVEAT = "dejacheck's scorer was fitted on 2A's train split. The peers were not."


def qualities() -> dict[str, float]:
    from benchmarks.stack import FUSED, VERIFIED, Stack

    split, archive = (
        datasets.split("2a", "test"),
        archives.whole("2a", encoder_alone(tuned=False)),
    )
    ids, vectors = inside.vectors(archive)
    stack = Stack(list(map(archive.get, ids)), vectors)
    runs = {
        name: {
            post.id: [ids[at] for at in found]
            for post, found in zip(split.posts, way([p.text for p in split.posts]), strict=True)
        }
        for name, way in stack.ways.items()
        if name != VERIFIED
    }
    runs[VERIFIED] = runs[FUSED]
    for system in ("fast", "default"):
        runs[f"dejacheck {system}"] = archives.run_of(archives.whole("2a", system), split.posts)
    return {name: map_at_5(run, split.qrels) for name, run in runs.items()}


def draw(milliseconds: dict[str, float]) -> None:
    quality = qualities()
    print(archives.markdown(["System", "MAP@5, 2A test"], quality.items()))
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, value in quality.items():
        colour, point = "#0b5cad" if "dejacheck" in name else "#666", (milliseconds[name], value)
        axes.scatter(*point, color=colour, s=55, zorder=2)
        label = name.replace(" + ", "\n+ ", 1).replace(" + Cross", "\n+ Cross")
        side = -1 if "FAISS" in name and "Cross" not in name else 1
        axes.annotate(
            label, point, (8 * side, 0), textcoords="offset points", color=colour, va="center",
            ha="left" if side > 0 else "right",
        )  # fmt: skip
    axes.set_xscale("log")
    axes.set_xlim(0.6 * min(milliseconds.values()), 40 * max(milliseconds.values()))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(y=0.12)
    axes.set_xlabel("Milliseconds for one post among 272,447 fact-checks (less is better)")
    axes.set_ylabel("MAP@5, CheckThat! 2022 2A")
    axes.set_title(CAVEAT, loc="left", fontsize=9, color="#444")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.savefig(PATH, dpi=120)
