"""What the tests of adjoint runs share."""

import numpy as np
from driver import STATIONS

TIMES = -30 + 0.25 * np.arange(600)  # of the small region's seismograms


def pulse(times):
    x = (times - 55) / 20
    return -x * np.exp(-x * x)


def write_adjoint_sources(directory, traces):
    """Replaces SEM/ by these, which are times and values by name, and lists their stations."""
    folder = directory.path / "SEM"
    folder.mkdir(exist_ok=True)
    for old in folder.iterdir():
        old.unlink()
    for name, columns in traces.items():
        np.savetxt(folder / f"{name}.adj", np.transpose(columns))
    names = {name.split(".")[1] for name in traces}
    lines = [line for line in STATIONS.splitlines(keepends=True) if line.split()[0] in names]
    (directory.data / "STATIONS_ADJOINT").write_text("".join(lines))


def read_kernel(directory, name, region=1):
    """[element, k, j, i], slice after slice."""
    slices = len(list(directory.databases.glob(f"proc*_reg{region}_solver_data.bin")))
    return np.concatenate([directory.slice_values(number, region, f"{name}_kernel") for number in range(slices)])
