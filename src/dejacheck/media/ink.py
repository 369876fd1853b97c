"""Lifting a line of text off its ground, since Tesseract reads only dark letters on white."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from dejacheck.media.lines import Line

_HEIGHT = 64  # Pixels, to which a line is scaled.
_WIDEST_STROKE = 15  # Pixels at that height.
_WIDEST_SPACE = 36  # Likewise.
_CORE_PERCENTILE = 92  # The pixels that stand out more than this give the ink's colour.
_STANDS_OUT = 0.4  # The share of the ink's contrast that a stroke needs, to be fully black.
_EDGE_PERCENTILE = 70  # Of the sharpness of all edges, which is that of the letters'.
_LEAST_CONTRAST = 40  # Grey levels.
_MARGIN = 8  # Pixels above and below.


class _Way(NamedTuple):
    """`reach` is how far a colour may be from the ink's, as a share of the ink's contrast.

    A shape is kept if its edge has that share of the letters' `sharpness`. `margin` is in pixels.
    """

    reach: float
    sharpness: float
    margin: int


# For a busy photo, for a ground as light as the letters, and for words in several colours.
_WAYS = (_Way(0.15, 0, 4), _Way(0.2, 0.6, 4), _Way(math.inf, 0, 12))


class Rendering(NamedTuple):
    """With `has_gap`, a stretch of the line is blank, as where a word has another colour."""

    picture: Image.Image
    has_gap: bool


def renderings(line: Line) -> list[Rendering]:
    """The line as light letters and as dark ones, in each of the ways that are tried."""
    size = max(1, round(line.width * _HEIGHT / line.height)), _HEIGHT
    scaled = cv2.resize(line.pixels, size, interpolation=cv2.INTER_CUBIC)
    inks = ((_ink(scaled, way, is_light), way) for is_light in (True, False) for way in _WAYS)
    return [_rendered(ink, way.margin) for ink, way in inks]


def _rendered(ink: NDArray[np.float32], margin: int) -> Rendering:
    columns = np.flatnonzero((ink > 0.5).any(axis=0))
    has_gap = np.diff(np.r_[0, columns, ink.shape[1]]).max() > _WIDEST_SPACE
    ink = ink[:, columns[0] : columns[-1] + 1] if len(columns) else ink
    picture = Image.fromarray((255 - 255 * ink).astype(np.uint8))
    return Rendering(ImageOps.expand(picture, (margin, _MARGIN), 255), bool(has_gap))


def _ink(pixels: NDArray[Any], way: _Way, is_light: bool) -> NDArray[np.float32]:
    """From 0 to 1: the thin strokes that have the colour of those that stand out most."""
    colours = cv2.cvtColor(pixels, cv2.COLOR_BGR2YCrCb).astype(np.float32)
    tones = colours[..., 0]
    if way.reach == math.inf:  # Red is then as dark as black, and as light as white.
        tones = (pixels.max(axis=2) if is_light else pixels.min(axis=2)).astype(np.float32)
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_WIDEST_STROKE, _WIDEST_STROKE))
    strokes = cv2.morphologyEx(tones, cv2.MORPH_TOPHAT if is_light else cv2.MORPH_BLACKHAT, brush)
    core = strokes >= np.percentile(strokes, _CORE_PERCENTILE)
    contrast = max(float(np.median(strokes[core])), _LEAST_CONTRAST)
    if way.reach == math.inf:
        return np.asarray(np.clip(1.6 * strokes / contrast - 0.4, 0, 1), np.float32)
    distance = np.linalg.norm(colours - np.median(colours[core], axis=0), axis=2)
    has_its_colour = np.clip(1.3 - distance / (way.reach * contrast), 0, 1)
    ink = has_its_colour * np.clip(strokes / (_STANDS_OUT * contrast), 0, 1)
    if way.sharpness and (shapes := ink > 0.4).any():
        ink = ink * _with_sharp_edges(shapes, colours[..., 0], way.sharpness)
    return np.asarray(ink, np.float32)


def _with_sharp_edges(
    shapes: NDArray[np.bool_], tones: NDArray[np.float32], share: float
) -> NDArray[np.bool_]:
    """A letter has a sharp edge all round. The ground between two shadows fades into them."""
    mask, around = shapes.astype(np.uint8), np.ones((3, 3), np.uint8)
    count, labels = cv2.connectedComponents(mask, connectivity=4)
    edge = shapes & (cv2.erode(mask, around, borderValue=0) == 0)
    steps = cv2.morphologyEx(tones, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))[edge]
    sums, lengths = (np.bincount(labels[edge], weights, count) for weights in (steps, None))
    is_sharp = sums > share * np.percentile(steps, _EDGE_PERCENTILE) * lengths
    return np.asarray(cv2.dilate(is_sharp[labels].astype(np.uint8), around) > 0)
