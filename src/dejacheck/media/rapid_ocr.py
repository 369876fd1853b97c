"""Finding a picture's lines with RapidOCR, and reading those in Latin, Chinese or Japanese."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
from PIL import Image

from dejacheck.media.lines import Line, continues
from dejacheck.workers import core_count

_MIN_CONFIDENCE = 0.85  # The lowest confidence at which a line counts as read.
_BEYOND_DOUBT = 0.97  # With this confidence in the longest lines, the text is the right way up.
_SAMPLE = 2  # The lines that are tried both ways up.
_DETECTION_SIDE = 640  # Pixels on the longest side when detecting lines.
# The detector's confidence in a line. A faint one counts only as a lone word beside a clear one.
_CLEAR = 0.5
_FAINT = 0.3
_TALL = 1.5  # RapidOCR turns a line to the left if it is this many times as high as it is wide.
_LEAST_DENSITY = 0.8  # See `Line.density`.
_LOCK = threading.Lock()


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    settings = {
        "Global.log_level": "critical",
        "Global.use_cls": False,
        "Global.use_rec": False,
        "Det.box_thresh": _FAINT,
        "Det.limit_type": "max",
        "Det.limit_side_len": _DETECTION_SIDE,
        "Rec.rec_batch_num": 1,
        "EngineConfig.onnxruntime.intra_op_num_threads": core_count(),
    }
    return RapidOCR(params=settings)


def lines_in(picture: Image.Image) -> list[Line]:
    """Every line, longest first, and turned upright if it could be read."""
    lines = sorted(_detected(picture), key=lambda line: -line.width)
    readings = readings_of(lines[:_SAMPLE])
    if lines and (upright := min(score for _, score in readings)) < _BEYOND_DOUBT:
        turned = [line.upside_down() for line in lines]
        others = readings_of(turned[:_SAMPLE])
        if min(score for _, score in others) > max(upright, _MIN_CONFIDENCE):
            lines, readings = turned, others
    readings += readings_of(lines[_SAMPLE:])
    return [
        replace(line, text=text if score >= _MIN_CONFIDENCE else "")
        for line, (text, score) in zip(lines, readings, strict=True)
    ]


def _detected(picture: Image.Image) -> list[Line]:
    """If most of the text runs up or down, the places are those in the picture turned left."""
    if min(picture.size) < 8 or max(picture.size) > 50 * min(picture.size):
        return []
    with _LOCK:
        engine = _engine()
        found, _, _, crops = engine.run_ocr_steps(
            *engine.preprocess_img(np.array(picture)[..., ::-1])
        )
    if found.boxes is None:
        return []
    widths, heights = (
        np.linalg.norm(found.boxes[:, n] - found.boxes[:, 0], axis=1) for n in (1, 3)
    )
    is_tall, is_clear = heights >= _TALL * widths, np.array(found.scores) >= _CLEAR
    is_sideways = heights[is_tall & is_clear].sum() > widths[~is_tall & is_clear].sum()
    centres = ((y, -x) if is_sideways else (x, y) for x, y in found.boxes.mean(axis=1).tolist())
    lines = [Line(np.ascontiguousarray(c), *at) for c, at in zip(crops, centres, strict=True)]
    clear = list(compress(lines, is_clear))
    faint = compress(lines, ~is_clear)
    return clear + [line for line in faint if not line.is_long and continues(line, clear)]


def readings_of(lines: Sequence[Line]) -> list[tuple[str, float]]:
    """The model skips letters that it lacks, so a text too short for its line scores 0."""
    if not lines:
        return []
    with _LOCK:
        read = _engine().recognize_txt([line.pixels for line in lines])
    return [
        (text.strip(), score if line.density(text) >= _LEAST_DENSITY else 0)
        for line, text, score in zip(lines, read.txts, read.scores, strict=True)
    ]
