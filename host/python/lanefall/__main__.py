"""The `lanefall` command, which is installed with the package."""

import signal
import sys

from . import _native


def main() -> int:
    """Run the command line, and return its status."""
    # The command handles Ctrl-C itself, and Python's handler would only hold the signal back.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command_line(["lanefall", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
