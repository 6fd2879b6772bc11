"""Fast Tetris environments, and a way to put your own model on a microcontroller.

Importing the package registers `Lanefall/Tetris-v0` and `Lanefall/TetrisButtons-v0` with Gymnasium.

Wherever a function takes `**options`, they are flags of the `lanefall` command, with underscores
for hyphens: `--max-pieces 50` is `max_pieces=50`, `--hold` is `hold=True`, and `--no-hold` is
`hold=False`.
"""

import gymnasium

from . import _native
from ._agent import Agent
from ._batch import afterstates, board_features, feature_names, placement_cells
from ._envs import Button, TetrisButtonsEnv, TetrisEnv
from ._summary import Generation, Summary
from ._training import evaluate, fitness, train
from ._vector_envs import TetrisButtonsVectorEnv, TetrisVectorEnv

__all__ = [
    "AGENTS",
    "METHODS",
    "PIECES",
    "RULE_SETS",
    "Agent",
    "Button",
    "Generation",
    "Summary",
    "TetrisButtonsEnv",
    "TetrisButtonsVectorEnv",
    "TetrisEnv",
    "TetrisVectorEnv",
    "afterstates",
    "board_features",
    "evaluate",
    "feature_names",
    "fitness",
    "placement_cells",
    "train",
]

__version__ = _native.VERSION

AGENTS = tuple(_native.AGENTS)
"""The names of the built-in agents."""
METHODS = tuple(_native.METHODS)
"""The names of the training methods."""
RULE_SETS = tuple(_native.RULE_SETS)
"""The names of the rule sets."""
PIECES = _native.PIECES
"""The letters of the pieces. In an array, a piece is its index here."""

gymnasium.register(
    "Lanefall/Tetris-v0",
    entry_point="lanefall:TetrisEnv",
    vector_entry_point="lanefall:TetrisVectorEnv",
)
gymnasium.register(
    "Lanefall/TetrisButtons-v0",
    entry_point="lanefall:TetrisButtonsEnv",
    vector_entry_point="lanefall:TetrisButtonsVectorEnv",
)
