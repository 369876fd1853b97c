"""The text of a Word file."""

import zipfile
import zlib
from pathlib import Path
from typing import Any

from dejacheck.errors import InputError
from dejacheck.formats import files

SUFFIX = ".docx"
_UNPACKED_LIMIT = 200_000_000  # Bytes. The whole document is held in memory.
# A text box is stored twice, the second time for older programs.
_IS_SHOWN = "not(ancestor::*[local-name() = 'Fallback' or local-name() = 'moveFrom'])"


def read_lines(path: Path) -> list[str]:
    """As it reads with its tracked changes accepted. A table's row is one line."""
    import docx
    from docx.opc.exceptions import OpcError

    files.checked_size(path)
    try:
        with zipfile.ZipFile(path) as package:
            if sum(part.file_size for part in package.infolist()) > _UNPACKED_LIMIT:
                raise files.TooLarge(path, _UNPACKED_LIMIT)
        body = docx.Document(str(path)).element.body
    except InputError:
        raise
    except (OpcError, zipfile.BadZipFile, zlib.error, KeyError, ValueError, SyntaxError) as error:
        raise InputError(
            f"{path} is not a readable Word file: open it, and save it again as .docx or .txt"
        ) from error
    blocks = body.xpath(f".//*[self::w:p or self::w:tr][not(ancestor::w:tr) and {_IS_SHOWN}]")
    texts = (_row(block) if block.tag.endswith("}tr") else _paragraph(block) for block in blocks)
    return [line for text in texts for line in (*text.split("\n"), "") if text.strip()]


def _paragraph(paragraph: Any) -> str:
    """Without the paragraphs of a text box in it, which are read by themselves."""
    depth = len(paragraph.xpath("ancestor-or-self::w:p"))
    runs = f".//w:r[count(ancestor::w:p) = {depth} and not(ancestor::w:del) and {_IS_SHOWN}]"
    return "".join(run.text for run in paragraph.xpath(runs))


def _row(row: Any) -> str:
    """A transcript's table has the time and the speaker before the speech."""
    cells = (
        " ".join(" ".join(map(_paragraph, cell.xpath(".//w:p"))).split())
        for cell in row.xpath("./w:tc | ./w:sdt//w:tc")
    )
    *labels, speech = [cell for cell in cells if cell] or [""]
    if not labels:
        return speech
    times = [f"[{label.strip('[]')}] " for label in labels if _is_time(label)]
    names = [f"{label.rstrip(':')}: " for label in labels if not _is_time(label)]
    return "".join([*times[:1], *names, speech])


def _is_time(text: str) -> bool:
    return ":" in text and not any(map(str.isalpha, text))
