"""Draws a board as text, or as an image."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native

MODES = ["ansi", "rgb_array"]

_CELL_PIXELS = 16
_GRID = (22, 24, 32)
# The colours of an empty cell, a locked one, and one of the falling piece.
_COLOURS = np.array([(34, 37, 49), (150, 158, 180), (240, 200, 60)], np.uint8)


def text(cells: NDArray[np.uint8], info: Mapping[str, Any]) -> str:
    """Draw the cells, with the pieces and the totals below them."""
    rows = ["|" + "".join(".#@"[cell] for cell in row) + "|" for row in cells]
    pieces = f"piece {_native.PIECES[info['piece']]}"
    if "next_pieces" in info:
        pieces += "  next " + "".join(_native.PIECES[piece] for piece in info["next_pieces"])
    if info["held"] >= 0:
        pieces += f"  held {_native.PIECES[info['held']]}"
    totals = f"lines {info['lines']}  score {info['score']}"
    return "\n".join([*rows, "+" + "-" * cells.shape[1] + "+", pieces, totals, ""])


def image(cells: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Draw the cells as squares on a grid."""
    pixels = _COLOURS[cells].repeat(_CELL_PIXELS, axis=0).repeat(_CELL_PIXELS, axis=1)
    pixels[::_CELL_PIXELS] = _GRID
    pixels[:, ::_CELL_PIXELS] = _GRID
    return pixels
