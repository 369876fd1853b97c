"""Lifting a line of text off its ground, since Tesseract reads only dark letters on white."""

import cv2
import numpy as np
from PIL import Image, ImageOps

from dejacheck.media.lines import Line

_HEIGHT = 64  # Pixels, to which a line is scaled.
_WIDEST_STROKE = 15  # Pixels at that height.
_CORE_PERCENTILE = 92  # The pixels that stand out more than this give the ink's colour.
_REACH = 0.3  # How far a colour may be from the ink's, as a share of the ink's contrast.
_LEAST_CONTRAST = 40  # Grey levels.
_MARGIN = 8  # Pixels above and below.


def lifted(line: Line, *, is_light: bool) -> Image.Image:
    """Black on white: the thin strokes that have the colour of the lightest, or darkest, ones."""
    size = max(1, round(line.width * _HEIGHT / line.height)), _HEIGHT
    scaled = cv2.resize(line.pixels, size, interpolation=cv2.INTER_CUBIC)
    colours = cv2.cvtColor(scaled, cv2.COLOR_BGR2YCrCb).astype(np.float32)
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_WIDEST_STROKE, _WIDEST_STROKE))
    operation = cv2.MORPH_TOPHAT if is_light else cv2.MORPH_BLACKHAT
    strokes = cv2.morphologyEx(colours[..., 0], operation, brush)
    core = strokes >= np.percentile(strokes, _CORE_PERCENTILE)
    reach = _REACH * max(float(np.median(strokes[core])), _LEAST_CONTRAST)
    distance = np.linalg.norm(colours - np.median(colours[core], axis=0), axis=2)
    ink = np.clip(1.3 - distance / reach, 0, 1) * np.clip(strokes / reach, 0, 1)
    columns = np.flatnonzero((ink > 0.5).any(axis=0))
    ink = ink[:, columns[0] : columns[-1] + 1] if len(columns) else ink
    return Image.fromarray((255 - 255 * ink).astype(np.uint8))


def with_margin(lifted: Image.Image, side: int) -> Image.Image:
    return ImageOps.expand(lifted, (side, _MARGIN), 255)
