"""Drives the real program, which is build/bin/lehmann unless LEHMANN_PROGRAM names another."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
from scipy.io import FortranFile

RADIUS_KM = 6371.0
GLL_POINTS = np.array([-1, -((3 / 7) ** 0.5), 0, (3 / 7) ** 0.5, 1])
GLL_WEIGHTS = np.array([1 / 10, 49 / 90, 32 / 45, 49 / 90, 1 / 10])
REGION = {
    "NCHUNKS": 1,
    "ANGULAR_WIDTH_XI_IN_DEGREES": 10,
    "ANGULAR_WIDTH_ETA_IN_DEGREES": 10,
    "CENTER_LATITUDE_IN_DEGREES": 40,
    "CENTER_LONGITUDE_IN_DEGREES": 25,
    "REGIONAL_MESH_CUTOFF": ".true.",
    "REGIONAL_MESH_CUTOFF_DEPTH": 220,
    "NEX_XI": 16,
    "DT": 0.25,
    "NSTEP": 600,
    "GPU_MODE": ".false.",
}
CMTSOLUTION = """PDEW2008  1  6  5 14 20.20  39.2200   24.6900  75.0 6.1 6.2 AEGEAN SEA
event name: test
time shift: 0
half duration: 20
latitude: 39.5
longitude: 24.5
depth: 60
Mrr: 1e25
Mtt: 2e25
Mpp: -3e25
Mrt: 4e25
Mrp: 5e25
Mtp: 6e25
"""
STATIONS = "MID XX 40 25 0 0\nWEST XX 38 22.5 0 0\nDEEP XX 41.5 27 0 30000\n"
TAUP_MODEL = """0 6 3.5 2.7 600 300
30 6 3.5 2.7 600 300
mantle
30 8 4.5 3.3 600 200
2891 13 7 5.5 600 300
outer-core
2891 8 0 10 600 0
5150 10 0 12 600 0
inner-core
5150 11 3.5 12.7 600 80
6371 11 3.6 13 600 80
"""


def program(name="lehmann"):
    return Path(os.environ["LEHMANN_PROGRAM"]).absolute().with_name(name)


def launch(command, ranks):
    """The words and the environment that start a command on so many ranks."""
    environment = os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    if ranks > 1:
        command = ["mpirun", "--oversubscribe", "-n", ranks, *command]
        environment["OMP_NUM_THREADS"] = "1"
    return [str(word) for word in command], environment


def overrides(keys):
    return [word for key, value in keys.items() for word in ("--set", f"{key}={value}")]


def call(command, *, ranks=1, status=0, **options):
    """Runs a command, and checks its exit status unless `status` is None."""
    words, environment = launch(command, ranks)
    done = subprocess.run(words, env=environment, capture_output=True, text=True, **options)
    assert status in (None, done.returncode), done.stdout + done.stderr
    return done


def has_device(backend):
    return f"\n{backend} 0:" in call([program(), "devices"]).stdout


def misfit(traces, reference):
    return np.linalg.norm(traces - reference) / np.linalg.norm(reference)


def point_volumes(positions):
    """The quadrature weights [km³] of a slice's points."""
    powers = np.vander(GLL_POINTS, increasing=True)
    slopes = np.c_[np.zeros(5), powers[:, :-1] * np.arange(1, 5)] @ np.linalg.inv(powers)
    tangents = [np.moveaxis(np.tensordot(slopes, positions, (1, axis)), 0, axis) for axis in (3, 2, 1)]
    return np.linalg.det(np.stack(tangents, -1)) * np.einsum("i,j,k->ijk", *[GLL_WEIGHTS] * 3)


class RunDirectory:
    """One with these keys and the source and stations above; without keys, whatever is at the path."""

    def __init__(self, path, keys=None):
        self.path, self.data = path, path / "DATA"
        self.output, self.databases = path / "OUTPUT_FILES", path / "DATABASES_MPI"
        if keys is not None:
            self.data.mkdir(parents=True)
            (self.data / "Par_file").write_text("".join(f"{key} = {value}\n" for key, value in keys.items()))
            (self.data / "CMTSOLUTION").write_text(CMTSOLUTION)
            (self.data / "STATIONS").write_text(STATIONS)

    def lehmann(self, *arguments, ranks=1, status=0, **keys):
        return call([program(), *arguments, *overrides(keys)], ranks=ranks, status=status, cwd=self.path)

    def edit(self, name, old, new):
        text = (self.data / name).read_text(encoding="utf-8")
        assert old in text
        (self.data / name).write_text(text.replace(old, new), encoding="utf-8")

    def record(self):
        return json.loads((self.output / "run.json").read_text())

    def trace(self, name):
        """Times and values."""
        return np.loadtxt(self.output / f"{name}.sem.ascii", unpack=True)

    def traces(self):
        values = np.array([np.loadtxt(file)[:, 1] for file in sorted(self.output.glob("*.sem.ascii"))])
        assert np.abs(values).max() > 0
        return values

    def files(self):
        """Everything but the input."""
        paths = (file for file in self.path.rglob("*") if file.is_file() and self.data not in file.parents)
        return {file.relative_to(self.path): file.read_bytes() for file in paths}

    def slice_points(self, number, region):
        """[element, k, j, i, axis] in km, and the points' numbers."""
        with FortranFile(self.databases / f"proc{number:06}_reg{region}_solver_data.bin") as file:
            (elements,), (points,) = file.read_ints(), file.read_ints()
            positions = np.array([file.read_reals("f4") for _ in range(3)], float).T * RADIUS_KM
            numbers = file.read_ints().reshape(elements, 5, 5, 5) - 1
        assert len(positions) == points == len(np.unique(numbers))
        return positions[numbers], numbers

    def slice_values(self, number, region, name):
        with FortranFile(self.databases / f"proc{number:06}_reg{region}_{name}.bin") as file:
            return file.read_reals("f4").reshape(-1, 5, 5, 5)
