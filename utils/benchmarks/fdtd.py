"""Time the finite differences on a shell of bone in water, or on a grid that is all of one material.

PYTHONPATH=build/python python3 utils/benchmarks/fdtd.py --backend cuda
"""

import argparse
import time
from typing import Any

import numpy as np

from lehmann.fdtd import PropagationModel

FREQUENCY, SPACING = 5e5, 5e-4
WATER, BONE = (1000, 1500, 0, 0, 0), (1850, 2800, 1550, 46, 146)
BACKENDS = {"cpu": 0, "cuda": 1, "opencl": 2}


def arguments(shape: tuple[int, int, int], filling: str, steps: int) -> dict[str, Any]:
    """At 384 cells a side the shell has the radii 146 and 160, and the source is a disc of radius 64."""
    scale = min(shape) / 384
    x, y, z = np.ogrid[tuple(slice(-(n // 2), n - n // 2) for n in shape)]
    labels = np.zeros(shape, np.uint32)
    if filling == "shell":
        squared = x**2 + y**2 + z**2
        labels[(squared > (146 * scale) ** 2) & (squared <= (160 * scale) ** 2)] = 1
    table = np.array([BONE, BONE] if filling == "solid" else [WATER, BONE], float)
    sources, sensors = np.zeros(shape, np.uint32), np.zeros(shape, np.uint32)
    sources[:, :, 16] = (x**2 + y**2)[:, :, 0] <= (64 * scale) ** 2
    sensors[shape[0] // 2, shape[1] // 2, 24:-16:8] = 1
    step = PropagationModel().CalculateMatricesForPropagation(
        labels[:1, :1, :1], table, FREQUENCY, True, SPACING, 0.99
    )[0]
    cycles = FREQUENCY * step * np.arange(steps)
    signal = 0.01 * np.sin(2 * np.pi * cycles) * (1 - np.cos(np.pi * np.clip(cycles / 4, 0, 1))) / 2
    return {
        "MaterialMap": labels,
        "MaterialProperties": table,
        "Frequency": FREQUENCY,
        "SourceMap": sources,
        "SourceFunctions": signal[None],
        "SpatialStep": SPACING,
        "DurationSimulation": (steps - 0.5) * step,
        "SensorMap": sensors,
        "Ox": np.zeros(shape),
        "Oy": np.zeros(shape),
        "Oz": sources.astype(float),
        "SelMapsSensorsList": ["Pressure"],
    }


def measure(given: dict[str, Any], **options: Any) -> str:
    start = time.perf_counter()
    results = PropagationModel().StaggeredFDTD_3D_with_relaxation(**given, **options, SILENT=1)
    seconds = time.perf_counter() - start
    run, cells = results[-1], given["MaterialMap"].size
    return (
        f"{1e9 * run['LoopSeconds'] / cells / run['TimeSteps']:.4f} ns a cell-step, {seconds:.2f} s in all, "
        f"{run['LoopSeconds']:.2f} s in the loop, {sum(run['DeviceBytes'].values()) / cells:.1f} bytes a cell"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--backend", choices=BACKENDS, default="cuda")
    parser.add_argument("--shape", type=int, nargs=3, default=(384, 384, 384))
    parser.add_argument("--filling", choices=("shell", "water", "solid"), default="shell")
    parser.add_argument("--steps", type=int, default=1100)
    parser.add_argument("--double", action="store_true")
    asked = parser.parse_args()
    given = arguments(tuple(asked.shape), asked.filling, asked.steps)
    print(measure(given, COMPUTING_BACKEND=BACKENDS[asked.backend], USE_SINGLE=not asked.double))


if __name__ == "__main__":
    main()
