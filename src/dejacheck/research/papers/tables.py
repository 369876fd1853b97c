"""Writing a table as both Markdown and CSV, and the record of the run that made it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dejacheck import __version__
from dejacheck.errors import missing_extra
from dejacheck.formats import files
from dejacheck.formats.sheets import write_sheet
from dejacheck.models.base import EncoderSpec
from dejacheck.search.recipes.system import System


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str = ""

    def markdown(self) -> str:
        def line(cells: Sequence[Any]) -> str:
            shown = (
                f"{c:.4f}" if isinstance(c, float) else "" if c is None else str(c) for c in cells
            )
            return "| " + " | ".join(cell.replace("|", "\\|") for cell in shown) + " |"

        rule = "|" + "---|" * len(self.header)
        lines = [f"## {self.title}", "", line(self.header), rule, *map(line, self.rows), ""]
        return "\n".join([*lines, self.note, ""] if self.note else lines)

    def write(self, folder: Path) -> None:
        with files.whole_text_file(folder / f"{self.name}.md") as stream:
            stream.write(self.markdown())
        write_sheet(folder / f"{self.name}.csv", self.header, self.rows, files.refuse)


def name_of(encoder: EncoderSpec) -> str:
    """The model that runs, whatever a recipe calls its retriever."""
    if encoder.members:
        return f"an ensemble of {', '.join(map(name_of, encoder.members))}"
    return Path(encoder.model).name


def models_of(system: System) -> str:
    names = [name_of(part.encoder) for part in system.recipe.dense.values()]
    return " + ".join(names) or "no encoder"


def write_record(folder: Path, **facts: Any) -> None:
    """What it takes to repeat a run: its recipes with their model revisions, data and seed."""
    with files.whole_text_file(folder / "run.json") as stream:
        json.dump({"dejacheck": __version__, **facts}, stream, indent=1)


def require_plots() -> None:
    if not find_spec("matplotlib"):
        raise missing_extra("train", "drawing the paper's figures")
