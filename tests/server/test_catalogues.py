"""The page's catalogues agree with each other, with its code, and with the server's sentences."""

import ast
import json
import re
import subprocess
from functools import cache
from pathlib import Path

import pytest

import dejacheck

SOURCE = Path(dejacheck.__file__).parent
STATIC = SOURCE / "server" / "static"
CODES = ["en", "es", "pt", "fr", "hi", "id", "ar"]
PLURAL_FORMS = {"zero", "one", "two", "few", "many", "other"}
PLACEHOLDER = re.compile(r"\{\w+\}")
CARRIERS = {
    "InputError", "ConflictError", "NoSuchStory", "HTTPException", "refusal", "Problem", "Message",
    "ValueError",
}  # fmt: skip
REACH_THE_PAGE = [
    "desk/*.py", "desk/inbox/*.py", "desk/team/*.py", "formats/*.py", "ingest/feeds/*.py",
    "media/*.py", "search/*.py", "server/*.py",
]  # fmt: skip
FOR_PROGRAMS = ["formats/frames.py", "formats/given.py", "formats/pairs.py", "desk/inbox/public.py",
    "search/verifying.py"]  # fmt: skip
# Parts of the sentences there that only a command or a program can bring about.
NOT_FOR_THE_PAGE = [
    "qid", "post id", "NAME", "--port", "is not one of", "7 is not valid JSON (7)", "to read back",
    "WhatsApp", "fit the body", "this server's", "server gave", "SiteFilter", "other sites",
    "a post has one file", "others can reach", "tokens must", "was forwarded", "cannot be marked",
    "another fact-check has", "tell a format", "cannot write", "there is no file", "give either",
    "at least two stories", "the bot has no text", "with the 7 first", "under ten results",
    "it must give", "no fact-check has the column",
]  # fmt: skip
# The patterns whose words the server puts together from parts.
PUT_TOGETHER = re.compile(
    r"The \w+ differs|(set|removed) its |assigned it to nobody|its dates were read|"
    r"this row was taken for the header|no header was found, so every row is a post,"
)


@cache
def catalogue(code, name):
    return json.loads((STATIC / "locales" / code / f"{name}.json").read_text(encoding="utf-8"))


def scripts():
    own = (path for path in STATIC.rglob("*.js") if path.parent.name != "vendor")
    return {path: path.read_text(encoding="utf-8") for path in own}


def forms_of(wording):
    return wording if isinstance(wording, dict) else {"other": wording}


def test_the_english_catalogue_has_the_pages_texts_and_no_others():
    used = re.findall(r'\bt\(\s*"([^"]*)"', "".join(scripts().values()))
    assert set(used) == set(catalogue("en", "page"))


def test_no_markup_has_words_of_its_own():
    words = re.compile(r"(?<![=-])>\s*([A-Z][a-z]+[ a-z]*)[.…]?\s*<|(?:label|placeholder|alt)=\"\w")
    assert words.search("<h2>No tips yet</h2>") and words.search('<input aria-label="Post" />')
    assert not [path.name for path, code in scripts().items() if words.search(code)]


def test_no_line_is_long_since_the_formatter_leaves_templates_alone():
    for path, code in scripts().items():
        for line in code.splitlines():
            is_one_text = re.fullmatch(r' *"[^"]*",', line)
            assert len(line) <= (120 if is_one_text else 100), f"{path}: {line}"


@pytest.mark.parametrize("name", ["page", "server"])
@pytest.mark.parametrize("code", CODES)
def test_a_language_has_every_text_with_its_values(code, name):
    english, own = catalogue("en", name), catalogue(code, name)
    assert own.keys() == english.keys()
    for key, wording in own.items():
        wanted = set(PLACEHOLDER.findall(forms_of(english[key])["other"]))
        assert wanted <= set(PLACEHOLDER.findall(key)), key
        assert "other" in forms_of(wording) and forms_of(wording).keys() <= PLURAL_FORMS, key
        for form, text in forms_of(wording).items():
            may_lack = set() if form == "other" else {"{count}"}
            assert text.strip() and set(PLACEHOLDER.findall(text)) - may_lack == wanted - may_lack
    untranslated = [
        key
        for key in own
        if own[key] == english[key] and len(forms_of(own[key])["other"].split()) > 5
    ]
    assert code == "en" or not untranslated


def text_of(node):
    """With 7 for each value."""
    if isinstance(node, ast.JoinedStr):
        return "".join(
            part.value if isinstance(part, ast.Constant) else "7" for part in node.values
        )
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


@cache
def nodes_of(path):
    return list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def test_every_pattern_is_still_in_the_servers_words():
    texts = "\n".join(text_of(node) for path in SOURCE.rglob("*.py") for node in nodes_of(path))

    def is_there(key):
        return all(piece.strip(" ,:;.()") in texts for piece in PLACEHOLDER.split(key))

    assert not [k for k in catalogue("en", "server") if not (is_there(k) or PUT_TOGETHER.match(k))]


def in_the_pages_words(code, sentences):
    script = f"""
        import {{ readFileSync }} from "node:fs";
        import {{ language }} from "{(STATIC / "lib" / "language.js").as_uri()}";
        import {{ clause }} from "{(STATIC / "lib" / "sentences.js").as_uri()}";
        const [server, sentences] = JSON.parse(readFileSync(0, "utf-8"));
        language.server = server;
        console.log(JSON.stringify(sentences.map((text) => clause(text))));
    """
    given = json.dumps([catalogue(code, "server"), sentences])
    command = ["node", "--input-type=module", "--eval", script]
    return json.loads(subprocess.check_output(command, input=given, encoding="utf-8"))


def raised_in(path):
    for node in nodes_of(path):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in CARRIERS:
            yield from (text for text in map(text_of, node.args) if len(text.split()) > 3)


def test_what_the_page_can_be_told_has_a_pattern():
    paths = {path for part in REACH_THE_PAGE for path in SOURCE.glob(part)}
    paths -= {SOURCE / name for name in FOR_PROGRAMS}
    sentences = sorted({text for path in paths for text in raised_in(path)})
    pairs = zip(sentences, in_the_pages_words("hi", sentences), strict=True)
    english = [text for text, shown in pairs if re.search("[a-z]+ [a-z]+ [a-z]+", shown)]
    assert len(sentences) > 100
    assert [text for text in english if not any(part in text for part in NOT_FOR_THE_PAGE)] == []


@pytest.mark.parametrize(
    ("sentence", "shown"),
    [
        (
            "a.zip/b.csv, line 1,204: its quotes do not pair up (',' expected after '\"')",
            "a.zip/b.csv, line 1,204: its quotation marks do not pair up",
        ),
        (
            "cannot decode a.csv ('utf-8' codec can't decode byte 0xff: bad): choose its encoding",
            "a.csv is not in this encoding: choose its encoding",
        ),
        (
            "a.xlsx, sheet May, row 3: this is the header, so 1 row(s) above it were not read",
            "a.xlsx, sheet May, row 3: this is the header, so 1 row above it was not read",
        ),
        ("Its fact-check 9f3c01ab was withdrawn.", "Its fact-check was withdrawn."),
        ("undid this: split 2 tips off, as story 14", "undid this: split 2 tips off"),
        ('set its note to "story 3: it has no link"', 'set its note to "story 3: it has no link"'),
        ("Something that no pattern fits", "Something that no pattern fits"),
    ],
)
def test_a_sentence_loses_its_ids_and_its_parsers_remarks(sentence, shown):
    assert in_the_pages_words("en", [sentence]) == [shown]


def test_each_part_of_a_place_is_translated():
    (shown,) = in_the_pages_words("pt", ["a.xlsx, sheet Maio, row 7: it has no text"])
    assert "Maio" in shown and not re.search("sheet|row|text\\b", shown)
