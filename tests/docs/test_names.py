"""What the manual names exists: commands, options, scripts, routes, Python names and links."""

import dataclasses
import inspect
import re
from urllib.parse import unquote, urlsplit

import pytest
from starlette.routing import Match

import dejacheck
from dejacheck.server.app import create_app
from dejacheck.server.settings import Settings
from tests.docs.pages import NAMES, ROOT, Page
from tests.docs.reader import COMMAND_LINE, find_command

FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]*")
OTHER_PROGRAMS = {"curl", "docker", "git", "mypy", "pip", "pytest", "ray", "ruff", "ssh"}


def example(text):
    return Page("docs/example.md", text)


# Commands and options


def all_commands(command=COMMAND_LINE, name=""):
    yield name.strip(), command
    for word, child in getattr(command, "commands", {}).items():
        yield from all_commands(child, f"{name} {word}")


def options_of(*commands):
    options = {"--help"}
    for command in commands:
        for parameter in command.params:
            options.update(parameter.opts, parameter.secondary_opts)
    return options


def is_known_command(span, script_options):
    """An option after a command must be that command's. One that stands alone may be of any."""
    words = span.split()
    if not words or words[0] in OTHER_PROGRAMS:
        return True
    if script := script_in(span):
        return script.exists() and set(FLAG.findall(span)) <= options_in(script)
    command, rest = find_command(words[1:] if words[0] == "dejacheck" else words)
    is_group = hasattr(command, "commands")
    names_a_command = words[0] == "dejacheck" or command is not COMMAND_LINE
    if names_a_command and is_group and rest and re.fullmatch(r"[a-z][a-z-]*", rest[0]):
        return False
    commands = [each for _, each in all_commands(command)]
    known = options_of(*commands) | (set() if names_a_command else script_options)
    return set(FLAG.findall(span)) <= known


def script_in(span):
    """The file of ours that `python -m a.b` or `python a/b.py` runs, if that is what it is."""
    found = re.match(r"python3? (?:-m ([a-z_]+(?:\.[a-z_]+)+)|(\S+\.py))(?: |$)", span)
    return found and ROOT / (found[2] or found[1].replace(".", "/") + ".py")


def options_in(script):
    return set(FLAG.findall(script.read_text(encoding="utf-8")))


def unknown_commands(page):
    """An option that stands alone may also be of a script that the page names."""
    named = page.code_spans() + FLAG.findall(page.prose())
    scripts = [script for script in map(script_in, named) if script and script.exists()]
    script_options = set().union(*map(options_in, scripts))
    return [span for span in named if not is_known_command(span, script_options)]


@pytest.mark.parametrize("name", NAMES)
def test_commands_and_options_exist(name):
    assert unknown_commands(Page(name)) == []


@pytest.mark.parametrize(
    "span",
    [
        "dejacheck lookup",
        "dejacheck inbox drop",
        "dejacheck search my-archive --sync",
        "inbox list --strict",
        "--colour",
        "python -m benchmarks.nothing",
        "python examples/rerank.py --colour",
    ],
)
def test_an_unknown_command_or_option_is_found(span):
    assert unknown_commands(example(f"`add --sync` and `{span}`")) == [span]


def test_every_command_is_listed():
    listed = [find_command(span.split())[0] for span in Page("docs/commands.md").code_spans()]
    commands = {name: each for name, each in all_commands() if not hasattr(each, "commands")}
    assert [name for name, command in commands.items() if command not in listed] == []


# Routes


@pytest.fixture
def server(bm25):
    return create_app(bm25, Settings())


def routes_in(page):
    """The method and path of each span such as `POST /search`. With no method, it is GET."""
    found = (re.fullmatch(r"(?:([A-Z]+) )?(/[^\s?]*)\S*", span) for span in page.code_spans())
    return [(route[1] or "GET", route[2]) for route in found if route]


def unknown_routes(page, server):
    def exists(method, path):
        request = {"type": "http", "method": method, "path": path, "headers": []}
        return any(route.matches(request)[0] == Match.FULL for route in server.routes)

    return [
        f"{method} {path}"
        for method, path in routes_in(page)
        if not (path == "/api/v1" or exists(method, path) or exists(method, f"/api/v1{path}"))
    ]


@pytest.mark.parametrize("name", ["docs/server.md", "docs/inbox.md", "docs/team.md"])
def test_routes_exist(name, server):
    assert unknown_routes(Page(name), server) == []


def test_an_unknown_route_is_found(server):
    page = example("`POST /search`, `PUT /search`, `/metrics` and `GET /jobs/ID/colour`")
    assert unknown_routes(page, server) == ["PUT /search", "GET /jobs/ID/colour"]


def test_every_route_is_listed(server):
    routes = {
        (method.upper(), re.sub(r"{(\w+)}", lambda name: name[1].upper(), path))
        for path, methods in server.openapi()["paths"].items()
        for method in methods
    }
    routes = {(method, path.removeprefix("/api/v1")) for method, path in routes}
    assert routes - set(routes_in(Page("docs/server.md"))) == set()


# The Python API


def has_member(owner, name):
    fields = dataclasses.fields(owner) if dataclasses.is_dataclass(owner) else ()
    return hasattr(owner, name) or name in {field.name for field in fields}


def fits_signature(function, shown):
    """Optional parameters may be left out. Those that are shown have their kind and default."""
    namespace = {}
    exec(f"def shown({shown}): ...", namespace)
    documented = list(inspect.signature(namespace["shown"]).parameters.values())
    real = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]

    def described(parameters):
        return {(p.name, p.kind, repr(p.default)) for p in parameters}

    def in_order(parameters):
        return [p.name for p in parameters if p.kind <= p.VAR_POSITIONAL]

    required = [p for p in real if p.default is p.empty]
    return (
        described(required) <= described(documented) <= described(real)
        and in_order(documented) == in_order(real)[: len(in_order(documented))]
    )


def is_known_name(span):
    """For `Class`, `Class.member`, `archive.method(parameters)` and `function(parameters)`."""
    found = re.fullmatch(r"(\w+)(?:\.(\w+))?(?:\((.*)\))?", span)
    if not found:
        return True
    name, member, parameters = found.groups()
    name = "Archive" if name == "archive" and member else name
    is_class = re.fullmatch(r"([A-Z][a-z]+)+", name)
    if name in {"None", "True", "False", "Path", "len"} or not (is_class or parameters is not None):
        return True
    if name not in dejacheck.__all__:
        return False
    thing = getattr(dejacheck, name)
    if member and not has_member(thing, member):
        return False
    if parameters is None:
        return True
    return fits_signature(getattr(thing, member) if member else thing, parameters)


def unknown_python_names(page):
    """A table's row that starts with the name of a class has its fields in the second cell."""
    unknown = [span for span in page.code_spans() if not is_known_name(span)]
    for first, second, *_ in page.table_rows():
        owner = getattr(dejacheck, first[0], None) if first else None
        if dataclasses.is_dataclass(owner):
            unknown += [f"{first[0]}.{field}" for field in second if not has_member(owner, field)]
    return unknown


def test_python_names_exist_with_their_parameters():
    assert unknown_python_names(Page("docs/api.md")) == []


@pytest.mark.parametrize(
    "span",
    [
        "Library",
        "Info.colour",
        "look_up(post)",
        "archive.find(post)",
        "archive.search(text)",
        "archive.search(post, k=5)",
        "archive.search(post, k=10, filters=None)",
        "archive.search(k=10)",
        "write_run(run, path)",
    ],
)
def test_an_unknown_python_name_is_found(span):
    assert unknown_python_names(example(f"`archive.search(post, k=10)`, `{span}`")) == [span]


def test_an_unknown_field_is_found():
    page = example("| Class | Fields |\n|---|---|\n| `Result` | `status`, `colour` |")
    assert unknown_python_names(page) == ["Result.colour"]


def test_every_public_name_is_listed():
    listed = {re.match(r"\w*", span)[0] for span in Page("docs/api.md").code_spans()}
    assert set(dejacheck.__all__) - listed == set()


# Links


def broken_links(page):
    def resolves(link):
        parts = urlsplit(link)
        target = page.path.parent / unquote(parts.path)
        if parts.scheme:
            return True
        if not (target.exists() and parts.fragment):
            return target.exists()
        return unquote(parts.fragment) in (Page(target) if parts.path else page).anchors()

    return [link for link in page.links() if not resolves(link)]


@pytest.mark.parametrize("name", [*NAMES, "CHANGELOG.md"])
def test_links_resolve(name):
    assert broken_links(Page(name)) == []


def test_a_broken_link_is_found():
    wrong = ["nowhere.md", "guide.md#nowhere", "#nowhere"]
    links = " ".join(f"[a]({link})" for link in ["guide.md#install", "#what--k-does", *wrong])
    page = example(f"# What `-k` does\n\n{links} ![a](nowhere.png)")
    assert broken_links(page) == [*wrong, "nowhere.png"]


def test_the_readme_links_to_every_page():
    linked = {urlsplit(link).path for link in Page("README.md").links()}
    assert set(NAMES) - linked == {"README.md"}
