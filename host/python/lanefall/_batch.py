"""Features and placements for a batch of boards."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native
from ._arguments import Features

_WIDTH = 10


def feature_names(features: Features = "dt") -> list[str]:
    """Return the name of each column that a list of features and sets stands for.

    Args:
        features: Names with commas between, or a list of them. `all` is every feature, and
            `heights` is `height_0` to `height_9`. A repeated feature is kept once.
    """
    return _native.feature_names(_arguments.feature_list(features))


def board_features(
    boards: ArrayLike, features: Features = "dt", **options: Any
) -> NDArray[np.float32]:
    """Measure boards as they are. The features of a move, such as `lines`, are 0.

    Args:
        boards: An array of the shape (n, rows, 10), top row first. Any cell but 0 is filled.
        features: What to measure, as `feature_names` takes it.
        **options: The rules. By default they are classic, with the boards' own height.

    Returns:
        An array of the shape (n, features).
    """
    cells = _cells(boards)
    batch = positions(cells, np.zeros(len(cells), np.int64), None, None, None, options)
    return batch.features(_arguments.feature_list(features))


def afterstates(
    boards: ArrayLike,
    pieces: ArrayLike,
    features: Features | None = None,
    *,
    observation: Literal["features", "board"] = "features",
    held: ArrayLike | None = None,
    next_pieces: ArrayLike | None = None,
    **options: Any,
) -> tuple[NDArray[Any], NDArray[np.int8]]:
    """Return what `TetrisVectorEnv` would observe on some boards: a row for each action, and masks.

    Args:
        boards: An array of the shape (n, rows, 10), top row first. Any cell but 0 is filled.
        pieces: The piece to place on each board: n indices into `PIECES`, or n letters.
        features: The columns of a row, as `feature_names` takes them. The default is `dt`.
        observation: With `board`, a row is the board after the action.
        held: The piece in hold for each board, or -1.
        next_pieces: The coming pieces, in the shape (n, preview).
        **options: The rules. By default they are classic, with the boards' own height.
    """
    columns = _arguments.row_features(observation, features)
    return positions(boards, pieces, held, next_pieces, None, options).observe(columns)


def placement_cells(
    boards: ArrayLike,
    pieces: ArrayLike,
    *,
    held: ArrayLike | None = None,
    next_pieces: ArrayLike | None = None,
    **options: Any,
) -> NDArray[np.int8]:
    """Return where each action puts the piece. The arguments are those of `afterstates`.

    Returns:
        An array of the shape (n, actions, 4, 2). A cell is `[x, y]` from the bottom left, as
        `lanefall play` prints it. An illegal action has -1 throughout.
    """
    return masked_cells(*positions(boards, pieces, held, next_pieces, None, options).cells())


def masked_cells(cells: NDArray[np.uint8], masks: NDArray[np.int8]) -> NDArray[np.int8]:
    """Put -1 in the cells of the illegal actions."""
    return np.where(masks[..., None, None], cells.view(np.int8), np.int8(-1))


def positions(
    boards: ArrayLike,
    pieces: ArrayLike,
    held: ArrayLike | None,
    next_pieces: ArrayLike | None,
    agent: _native.Agent | None,
    options: Mapping[str, Any],
) -> _native.Boards:
    """Check the arrays of a batch, and make its positions."""
    cells = _cells(boards)
    count = len(cells)
    current = _pieces("pieces", pieces)
    _arguments.check_shape("pieces", current, (count,))
    in_hold = np.full(count, -1, np.int64) if held is None else _pieces("held", held)
    _arguments.check_shape("held", in_hold, (count,))
    coming = _pieces("next_pieces", np.zeros((count, 0)) if next_pieces is None else next_pieces)
    if coming.ndim != 2 or len(coming) != count:
        raise ValueError(
            f"next_pieces has the shape {coming.shape}, but must be ({count}, preview)"
        )
    return _native.Boards(cells, current, in_hold, coming, agent, _arguments.keywords(options))


def _cells(boards: ArrayLike) -> NDArray[np.uint8]:
    cells = _arguments.array("boards", boards, "biuf", "numbers")
    if cells.ndim != 3 or cells.shape[1] == 0 or cells.shape[2] != _WIDTH:
        advice = "; for one board, give board[None]" if cells.ndim == 2 else ""
        raise ValueError(
            f"boards has the shape {cells.shape}, but must be (n, rows, {_WIDTH}){advice}"
        )
    if cells.dtype.kind == "f" and (cells != np.round(cells)).any():
        raise ValueError("boards must hold whole numbers: 0 for an empty cell, and any other")
    return np.ascontiguousarray(cells != 0).view(np.uint8)


def _pieces(name: str, pieces: ArrayLike) -> NDArray[np.int64]:
    given = list(pieces) if isinstance(pieces, str) else pieces
    converted = _arguments.array(name, given, "iuU", "integers or letters")
    if converted.dtype.kind != "U":
        return _arguments.integers(name, converted)
    matches = np.char.upper(converted)[..., None] == np.array(list(_native.PIECES))
    if (unknown := converted[~matches.any(axis=-1)]).size > 0:
        raise ValueError(f"{name} holds {str(unknown[0])!r}, which is none of {_native.PIECES}")
    return _arguments.integers(name, matches.argmax(axis=-1))
