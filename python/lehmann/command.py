"""The `lehmann` command of a wheel, which has the program inside the package."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # `lehmann plot` has to come back to this interpreter, whichever is first on the path.
    os.environ.setdefault("LEHMANN_PYTHON", sys.executable)
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(Path(__file__).with_name("bin") / "lehmann", sys.argv)
