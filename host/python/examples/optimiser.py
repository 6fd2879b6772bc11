"""Find the weights of an agent with an optimiser from outside: CMA-ES, of the package `cma`."""

import argparse

import cma
import numpy as np

import lanefall

FEATURES = "dt"


def main() -> None:
    """Optimise, evaluate and save."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=40)
    parser.add_argument("--games", type=int, default=1000)
    arguments = parser.parse_args()

    start = np.zeros(len(lanefall.feature_names(FEATURES)))
    search = cma.CMAEvolutionStrategy(start, 1.0, {"popsize": 32, "seed": 1, "verbose": -9})
    for generation in range(arguments.generations):
        candidates = search.ask()
        lines = lanefall.fitness(candidates, FEATURES, generation=generation, height=10, games=16)
        search.tell(candidates, list(-lines))
        print(f"generation {generation}: {lines.mean():.0f} lines per death")

    agent = lanefall.Agent.from_weights(search.result.xfavorite, FEATURES, name="cma", height=10)
    summary = lanefall.evaluate(agent, games=arguments.games, height=10)
    print(f"{summary.mean_lines:.0f} lines a game on 10x10, in {summary.games} games.")
    agent.save("cma.toml")


if __name__ == "__main__":
    main()
