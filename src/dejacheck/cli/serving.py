"""The command that runs the server, and its settings file."""

import difflib
import io
import os
from pathlib import Path
from typing import Annotated

import typer

from dejacheck.cli import console
from dejacheck.cli import options as opt
from dejacheck.errors import InputError

commands = typer.Typer()
_PREFIX = "DEJACHECK_"
SETTINGS = """
LISTEN_HOST LISTEN_PORT ALLOW_HOSTS TOKEN READ_TOKEN NEWSROOM RATE_LIMIT REFRESH_MINUTES
TELEGRAM_TOKEN TELEGRAM_API WHATSAPP_TOKEN WHATSAPP_APP_SECRET WHATSAPP_VERIFY_TOKEN
WHATSAPP_PHONE_ID WHATSAPP_API WHATSAPP_TEMPLATE WHATSAPP_TEMPLATE_LANGUAGES WEBHOOK_URL
WEBHOOK_SECRET CACHE DATA THREADS WEIGHT_BITS OCR_LANGUAGES WHISPER PLUGINS
LLM_URL LLM_MODEL LLM_KEY LLM_OPTIONS
"""
"""The environment variables, without their prefix. Kubernetes sets DEJACHECK_PORT by itself."""


def _load_settings(path: Path | None) -> None:
    """Into the environment, where a variable that is set already wins."""
    if path is None:
        return
    from dotenv.parser import parse_stream

    from dejacheck.formats.files import read_text

    known = [f"{_PREFIX}{name}" for name in SETTINGS.split()]
    values = {}
    for binding in parse_stream(io.StringIO(read_text(path))):
        written, name = binding.original.string, binding.key
        blank_lines = written[: len(written) - len(written.lstrip())].count("\n")
        place = f"{path}, line {binding.original.line + blank_lines}"
        if binding.error or (name and binding.value is None):
            raise InputError(f"{place}: write each setting as NAME=value")
        if name and name.upper().startswith(_PREFIX[:4]) and name not in known:
            nearest = difflib.get_close_matches(name.upper(), known, 1, 0)[0]
            raise InputError(f"{place}: there is no setting {name}. The nearest is {nearest}")
        if name and binding.value:
            values[name] = binding.value
    os.environ.update(values | {name: os.environ[name] for name in values if os.environ.get(name)})


@commands.command()
def serve(
    archive: opt.ArchivePath,
    settings_file: Annotated[
        Path | None,
        typer.Option(
            "--settings",
            metavar="FILE",
            callback=_load_settings,
            is_eager=True,
            help="Environment variables, as lines of NAME=value.",
        ),
    ] = None,
    port: Annotated[
        int,
        typer.Option(
            min=0, max=65535, envvar="DEJACHECK_LISTEN_PORT", help="0 takes any free port."
        ),
    ] = 8000,
    host: Annotated[
        str,
        typer.Option(
            envvar="DEJACHECK_LISTEN_HOST", help="Any but loopback needs an account or a token."
        ),
    ] = "127.0.0.1",
    token: Annotated[
        str, typer.Option(envvar="DEJACHECK_TOKEN", help="A token that can write.")
    ] = "",
    read_token: Annotated[
        str, typer.Option(envvar="DEJACHECK_READ_TOKEN", help="One that cannot.")
    ] = "",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", envvar="DEJACHECK_ALLOW_HOSTS", help="A name that clients use."
        ),
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Refuse every change.")] = False,
    newsroom: Annotated[
        str,
        typer.Option(
            envvar="DEJACHECK_NEWSROOM", help="Your publisher name or site; yours lead a group."
        ),
    ] = "",
    rate_limit: Annotated[
        int,
        typer.Option(
            min=1, envvar="DEJACHECK_RATE_LIMIT", help="Requests a minute for each client."
        ),
    ] = 6_000,
    system: opt.System = None,
    refresh_minutes: Annotated[
        int,
        typer.Option(
            min=0,
            envvar="DEJACHECK_REFRESH_MINUTES",
            help="How often sources are read; 0 is only when asked.",
        ),
    ] = 60,
    allow_private_sources: opt.AllowPrivate = False,
    whisper: opt.Whisper = None,
) -> None:
    """Serve the web page, the HTTP API and the bots. A new folder becomes an empty archive.

    \b
    Example:
      dejacheck serve my-archive --port 8000 --newsroom example.org
    """
    from dejacheck.search.recipes.choosing import load_system
    from dejacheck.server import running
    from dejacheck.server.settings import Settings

    settings = Settings(
        host=host,
        token=token,
        read_token=read_token,
        allowed_hosts=tuple(" ".join(allow_host or ()).replace(",", " ").split()),
        read_only=read_only,
        newsroom=newsroom,
        rate_limit=rate_limit,
        refresh_minutes=refresh_minutes,
        allow_private_sources=allow_private_sources,
    )
    if opt.is_new(archive) and not read_only:
        settings.check_it_is_guarded(has_team=False)
        opt.make_empty(archive, system or "default")
    opened = opt.opened(archive)
    if system and not load_system(system).has_name_of(opened.system):
        raise InputError(f"{archive} has another system: change it with `dejacheck upgrade`")
    running.serve(opened, settings, port, lambda url: console.note(f"Serving at {url}"))
