"""Importing models, held to PyTorch's own forward pass."""

import copy
import itertools
from typing import Any

import numpy as np
import pytest
import torch
from torch import nn

import lanefall
from lanefall import Agent

FEATURES = "heights,holes,bumpiness"


def network(*sizes: int, activation: Any = nn.ReLU) -> Any:
    torch.manual_seed(0)
    layers = [[nn.Linear(a, b), activation()] for a, b in itertools.pairwise(sizes)]
    return nn.Sequential(*[module for pair in layers for module in pair][:-1])


def imported(model: Any, **options: Any) -> str:
    return Agent.from_model(model, FEATURES, moves=20, height=6, **options).to_toml()


def test_the_agent_picks_the_move_that_pytorch_picks() -> None:
    model, mean, std = network(12, 16, 16, 1), np.arange(12), np.arange(2, 14)
    agent = Agent.from_model(model, FEATURES, mean=mean, std=std, moves=500)
    envs, player = lanefall.TetrisVectorEnv(500, features=FEATURES), Agent.load("dt20")
    envs.reset(seed=0)
    for _ in range(15):
        rows, *_, info = envs.step(player.act(envs))
    values = model.double()(torch.from_numpy((rows - mean) / std)).detach().numpy()[..., 0]
    values = np.where(info["action_mask"], values, -np.inf)
    assert (
        np.isclose(values[range(500), agent.act(envs)], values.max(axis=1), 0, 1e-12).mean() >= 0.99
    )
    assert agent.agreement is not None


def test_every_form_of_one_model_gives_the_same_agent() -> None:
    model = network(12, 8, 8, 8, 8, 8, 1)
    state, expected = model.state_dict(), imported(model)
    arrays = {key: value.numpy() for key, value in state.items()}
    pairs = [(layer.weight, layer.bias) for layer in model[::2]]
    transposed = [(weights.detach().numpy().T, biases.tolist()) for weights, biases in pairs]
    assert model.training
    assert imported(state) == expected
    assert imported(copy.deepcopy(model).double()) == expected
    assert imported(dict(sorted(arrays.items()))) == expected
    assert imported({f"module.net.{key}": value for key, value in arrays.items()}) == expected
    assert imported(pairs) == expected
    assert imported(transposed, layout="in_out") == expected
    assert imported(nn.Sequential(model[:2], nn.Dropout(), model[2:])) == expected


def test_weights_become_the_agent_of_the_same_file() -> None:
    weights = Agent.load("dt10").weights
    vector = [weights[name] for name in lanefall.feature_names("dt")]
    for agent in Agent.from_weights(weights, moves=300), Agent.from_weights(vector, moves=300):
        assert agent.weights == weights
        assert lanefall.evaluate(agent, height=6) == lanefall.evaluate("dt10", height=6)


def test_a_low_agreement_gets_a_warning() -> None:
    with pytest.warns(UserWarning, match="in only"):
        Agent.from_weights({"holes": -1, "landing_height": -1e-7}, moves=300)


@pytest.mark.parametrize(
    ("model", "error", "message"),
    [
        (network(9, 8, 1), ValueError, "layer `0` .* takes 9 inputs, but there are 12 features"),
        (network(12, 8, 40), ValueError, "layer `2` .* 40 outputs"),
        (network(12, 8, 1, activation=nn.Tanh), ValueError, "has Tanh"),
        (network(12, 8, 1, activation=nn.LeakyReLU), ValueError, "has LeakyReLU"),
        (nn.Sequential(nn.Linear(12, 8), nn.Linear(8, 1)), ValueError, "something else"),
        (
            nn.Sequential(nn.Linear(12, 8), nn.BatchNorm1d(8)),
            ValueError,
            "'1.running_mean' is neither",
        ),
        (nn.Sequential(nn.Linear(12, 8), nn.LayerNorm(8)), ValueError, r"layer `1` .* \(8,\)"),
        ({"model": network(12, 1).state_dict()}, ValueError, "whole checkpoint"),
        ([(np.ones((12, 8)), None), (np.ones((8, 1)), None)], ValueError, 'layout="in_out"'),
        ([(np.ones((1, 12), complex), None)], TypeError, "layer `0` .* complex"),
        ([(np.full((1, 12), np.inf), None)], ValueError, "layer `0` holds inf"),
        ([np.ones((1, 12))], TypeError, "layer `0` must be a pair"),
        ("model.pt", TypeError, "not str"),
    ],
)
def test_a_wrong_model_is_refused(model: Any, error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        imported(model)
