"""Agents: built in, stored, trained here, or imported."""

import errno
import os
import pathlib
import warnings
from collections.abc import Mapping
from typing import Any, Literal, overload

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _batch, _models, _native
from ._arguments import Features, Path
from ._envs import SingleEnv
from ._summary import Summary
from ._vector_envs import VectorEnv

_GOOD_AGREEMENT = 0.99


class Agent:
    """An agent, as an agent file holds it. It plays in integers, and so the same everywhere.

    Get one from `load`, `from_model`, `from_weights` or `lanefall.train`.

    Attributes:
        agreement: For an agent that was just imported, the share of moves in which it picked the
            float model's move. Otherwise None.
        validation: For an agent that was just trained to the end, how it did in fresh games.
            Otherwise None.
    """

    def __init__(self, native: _native.Agent) -> None:
        if not isinstance(native, _native.Agent):
            raise TypeError("to open an agent, call Agent.load")
        self._native = native
        self.agreement: float | None = None
        self.validation: Summary | None = None

    @classmethod
    def load(cls, agent: Path) -> "Agent":
        """Open the built-in agent of this name, or else the agent file at this path."""
        if not isinstance(agent, str | os.PathLike):
            raise TypeError(f"an agent must be a name or a path, not {type(agent).__name__}")
        path = pathlib.Path(agent)
        if (path.suffix or len(path.parts) > 1) and not path.exists():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
        return cls(_native.Agent.open(agent))

    @classmethod
    def from_toml(cls, text: str) -> "Agent":
        """Read the text of an agent file."""
        return cls(_native.Agent.parse(text))

    @classmethod
    def from_model(
        cls,
        model: Any,
        features: Features = "dt",
        *,
        mean: ArrayLike | None = None,
        std: ArrayLike | None = None,
        layout: Literal["out_in", "in_out"] = "out_in",
        name: str | None = None,
        moves: int = 10_000,
        **options: Any,
    ) -> "Agent":
        """Quantise a network that gives the value of a placement from its row of features.

        The agent plays the placement of the highest value. There is a warning if its `agreement`
        is below 99%.

        Args:
            model: Up to 8 linear layers of up to 128 units, with a ReLU between each two, and one
                output. It is a `torch.nn.Module`, a `state_dict`, or a list of `(weights, biases)`
                pairs. Only a module can be checked to use ReLUs; the others are taken to.
            features: The model's inputs, as the environment was given them.
            mean: With `std`, tells that the model takes `(features - mean) / std`.
            std: See `mean`. Each is one number, or one for each feature.
            layout: `out_in` if the weights have a row for each output, as in PyTorch. `in_out` if
                they have one for each input, as in Keras, Flax and scikit-learn.
            name: The agent's name.
            moves: The number of the float model's moves over which the agreement is measured.
            **options: The rules of those games. The agent then carries them.
        """
        checked = _models.float_model(model, _arguments.feature_list(features), layout, mean, std)
        moves = _arguments.whole_number("moves", moves, 1, 10**9)
        native, agreement = checked.quantise(moves, _arguments.keywords(options))
        agent = cls(native if name is None else native.with_name(name))
        agent.agreement = agreement
        if agreement < _GOOD_AGREEMENT:
            warnings.warn(
                f"the integer agent picks the float model's move in only {agreement:.2%} of moves",
                stacklevel=2,
            )
        return agent

    @classmethod
    def from_weights(
        cls,
        weights: Mapping[str, float] | ArrayLike,
        features: Features | None = None,
        **options: Any,
    ) -> "Agent":
        """Make an agent that plays the placement with the highest weighted sum of features.

        Args:
            weights: A dict from features to weights, or a vector with a weight for each feature.
            features: The features of a vector. The default is `dt`.
            **options: As for `from_model`.
        """
        if isinstance(weights, Mapping):
            if features is not None:
                raise ValueError("features has no effect when the weights are a dict")
            features, weights = list(weights), list(weights.values())
        names = _batch.feature_names("dt" if features is None else features)
        vector = _arguments.floats("weights", weights)
        if vector.shape != (len(names),):
            raise ValueError(
                f"weights has the shape {vector.shape}, "
                f"but there are {len(names)} features ({', '.join(names)})"
            )
        return cls.from_model({"weights.weight": vector[None]}, names, **options)

    @property
    def name(self) -> str | None:
        """The agent's name, if it has one."""
        return self._native.name()

    @property
    def rules(self) -> str:
        """The rule set that the agent is meant for."""
        return self._native.rule_set()

    @property
    def weights(self) -> dict[str, float]:
        """The weight of each feature. It is empty for a model that has none."""
        return dict(self._native.weights())

    def with_search(
        self,
        depth: int | None = None,
        lookahead: Literal["mean", "worst"] | None = None,
        beam: int | None = None,
    ) -> "Agent":
        """Return a copy that looks ahead as `--depth`, `--lookahead` and `--beam` say."""
        search = {"depth": depth, "lookahead": lookahead, "beam": beam}
        return Agent(self._native.with_search(_arguments.keywords(search)))

    @overload
    def act(self, env: gym.Env[Any, Any]) -> int: ...
    @overload
    def act(self, env: gym.vector.VectorEnv[Any, Any, Any]) -> NDArray[np.int64]: ...
    def act(self, env: Any) -> int | NDArray[np.int64]:
        """Return the agent's action in one of Lanefall's environments, or in each of a vector's.

        With buttons, it is the next press on the agent's own path, so the agent must steer a piece
        from the moment that it appears.
        """
        bare = getattr(env, "unwrapped", None)
        if not isinstance(bare, SingleEnv | VectorEnv):
            raise TypeError(f"env must be one of Lanefall's environments, not {type(env).__name__}")
        actions = bare._games.native.actions_of(self._native)
        return actions if isinstance(bare, VectorEnv) else int(actions[0])

    def choose(
        self,
        boards: ArrayLike,
        pieces: ArrayLike,
        *,
        held: ArrayLike | None = None,
        next_pieces: ArrayLike | None = None,
        **options: Any,
    ) -> NDArray[np.int64]:
        """Return the agent's action on each of some boards, or -1 where every placement loses.

        The arguments are those of `lanefall.afterstates`, but the rules default to the agent's own.
        """
        batch = _batch.positions(boards, pieces, held, next_pieces, self._native, options)
        return batch.best_actions(self._native)

    def to_toml(self) -> str:
        """Return the text of the agent's file."""
        return self._native.text()

    def save(self, path: Path) -> None:
        """Write the agent file. After a crash, the path holds the old file or the new one."""
        self._native.save(path)

    def export(self, path: Path, board: str | None = None, **options: Any) -> None:
        """Write the image of `lanefall export` or, given a `board`, the file that starts it.

        Args:
            path: The file to write. A Pico's is a `.uf2`, and a micro:bit's is a `.hex`.
            board: `pico`, `pico2`, `microbit` or `microbit2`. The file then holds the firmware too.
            **options: The rules and the search to store with the agent.
        """
        self._native.export(path, _arguments.keywords({"board": board, **options}))

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"agreement": self.agreement, "validation": self.validation}
        return Agent.from_toml, (self.to_toml(),), state

    def __repr__(self) -> str:
        return f"<lanefall.Agent {self.name or 'without a name'!r} for {self.rules} rules>"
