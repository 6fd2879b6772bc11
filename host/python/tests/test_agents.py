"""Evaluation, training and export, held to the command line."""

import os
import pickle
import signal
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from support import command

import lanefall
from lanefall import Agent

SMALL: dict[str, Any] = {"height": 6, "population": 10, "seed": 3}


def test_evaluate_gives_the_json_of_the_command() -> None:
    [expected] = command("eval", "dt10", "--games", 30, "--height", 6, "--seed", 2, "--depth", 2)
    summary = lanefall.evaluate("dt10", games=30, height=6, seed=2, depth=2)
    assert summary == lanefall.evaluate(
        Agent.load("dt10").with_search(2), games=30, height=6, seed=2
    )
    assert summary.results.tolist() == [tuple(game.values()) for game in expected.pop("results")]
    del expected["interrupted"]
    assert {*expected, "results"} == vars(summary).keys() == lanefall.Summary.__annotations__.keys()
    for key, value in expected.items():
        assert getattr(summary, key) == (tuple(value) if isinstance(value, list) else value)


def test_train_gives_the_file_and_the_log_of_the_command(tmp_path: Path) -> None:
    flags = "--height 6 --population 10 --seed 3 --generations 3 --smoothing 0.2 --features dqn"
    expected = command("train", "cmaes", *flags.split(), "--out", tmp_path / "command.toml")
    log: list[Any] = []

    def callback(generation: lanefall.Generation) -> None:
        assert threading.current_thread() is threading.main_thread()
        log.append(vars(generation))

    agent = lanefall.train(
        "cmaes", callback=callback, generations=3, smoothing=0.2, features=["dqn"], **SMALL
    )
    agent.save(tmp_path / "python.toml")
    assert (tmp_path / "python.toml").read_text() == (tmp_path / "command.toml").read_text()
    assert log == expected
    assert agent.validation is not None
    assert pickle.loads(pickle.dumps(agent)).weights == agent.weights != {}


def test_a_callback_can_stop_a_run_which_can_be_resumed(tmp_path: Path) -> None:
    options = {"generations": 4, "run_dir": tmp_path / "run", **SMALL}
    assert lanefall.train(callback=lambda done: done.generation < 1, **options).validation is None
    with pytest.raises(ZeroDivisionError):
        lanefall.train(callback=lambda _: 1 / 0, resume=True, **options)
    resumed = lanefall.train(resume=True, **options)
    assert resumed.weights == lanefall.train(generations=4, **SMALL).weights


@pytest.mark.parametrize("is_ctrl_c", [True, False])
def test_an_exception_that_ends_a_run_holds_the_best_agent(is_ctrl_c: bool) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def callback(done: lanefall.Generation) -> None:
        if done.generation == 2:
            if is_ctrl_c:
                signal.raise_signal(signal.SIGINT)
            raise ZeroDivisionError

    with pytest.raises(KeyboardInterrupt if is_ctrl_c else ZeroDivisionError) as raised:
        lanefall.train(callback=callback, **SMALL)
    stopped = lanefall.train(callback=lambda done: done.generation < 2, **SMALL)
    assert raised.value.agent.weights == stopped.weights  # type: ignore[attr-defined]


def test_training_warns_as_the_command_does(tmp_path: Path) -> None:
    with pytest.warns(UserWarning, match=r"^start takes only the weights of mini10"):
        lanefall.train("ga", start="mini10", generations=1, **SMALL)
    with pytest.warns(UserWarning, match="no checkpoint to resume") as caught:
        lanefall.train(run_dir=tmp_path / "typo", resume=True, generations=1, **SMALL)
    assert caught[0].filename == __file__


def test_a_path_means_the_file(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Agent.load("bcts").save(Path("./nes"))
    names = [Agent.load(one).name for one in (Path("./nes"), "./nes", "nes", Path("dt20"))]
    assert names == ["bcts", "bcts", "nes", "dt20"]
    assert len(lanefall.train(start=Path("nes"), generations=1, **SMALL).weights) == 8


def test_by_default_the_fitness_is_no_total_of_capped_games() -> None:
    weights = Agent.load("dt20").weights
    rows, features = [list(weights.values())], list(weights)
    assert lanefall.fitness(rows, features, height=20, generation=100)[0] > 1e6
    assert 1e4 < lanefall.fitness(rows, features, generation=100)[0] < 1e6


def test_training_can_start_from_an_agent() -> None:
    by_name = lanefall.train(start="bcts", generations=1, **SMALL)
    assert (
        lanefall.train(start=Agent.load("bcts"), generations=1, **SMALL).weights == by_name.weights
    )
    assert by_name.weights.keys() == Agent.load("bcts").weights.keys()


@pytest.mark.parametrize(
    ("words", "name", "board"),
    [(["export"], "a.bin", None), (["flash", "--board", "pico"], "a.uf2", "pico")],
)
def test_export_writes_the_commands_file(
    words: list[str], name: str, board: str | None, tmp_path: Path
) -> None:
    command(*words, "dt10", "--height", 10, "--out", tmp_path / name)
    Agent.load("dt10").export(tmp_path / f"python-{name}", board, height=10)
    assert (tmp_path / f"python-{name}").read_bytes() == (tmp_path / name).read_bytes()


def test_the_fitness_depends_on_the_direction_and_the_generation_alone() -> None:
    weights = Agent.load("dt10").weights
    row = np.array([weights[name] for name in lanefall.feature_names()])
    matrix = np.asfortranarray([row, -row, 8 * row])
    good, bad, scaled = lanefall.fitness(matrix, height=6, threads=2)
    assert good == scaled == lanefall.fitness([row], height=6, threads=1)[0] > 10 > bad
    assert good != lanefall.fitness([row], height=6, generation=1)[0]


@pytest.mark.parametrize(
    "endless",
    [
        lambda: lanefall.evaluate("dt20", games=10**6),
        lambda: lanefall.train(height=20, games=10**4, max_pieces=10**9, start="dt20"),
        lambda: lanefall.fitness(-np.ones((1000, 9)), height=20, games=10**4, depth=3),
        lambda: Agent.from_weights({"holes": -1}, moves=10**9),
        lambda: lanefall.evaluate(lambda rows: -rows[:, 0], games=10**6),
        lambda: Agent.load("dt20").with_search(5).choose(np.zeros((10**4, 20, 10)), "T" * 10**4),
    ],
)
def test_ctrl_c_stops_a_long_call(endless: Callable[[], Any]) -> None:
    # A shell starts a background job with Ctrl-C ignored, and the call would then never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread can only run if the call lets go of the interpreter.
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        endless()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Agent.load("dt200"), ValueError, "did you mean `dt20`"),
        (lambda: Agent.load("missing.toml"), FileNotFoundError, "missing.toml"),
        (lambda: Agent.from_toml("[weights]\nhoels = 1"), ValueError, "hoels"),
        (lambda: Agent.load("dt20").act(None), TypeError, "env must be"),  # type: ignore[call-overload]
        (lambda: Agent.load("dt20").export("a.uf2"), ValueError, "needs board"),
        (lambda: Agent.load("dt20").export("a.hex", "pico"), ValueError, "is a .uf2 file"),
        (lambda: Agent.load("dt20").export("a.uf2", "uno"), ValueError, "unknown board"),
        (lambda: lanefall.evaluate("neuro", rules="classic"), ValueError, "nes"),
        (lambda: lanefall.evaluate("dt20", game=3), ValueError, "did you mean `games`"),
        (lambda: lanefall.evaluate("dt20", seed=-1), ValueError, "^seed must be .* not `-1`"),
        (lambda: Agent.load("neuro").values(np.zeros((1, 20, 10)), "T"), ValueError, "buttons"),
        (lambda: lanefall.train("gaa"), ValueError, "gaa"),
        (lambda: lanefall.train("ga", learning_rate=0.1), ValueError, "^learning_rate is for"),
        (lambda: lanefall.fitness(np.ones(9)), ValueError, r"\(9,\)"),
        (lambda: lanefall.fitness(np.full((1, 9), np.nan)), ValueError, "row 0 .* finite"),
        (lambda: lanefall.fitness(np.ones((1, 10)), "hieghts"), ValueError, "heights"),
    ],
)
def test_a_mistake_is_named(call: Callable[[], Any], error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        call()


def test_an_agent_keeps_the_rules_of_its_training() -> None:
    agent = lanefall.train(height=5, preview=1, beam=2, generations=1, population=4, games=2)
    spelled_out = lanefall.evaluate(agent, games=5, height=5, preview=1, depth=2, beam=2)
    assert lanefall.evaluate(Agent.from_toml(agent.to_toml()), games=5) == spelled_out
    assert spelled_out.deaths == 5


def test_equal_runs_from_an_agent_give_equal_files() -> None:
    start = Agent.load("dt10")
    first, second = (
        lanefall.train(start=start, height=5, generations=1, population=2, games=1).to_toml()
        for _ in range(2)
    )
    assert first == second


def test_a_warning_comes_through_warnings_and_names_keywords() -> None:
    with pytest.warns(UserWarning, match="^beam changes no move at depth=1$"):
        lanefall.evaluate("dt20", games=1, max_pieces=1, depth=1, beam=3)
