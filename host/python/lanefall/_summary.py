"""What evaluation and training report. The fields are those of the commands' JSON."""

import json
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray


def fields(text: str) -> dict[str, Any]:
    """Read a JSON object, with tuples for its intervals."""
    return {k: tuple(v) if isinstance(v, list) else v for k, v in json.loads(text).items()}


class Summary(SimpleNamespace):
    """The totals and estimates of some games, as `lanefall eval --json` gives them.

    An estimate by splitting plays no whole games. It has only `lines_per_death`, `ci95`,
    `estimator`, `doubt`, `pieces` and `simd`, and its `results` are empty.

    Attributes:
        games: The games played.
        deaths: The games lost.
        capped: The games that were stopped before they were lost.
        pieces: The pieces placed in all games.
        lines: The lines cleared in all games.
        mean_lines: The mean lines of a game. If games were capped, this understates the agent.
        median_lines: The median lines of a game.
        best_lines: The most lines in one game.
        mean_score: The mean score of a game.
        score_ci95: Its 95% confidence interval, unless the games are too few.
        best_score: The highest score of one game.
        mean_level: The mean of the level that each game reached.
        tetris_rate: The share of the lines that were cleared four at a time.
        lines_per_death: An estimate of the mean lines of a game without a cap, if there is one.
        ci95: Its 95% confidence interval. With no deaths, that has no upper end.
        estimator: `"games"` or `"splitting"`. Only `evaluate` gives it.
        rules: The rules in force, in words. Only `evaluate` gives it.
        doubt: Why splitting gave only a lower bound, if it did. Only `evaluate` gives it.
        simd: The instruction set that played. Only `evaluate` gives it.
        results: A record for each game, with its `lines`, `pieces`, `score` and `died`. Only
            `evaluate` gives it.
    """

    games: int
    deaths: int
    capped: int
    pieces: int
    lines: int
    mean_lines: float
    median_lines: float
    best_lines: int
    mean_score: float
    score_ci95: tuple[float, float] | None
    best_score: int
    mean_level: float
    tetris_rate: float
    lines_per_death: float | None
    ci95: tuple[float, float | None]
    estimator: str
    rules: str
    doubt: str | None
    simd: str
    results: NDArray[np.void]

    def __repr__(self) -> str:
        shown = (f"{key}={value!r}" for key, value in vars(self).items() if key != "results")
        return f"Summary({', '.join(shown)})"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Summary)
            and repr(self) == repr(other)
            and np.array_equal(vars(self).get("results", []), vars(other).get("results", []))
        )

    def __ne__(self, other: object) -> bool:
        return not self == other


class Generation(SimpleNamespace):
    """What one generation of training measured, as `lanefall train --json` gives it.

    Attributes:
        generation: Its number, from 0.
        best: The highest fitness of a candidate.
        mean: The mean fitness of the candidates.
        pieces: The pieces played in this generation and all before it.
        games: The games that each candidate played.
    """

    generation: int
    best: float
    mean: float
    pieces: int
    games: int
