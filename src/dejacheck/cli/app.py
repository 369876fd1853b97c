"""The `dejacheck` command. Each subcommand imports what it needs when it runs."""

import io
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from dejacheck import __version__
from dejacheck.cli import (
    archives,
    engine,
    experiments,
    inbox,
    lookup,
    newsroom,
    records,
    replying,
    research,
    serving,
    sources,
    stories,
    team,
)
from dejacheck.cli.console import note
from dejacheck.errors import DejacheckError

HELP_SECTIONS = {
    "Everyday commands": ("demo", "add", "search", "match", "serve"),
    "At the desk": ("inbox", "report", "scan", "cluster", "users", "tokens"),
    "In other systems": ("verify", "mcp"),
    "Fact-checks": ("find", "edit", "remove", "history", "restore", "export"),
    "Feeds": ("sources", "refresh"),
    "Looking after an archive": ("info", "backup", "check", "embed", "thresholds", "upgrade"),
    "Measuring and training": ("evaluate", "train", "fetch", "experiment", "reproduce"),
}


class _CommandsInSections(TyperGroup):
    """Typer groups commands only in its Rich output, which is slower to start than plain help."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, names in HELP_SECTIONS.items():
            rows = [
                (name.ljust(width), self.commands[name].get_short_help_str(100)) for name in names
            ]
            with formatter.section(title):
                formatter.write_dl(rows)


app = typer.Typer(
    cls=_CommandsInSections,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
inbox.commands.add_typer(stories.commands)
inbox.commands.add_typer(replying.commands)
for group in (
    *(lookup, engine, archives, records, newsroom, serving),
    *(inbox, team, sources, research, experiments),
):
    app.add_typer(group.commands)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find the fact-checks that already cover a post.

    \b
    Example:
      dejacheck add my-archive fact-checks.csv
      dejacheck search my-archive "Hot lemon water kills the flu virus"
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # On Windows a pipe has a legacy code page.
            stream.reconfigure(encoding="utf-8", errors="replace")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        app(prog_name="dejacheck")
    except (DejacheckError, OSError) as error:
        note(f"dejacheck: {error}")
        sys.exit(1)
    except MemoryError:
        note("dejacheck: out of memory: split the input into smaller files")
        sys.exit(1)
