"""Times the package's calls against the command line: python_cost.py PROGRAM DIR [REPEATS]

DIR is a run directory, which is copied. Python's times take in the building of the solver, but not the imports.
"""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from lehmann import Solver


def seconds(work: Callable[[], object]) -> list[float]:
    """On the clock, and of the processors."""

    def now() -> list[float]:
        usages = map(resource.getrusage, [resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN])
        return [time.perf_counter(), sum(usage.ru_utime + usage.ru_stime for usage in usages)]

    before = now()
    work()
    return [end - start for start, end in zip(before, now(), strict=True)]


def compare(program: str, directory: Path, repeats: int) -> None:
    def command(*words: str) -> None:
        subprocess.run([program, *words, directory], check=True, stdout=subprocess.DEVNULL)

    def call(method: str) -> None:
        getattr(Solver(directory, progress=False), method)()

    command("run", "--set", "OUTPUT_SEISMOS_SAC_BINARY=T", "--set", "OUTPUT_SEISMOS_ASCII_TEXT=F", "--set", "GRAVITY=F")
    (directory / "OUTPUT_FILES").rename(directory / "OBSERVED")
    jobs = {"run": "record", "gradient --misfit-only": "misfit", "gradient": "gradient"}
    for words, method in jobs.items():
        pair = partial(command, *words.split()), partial(call, method)
        line, package = np.median([[seconds(work) for work in pair] for _ in range(repeats)], axis=0)
        for kind, theirs, ours in zip(["clock", "processors"], line, package, strict=True):
            print(f"{words:24} {kind:11} command {theirs:7.2f} s   Python {ours:7.2f} s   {ours / theirs - 1:+.1%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(Path(sys.argv[2]) / "DATA", Path(scratch) / "DATA", symlinks=True)
        compare(sys.argv[1], Path(scratch), int(sys.argv[3]) if len(sys.argv) > 3 else 3)
