"""The cost of a given accuracy: misfit against normal modes over the time to solution.

python3 utils/benchmarks/accuracy.py CASE FIGURE.png --nex 32 48 96 --backend cuda

CASE holds a run directory's DATA/, the modes' seismograms in reference.npz (time, stations, and displacement by
station, E, N and Z), and in case.json SPECFEM3D_GLOBE's misfits and times.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.ticker import FormatStrFormatter, NullFormatter
from scipy import interpolate, signal

Band = tuple[int, int]
BANDS: list[Band] = [(150, 400), (100, 300), (50, 250)]
Points = dict[int, tuple[float, dict[Band, float]]]
"""By NEX, the seconds and the median station's misfit [%] in each band of periods."""


def median_misfits(output: Path, reference: Any) -> dict[Band, float]:
    """A station's misfit is the relative L2 difference of its three components, after a causal band-pass."""
    times = reference["time"]

    def trace(station: str, component: str) -> Any:
        own_times, values = np.loadtxt(next(output.glob(f"{station}.?X{component}.sem.ascii")), unpack=True)
        return interpolate.CubicSpline(own_times, values)(np.maximum(times, own_times[0]))

    def size(traces: Any, band: Band) -> Any:
        sections = signal.butter(6, 1 / np.flip(band), "band", fs=1 / (times[1] - times[0]), output="sos")
        return np.linalg.norm(signal.sosfilt(sections, traces), axis=(1, 2))

    modes = reference["displacement"]
    errors = np.array([[trace(station, axis) for axis in "ENZ"] for station in reference["stations"]]) - modes
    return {band: 100 * float(np.median(size(errors, band) / size(modes, band))) for band in BANDS}


def measure(program: str, case: Path, nex: int, backend: str) -> tuple[float, dict[Band, float]]:
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch)
        (run / "DATA").mkdir()
        for file in (case / "DATA").iterdir():
            shutil.copyfile(file, run / "DATA" / file.name)
        start = time.perf_counter()
        sizes = ["--set", f"NEX_XI={nex}", "--set", f"NEX_ETA={nex}"]
        subprocess.run([program, "run", scratch, "--backend", backend, *sizes], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start, median_misfits(run / "OUTPUT_FILES", np.load(case / "reference.npz"))


def peer_points(case: Path) -> Points:
    levels = json.loads((case / "case.json").read_text())["levels"]
    return {
        int(nex): (level["peer_h100_s"], {tuple(band["periods"]): 100 * band["peer"][0] for band in level["bands"]})
        for nex, level in levels.items()
    }


def draw(programs: dict[str, Points], path: Path) -> None:
    figure, panels = plt.subplots(1, len(BANDS), figsize=(10, 3.4), sharex=True, sharey=True, layout="constrained")
    for axes, band in zip(panels, BANDS, strict=True):
        for name, points in programs.items():
            known = {nex: (seconds, misfits[band]) for nex, (seconds, misfits) in points.items() if band in misfits}
            axes.loglog(*np.transpose(list(known.values())), "o-", label=name)
            for nex, place in known.items():
                axes.annotate(str(nex), place, xytext=(5, 3), textcoords="offset points", fontsize=8)
        axes.set(title=f"{band[0]} to {band[1]} s", xlabel="Time to solution (s)")
        axes.margins(0.12)
        axes.grid(alpha=0.3)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set(major_formatter=FormatStrFormatter("%g"), minor_formatter=NullFormatter())
    panels[0].set_ylabel("Median misfit (%)")
    panels[0].legend(title="Labels are NEX", fontsize=8, title_fontsize=8)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("case", type=Path)
    parser.add_argument("figure", type=Path)
    parser.add_argument("--nex", type=int, nargs="+", default=(24, 32, 48, 64, 96))
    parser.add_argument("--backend", default="cuda")
    parser.add_argument("--program", default="lehmann")
    asked = parser.parse_args()
    own: Points = {}
    for nex in asked.nex:
        seconds, misfits = own[nex] = measure(asked.program, asked.case, nex, asked.backend)
        print(
            f"NEX {nex}: {seconds:.1f} s;", ", ".join(f"{misfits[band]:.2f}% in {band}" for band in BANDS), flush=True
        )
    programs = {f"Lehmann ({asked.backend})": own, "SPECFEM3D_GLOBE's loop (H100)": peer_points(asked.case)}
    draw(programs, asked.figure)


if __name__ == "__main__":
    main()
