"""Finds the layers of a model that was trained elsewhere. PyTorch is never imported."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native

Layer: TypeAlias = tuple[str, NDArray[np.float64], NDArray[np.float64] | None]

_NEEDED = "it must be Linear layers with a ReLU between each two"


def float_model(
    model: Any, features: str, layout: str, mean: ArrayLike | None, std: ArrayLike | None
) -> _native.FloatModel:
    """Check a model, and give it to the compiled part."""
    if layout not in ("out_in", "in_out"):
        raise ValueError(f"layout must be 'out_in' or 'in_out', not {layout!r}")
    is_module = hasattr(model, "state_dict")
    layers = _layers(model.state_dict() if is_module else model)
    checked = _native.FloatModel(features, layers, layout == "in_out")
    count = len(_native.feature_names(features))
    if is_module:
        _check_forward(model, checked, count)
    means = _for_each_feature("mean", 0 if mean is None else mean, count)
    return checked.standardised(means, _for_each_feature("std", 1 if std is None else std, count))


def _for_each_feature(name: str, value: ArrayLike, count: int) -> list[float]:
    numbers = _arguments.floats(name, value)
    if numbers.ndim > 0:
        _arguments.check_shape(name, numbers, (count,))
    return [float(number) for number in np.broadcast_to(numbers, count)]


def _layers(model: Any) -> list[Layer]:
    if isinstance(model, Mapping):
        return _named_layers(model)
    if isinstance(model, str | bytes) or not isinstance(model, Sequence):
        raise TypeError(
            "model must be a torch.nn.Module, a state_dict or a list of (weights, biases) pairs, "
            f"not {type(model).__name__}"
        )
    for nth, pair in enumerate(model):
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise TypeError(f"layer `{nth}` must be a pair (weights, biases); biases may be None")
    return [_layer(str(nth), *pair) for nth, pair in enumerate(model)]


def _named_layers(state: Mapping[Any, Any]) -> list[Layer]:
    found: dict[str, dict[str, Any]] = {}
    for key, value in state.items():
        if isinstance(value, Mapping):
            raise ValueError(f"{key!r} holds a dict; give the state_dict, not a whole checkpoint")
        name, _, part = str(key).rpartition(".")
        found.setdefault(name, {})[part] = value
    for name, parts in found.items():
        for part in (part for part in parts if part not in ("weight", "bias")):
            key = f"{name}.{part}".lstrip(".")
            raise ValueError(f"{key!r} is neither a weight nor a bias of the model; {_NEEDED}")
        if "weight" not in parts:
            raise ValueError(f"layer `{name}` has a bias, but no weight")
    names = list(found)
    # Some file formats sort the keys as text, which puts layer 10 before layer 2.
    if names == sorted(names) and len({re.sub(r"\d+", "", name) for name in names}) == 1:
        names.sort(key=lambda name: [int(number) for number in re.findall(r"\d+", name)])
    return [_layer(n or "weight", found[n]["weight"], found[n].get("bias")) for n in names]


def _layer(name: str, weights: Any, biases: Any) -> Layer:
    matrix = _arguments.floats(f"the weights of layer `{name}`", weights)
    if matrix.ndim != 2:
        raise ValueError(f"layer `{name}` has weights of the shape {matrix.shape}; {_NEEDED}")
    if biases is None:
        return name, matrix, None
    vector = _arguments.floats(f"the biases of layer `{name}`", biases)
    if vector.ndim > 1:
        raise ValueError(f"layer `{name}` has biases of the shape {vector.shape}, not a vector")
    return name, matrix, vector.reshape(-1)


def _check_forward(module: Any, model: _native.FloatModel, count: int) -> None:
    """Refuse a module that computes something other than its layers with ReLUs between them."""
    inputs = (np.random.default_rng(0).integers(-8, 24, (64, count)) / 4).astype(np.float32)
    parameter = next(iter(module.parameters()))
    modes = [(part, part.training) for part in module.modules()]
    try:
        outputs = module.eval()(parameter.new_tensor(inputs))
    finally:
        for part, was_training in modes:
            part.training = was_training
    found = _arguments.floats("the model's output", outputs).reshape(-1)
    expected = np.array(model.predict(inputs))
    rounding = (1e-4 if parameter.element_size() >= 4 else 5e-2) * np.abs(expected).max()
    if found.shape != expected.shape or not np.abs(found - expected).max() <= rounding:
        kinds = {type(part).__name__ for part, _ in modes if not list(part.children())}
        others = sorted(kinds - {"Linear", "ReLU", "Dropout", "Identity", "Flatten"})
        cause = f"has {', '.join(others)}" if others else "computes something else in its forward"
        raise ValueError(
            f"the model {cause}, but {_NEEDED}, in the order that they are defined; "
            "to scale its inputs, give mean and std"
        )
