"""What the tests of restarts and of failures share: a tiny mesh, and jobs that can be signalled while they run."""

import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from driver import REGION, launch, overrides, program

# A few hundred elements and steps, with memory variables, a rim and a Coriolis force that shows within the record.
TINY = REGION | {
    "REGIONAL_MESH_CUTOFF_DEPTH": 80,
    "MODEL": "1D_isotropic_prem_onecrust",
    "ATTENUATION": ".true.",
    "ROTATION": ".true.",
    "LENGTH_OF_DAY_IN_SECONDS": 8000,
    "ABSORBING_CONDITIONS": ".true.",
}
INTERRUPTED = 1
ALWAYS = {"CHECKPOINT_INTERVAL_IN_MINUTES": 1e-9}
PATIENCE = 120  # seconds, after which a job counts as hung
RESULTS = re.compile(r"\.sem\.|kernel|src_frechet|misfit|\.p?vtu|\.pvd|seismograms")


def results(directory):
    """All that a run is for, without its logs."""
    found = {name: data for name, data in directory.files().items() if RESULTS.search(name.name)}
    return {name: data for name, data in found.items() if not name.name.endswith(".part")}


def checkpoint(directory):
    return directory.databases / "checkpoint.bin"


def run_part(directory, part, parts, *arguments, **options):
    return directory.lehmann(*(arguments or ["run"]), NUMBER_OF_RUNS=parts, NUMBER_OF_THIS_RUN=part, **options)


class Job:
    """The program, running beside the test."""

    def __init__(self, directory, *arguments, ranks=1, **keys):
        command, environment = launch([program(), *arguments, *overrides(keys)], ranks)
        self.process = subprocess.Popen(
            command, env=environment, cwd=directory.path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self.printed = ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE)

    def wait_for(self, condition):
        """Returns as soon as it holds, or the job has ended."""
        deadline = time.monotonic() + PATIENCE
        while not condition() and self.process.poll() is None:
            assert time.monotonic() < deadline
            time.sleep(0.001)

    def wait_for_line(self, start):
        for line in self.process.stdout:
            self.printed += line
            if line.startswith(start):
                return
        raise AssertionError(f"no line starts with {start!r}:\n{self.printed}")

    def rank(self, number):
        """Its process number, among the children of mpirun."""
        pid = self.process.pid
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            with suppress(OSError):
                if f"OMPI_COMM_WORLD_RANK={number}\0".encode() in Path(f"/proc/{child}/environ").read_bytes():
                    return int(child)
        raise AssertionError(f"rank {number} does not run")

    def finish(self):
        """The exit status."""
        status = self.process.wait(timeout=PATIENCE)
        self.printed += self.process.stdout.read()
        return status
