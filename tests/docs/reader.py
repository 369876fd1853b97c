"""Following a page as a reader would: block after block, in one folder."""

import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import ExitStack, chdir
from pathlib import Path
from unittest.mock import patch

import pytest
import typer

from dejacheck import Archive
from dejacheck.cli.app import app
from dejacheck.search.recipes.choosing import load_system

COMMAND_LINE = typer.main.get_command(app)
SHELLS = {"sh", "console"}
NOT_CODE = {"text", "json", "csv", "mermaid", "nginx"}  # tests/server/page runs the nginx block.
PERCENT_TOLERANCE = 5
"""How many points a printed probability may be off, since processors round the weights apart."""
_COMMAND_SECONDS = 300
_LOOPBACK = re.compile(r"\b(?:127\.0\.0\.1|localhost):(\d+)")
# A developer's own bots and tokens must not reach a server that a page starts.
_OWN_SERVICE = re.compile(r"DEJACHECK_(TELEGRAM|WHATSAPP|WEBHOOK|TOKEN|READ_TOKEN)")
# A block with one of these fails without being run, unless it is marked.
_MUST_NOT_RUN = re.compile(
    r"""https?://(?!(127\.0\.0\.1|localhost):\d)\S+
    | \b(?!127\.0\.0\.1\b)\d+\.\d+\.\d+\.\d+
    | \b(pip|apt|apt-get|sudo|ray|pytest|dev\.py|git\ clone|dejacheck\ fetch)\b
    | \.ci/run | -m\ (benchmarks|make_weights)""",
    re.VERBOSE,
)


def commands_of(block):
    """Each command of a shell block, with the output that a `console` block shows under it."""
    text = block.text.replace("\\\n", " ")
    if block.language == "sh":
        return [(line, None) for line in text.splitlines() if shlex.split(line, comments=True)]
    before, *commands = re.split(r"^\$ ", text, flags=re.MULTILINE)
    assert not before, f"{block.place}: a console block starts with `$ `"
    return [tuple(command.split("\n", 1)) for command in commands]


def dejacheck_arguments(line):
    """The words after `dejacheck`, up to a pipe or the like. None for another program's line."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    arguments = None
    for word in lexer:
        if arguments is None:
            arguments = [] if Path(word).name == "dejacheck" else None
        elif word in {"|", "||", "&", "&&", ";", "<", ">", ">>"}:
            break
        else:
            arguments.append(word)
    return arguments


def find_command(words):
    """The command that the first words name, and the words that are left."""
    command = COMMAND_LINE
    while words and words[0] in getattr(command, "commands", ()):
        command, words = command.commands[words[0]], words[1:]
    return command, list(words)


def parse(arguments):
    """The parameters as the real command line reads them. Nothing is run."""
    command, rest = find_command(arguments)
    if rest == ["--help"]:
        return {}
    assert not hasattr(command, "commands"), f"no such command: dejacheck {shlex.join(arguments)}"
    with patch.dict(os.environ):  # Some options set a variable when they are read.
        try:
            return command.make_context("dejacheck", rest).params
        except Exception as error:
            raise AssertionError(f"dejacheck {shlex.join(arguments)}: {error}") from None


def check_without_running(block):
    if block.language in SHELLS:
        for line, _ in commands_of(block):
            if arguments := dejacheck_arguments(line):
                parse(arguments)
    elif block.language == "python":
        compile(block.text, block.place, "exec")


def assert_same_output(printed, shown):
    def without_percentages(text):
        return re.sub(r"\d+%", "N%", text.strip())

    def percentages(text):
        return [int(number) for number in re.findall(r"(\d+)%", text)]

    problem = f"the page shows\n{shown}\nbut the command prints\n{printed}"
    assert without_percentages(printed) == without_percentages(shown), problem
    assert percentages(printed) == pytest.approx(percentages(shown), abs=PERCENT_TOLERANCE), problem


class AnyPlugin:
    """Stands for the reader's own plugin of any kind."""

    def encode(self, texts, role):
        return [[len(text), 40] for text in texts]

    def verify(self, post, fact_check):
        return "related", 0.1

    def retrieve(self, post, k):
        return {"fc-12": 1.0}

    def rerank(self, post, fact_checks):
        return [len(each.claim) for each in fact_checks]


class Reader:
    """Variables, Python names and servers last from one block to the next, until `close`."""

    def __init__(self, folder, fact_checks=()):
        self._folder, self._fact_checks = folder, fact_checks
        self._names = {"__name__": "__main__"}
        self._ports = {}
        self._servers = ExitStack()
        programs = Path(sys.executable).parent
        self._environment = {k: v for k, v in os.environ.items() if not _OWN_SERVICE.match(k)}
        self._environment["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"

    def close(self):
        self._servers.close()

    def follow(self, block):
        if block.language in NOT_CODE:
            return
        assert block.language in {*SHELLS, "python", "toml"}, (
            f"{block.place}: label the block as sh, console, python or toml, or else as text"
        )
        if block.language == "toml":
            self._use_recipe(block)
        elif block.skip_reason:
            check_without_running(block)
        elif block.language == "python":
            self._refuse_if_unsafe(block, block.text)
            with chdir(self._folder):
                exec(compile(self._localised(block.text), block.place, "exec"), self._names)
        else:
            commands = commands_of(block)
            self._refuse_if_unsafe(block, "\n".join(line for line, _ in commands))
            for line, shown in commands:
                printed = self._run(self._localised(line), block.place)
                if shown is not None:
                    assert_same_output(printed, shown)

    def _refuse_if_unsafe(self, block, code):
        found = _MUST_NOT_RUN.search(code)
        assert not found, (
            f"{block.place}: `{found[0]}` cannot run in a test, so put "
            "<!-- not run: REASON --> above the block"
        )

    def _localised(self, code):
        """With our own folder and server in the place of the page's, and no endless `tail -f`."""

        def our_server(found):
            assert found[1] in self._ports, f"the page has started no server at {found[0]}"
            return f"127.0.0.1:{self._ports[found[1]]}"

        code = code.replace("/srv/", f"{self._folder}/srv/").replace("tail -f ", "cat ")
        return _LOOPBACK.sub(our_server, code)

    def _use_recipe(self, block):
        """It is saved under the name in its first line, such as `# mine.toml`, if it has one."""
        named = re.match(r"# (\S+\.toml)\n", block.text)
        path = self._folder / (named[1] if named else "recipe.toml")
        path.write_text(block.text, encoding="utf-8")
        load_system(path)
        if not block.skip_reason:
            self._refuse_if_unsafe(block, block.text)
            plugins = {name: AnyPlugin() for name in re.findall(r'plugin = "(.+?)"', block.text)}
            folder = self._folder / block.place.replace(":", "-")
            archive = Archive.create(folder, system=path, plugins=plugins)
            archive.add(self._fact_checks)
            assert archive.search("Hot lemon water kills the flu virus").matches

    def _run(self, line, place):
        """Gives the standard output."""
        arguments = dejacheck_arguments(line) or []
        if arguments[:1] == ["serve"]:
            return self._serve(arguments, place)
        is_export = line.startswith("export ")
        script = f"{line}\nenv -0" if is_export else line
        process = self._start(["bash", "-e", "-o", "pipefail", "-c", script])
        try:
            printed, errors = process.communicate(timeout=_COMMAND_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
        assert process.returncode == 0, f"{place}: `{line}` failed:\n{errors}"
        if is_export:
            self._environment = dict(pair.split("=", 1) for pair in printed.split("\0") if pair)
            return ""
        return printed

    def _serve(self, arguments, place):
        """The server stays up, on loopback and a free port, as if in a second terminal."""
        port = parse(arguments)["port"]
        server = self._start(["dejacheck", *arguments, "--host", "127.0.0.1", "--port", "0"])
        self._servers.enter_context(server)
        self._servers.callback(server.terminate)
        said = ""
        for line in server.stderr:
            if line.startswith("Serving at"):
                self._ports[str(port)] = line.strip().rpartition(":")[2]
                return ""
            said += line
        raise AssertionError(f"{place}: the server did not start:\n{said}")

    def _start(self, command):
        # curl reads this file from CURL_HOME, and then fails if the server answers with an error.
        (self._folder / ".curlrc").write_text('fail\nnoproxy = "*"\n')
        return subprocess.Popen(
            command,
            cwd=self._folder,
            env=self._environment | {"CURL_HOME": str(self._folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        )
