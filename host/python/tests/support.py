"""What the tests share."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

PACKAGE = Path(__file__).parent.parent


def command(*words: object) -> list[Any]:
    """Run the `lanefall` command with `--json`, and return the lines that it prints."""
    line = [sys.executable, "-m", "lanefall", "--json", *map(str, words)]
    output = subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [json.loads(one) for one in output.splitlines()]


def random_legal(random: np.random.Generator, mask: Any) -> Any:
    """Pick a legal action for each mask."""
    return (random.random(mask.shape) + mask).argmax(axis=-1)
