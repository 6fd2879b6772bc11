"""Measures and trains agents, with the results of the command line."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native
from ._agent import Agent
from ._arguments import Features, Path
from ._summary import Generation, Summary, fields

_RESULT = np.dtype([("lines", "i8"), ("pieces", "i8"), ("score", "i8"), ("died", "?")])


def evaluate(agent: Agent | Path, **options: Any) -> Summary:
    """Measure an agent's lines per death, as `lanefall eval` does. Ctrl-C stops it.

    Args:
        agent: An agent, the name of a built-in one, or the path of an agent file.
        **options: The flags of `lanefall eval`, such as `games`, `seed`, `rules`, `height`,
            `max_pieces`, `depth`, `precision`, `splitting`, `time` and `threads`. Without `games`
            or a cap, the estimate is by whole games or by splitting, whichever is quicker.
    """
    loaded = agent if isinstance(agent, Agent) else Agent.load(agent)
    summary, simd, games = loaded._native.evaluate(_arguments.keywords(options))
    results = np.empty(len(games), _RESULT)
    for name, column in zip(_RESULT.names or (), games.T, strict=True):
        results[name] = column
    return Summary(**fields(summary), simd=simd, results=results)


def train(
    method: str | None = None,
    *,
    callback: Callable[[Generation], Any] | None = None,
    start: Agent | Path | None = None,
    **options: Any,
) -> Agent:
    """Train the agent that `lanefall train` gives with the same settings. Ctrl-C stops it.

    Args:
        method: One of `METHODS`. The default is `ga`, or that of the preset or of a resumed run.
        callback: Is called after each generation, on the calling thread. If it returns False,
            training stops, and the result is the best agent so far.
        start: The agent to start near, which the command line takes as `--from`.
        **options: The flags of `lanefall train`, such as `generations`, `seed`, `features`,
            `run_dir` and `resume`.
    """
    if callback is not None and not callable(callback):
        raise TypeError(f"callback must be callable, not {type(callback).__name__}")

    def goes_on(generation: str) -> bool:
        answer = None if callback is None else callback(Generation(**fields(generation)))
        return not isinstance(answer, bool | np.bool_) or bool(answer)

    path, loaded = (None, start._native) if isinstance(start, Agent) else (start, None)
    keywords = _arguments.keywords({"method": method, "from": path, **options})
    native, validation = _native.train(keywords, loaded, goes_on)
    agent = Agent(native)
    agent.validation = None if validation is None else Summary(**fields(validation))
    return agent


def fitness(
    weights: ArrayLike, features: Features = "dt", *, generation: int = 0, **options: Any
) -> NDArray[np.float64]:
    """Return the fitness of each row of weights, for an optimiser of your own. Higher is better.

    All rows play the same games, side by side in SIMD lanes and on every core. They are training
    games, which `evaluate` never plays. Ctrl-C stops it.

    Args:
        weights: An array of the shape (candidates, features). Only the direction of a row counts.
        features: The feature of each column, as `feature_names` takes them.
        generation: Each has games of its own, so that weights cannot fit one set of games.
        **options: `games`, `objective`, `seed`, `threads`, the rules, the caps and the search, with
            the defaults of `lanefall train`. Those give the lines per death in 32 games of at most
            5,000 pieces on 10 rows.
    """
    columns = _arguments.feature_list(features)
    count = len(_native.feature_names(columns))
    matrix = _arguments.floats("weights", weights)
    if matrix.ndim != 2 or matrix.shape[1] != count:
        raise ValueError(f"weights has the shape {matrix.shape}, but must be (candidates, {count})")
    generation = _arguments.whole_number("generation", generation, 0, 2**32 - 1)
    return _native.fitness(matrix, columns, generation, _arguments.keywords(options))
