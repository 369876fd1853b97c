"""Lifting a line of text off its ground, since Tesseract reads only dark letters on white."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from dejacheck.media.lines import Line

_HEIGHT = 64  # Pixels, to which a line is scaled.
_WIDEST_STROKE = 15  # Pixels at that height.
_CORE_PERCENTILE = 92  # The pixels that stand out more than this give the ink's colour.
_STANDS_OUT = 0.4  # The share of the ink's contrast that a stroke needs, to be fully black.
# How far a colour may be from the ink's, as a share of its contrast, and the pixels left beside the
# line. A busy photo needs a short reach, and thin or blurred letters a long one.
_WAYS = ((0.15, 4), (0.35, 12))
_LEAST_CONTRAST = 40  # Grey levels.
_MARGIN = 8  # Pixels above and below.


def renderings(line: Line) -> list[Image.Image]:
    """The line as light letters and as dark ones, in each of the ways that are tried."""
    size = max(1, round(line.width * _HEIGHT / line.height)), _HEIGHT
    scaled = cv2.resize(line.pixels, size, interpolation=cv2.INTER_CUBIC)
    colours = cv2.cvtColor(scaled, cv2.COLOR_BGR2YCrCb).astype(np.float32)
    return [
        ImageOps.expand(_lifted(colours, operation, reach), (margin, _MARGIN), 255)
        for operation in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT)
        for reach, margin in _WAYS
    ]


def _lifted(colours: NDArray[np.float32], operation: int, reach: float) -> Image.Image:
    """Black on white: the thin strokes that have the colour of those that stand out most."""
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_WIDEST_STROKE, _WIDEST_STROKE))
    strokes = cv2.morphologyEx(colours[..., 0], operation, brush)
    core = strokes >= np.percentile(strokes, _CORE_PERCENTILE)
    contrast = max(float(np.median(strokes[core])), _LEAST_CONTRAST)
    distance = np.linalg.norm(colours - np.median(colours[core], axis=0), axis=2)
    has_its_colour = np.clip(1.3 - distance / (reach * contrast), 0, 1)
    ink = has_its_colour * np.clip(strokes / (_STANDS_OUT * contrast), 0, 1)
    columns = np.flatnonzero((ink > 0.5).any(axis=0))
    ink = ink[:, columns[0] : columns[-1] + 1] if len(columns) else ink
    return Image.fromarray((255 - 255 * ink).astype(np.uint8))
