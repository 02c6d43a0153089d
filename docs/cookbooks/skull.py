"""Focus ultrasound through a piece of skull, and draw the beam with and without it."""

import argparse
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from lehmann.fdtd import ListDevices, PropagationModel

# Density [kg/m³], P and S speed [m/s], P and S attenuation [Np/m] at 500 kHz.
WATER, BONE, BRAIN = (1000, 1500, 0, 0, 0), (1850, 2800, 1550, 46, 146), (1040, 1560, 0, 3.5, 0)
LAYER = 12  # cells that absorb, on every side
WIDTH, LENGTH, APERTURE, FOCUS = 0.044, 0.062, 0.040, 0.040  # m


def beam(frequency: float, backend: int, with_skull: bool) -> dict[str, Any]:
    """The amplitude of the pressure [Pa] and the labels on the plane y = 0, with their coordinates [m]."""
    spacing = WATER[1] / frequency / 7
    across = spacing * np.arange(-round(WIDTH / 2 / spacing) - LAYER, round(WIDTH / 2 / spacing) + LAYER + 1)
    along = spacing * np.arange(-LAYER, round(LENGTH / spacing) + LAYER)
    x, y, z = np.meshgrid(across, across, along, indexing="ij", sparse=True)

    # A shell 6 mm thick, whose centre lies off the beam's axis. Loss grows in proportion to the frequency.
    radius = np.sqrt((x - 0.012) ** 2 + y**2 + (z - 0.080) ** 2)
    labels = np.select([radius < 0.064, radius < 0.070], [2, 1]).astype(np.uint32) * with_skull
    table = np.array([WATER, BONE, BRAIN]) * [1, 1, 1, frequency / 5e5, frequency / 5e5]

    model = PropagationModel()
    step = model.CalculateMatricesForPropagation(labels, table, frequency, True, spacing, 0.99)[0]

    # A flat array of rings, each delayed so that all arrive at the focus together.
    rings = np.rint(np.hypot(x, y) / spacing).astype(np.uint32)
    sources = (rings + 1) * (rings * spacing <= APERTURE / 2) * (z == 0)
    paths = np.hypot(spacing * np.arange(sources.max()), FOCUS)
    times = np.arange(0, 1.2 * LENGTH / WATER[1] + 8 / frequency, step)
    cycles = frequency * (times - (paths.max() - paths[:, None]) / WATER[1])
    signals = 0.01 * np.sin(2 * np.pi * cycles) * np.sin(np.pi / 2 * np.clip(cycles / 3, 0, 1)) ** 2

    # The RMS map is taken from SensorStart on: over the last two periods, when the beam is steady.
    none = np.zeros(labels.shape)
    _, _, rms, _ = model.StaggeredFDTD_3D_with_relaxation(
        labels, table, frequency, sources, signals, spacing, times[-1], none,
        Ox=none, Oy=none, Oz=none + 1, NDelta=LAYER, COMPUTING_BACKEND=backend,
        SensorSubSampling=1, SensorStart=len(times) - 1 - round(2 / frequency / step),
    )  # fmt: skip
    inside = slice(LAYER, -LAYER)
    plane = inside, len(across) // 2, inside
    return {
        "x": across[inside],
        "z": along[inside],
        "labels": labels[plane],
        "amplitude": 2**0.5 * rms["Pressure"][plane],
    }


def at_focus(plane: dict[str, Any]) -> float:
    """The largest amplitude behind the bone [Pa]."""
    behind: NDArray[np.float32] = plane["amplitude"][:, plane["z"] > 0.025]
    return float(behind.max())


def draw(planes: list[dict[str, Any]], path: str) -> None:
    figure = Figure(figsize=(8.4, 3.2), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for panel, plane, title in zip(panels, planes, ("Water", "Skull"), strict=True):
        z, x = 1e3 * plane["z"], 1e3 * plane["x"]
        image = panel.pcolormesh(z, x, plane["amplitude"] / 1e3, vmin=0, vmax=at_focus(planes[0]) / 1e3, cmap="magma")
        if plane["labels"].any():
            panel.contour(z, x, plane["labels"] == 1, [0.5], colors="white", linewidths=0.7)
        panel.set(title=f"{title}: {at_focus(plane) / 1e3:.0f} kPa at the focus", xlabel="z (mm)", aspect="equal")
    panels[0].set_ylabel("x (mm)")
    figure.colorbar(image, label="Pressure amplitude (kPa)", shrink=0.85)
    figure.savefig(path, dpi=90)


def main(words: list[str] | None = None) -> list[float]:
    backends = {"cpu": 0, "cuda": 1, "opencl": 2}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("picture", nargs="?", default="skull.png")
    parser.add_argument("--backend", choices=backends, default="cuda" if ListDevices(1) else "cpu")
    parser.add_argument("--frequency", type=float, default=5e5, help="in Hz")
    asked = parser.parse_args(words)
    planes = [beam(asked.frequency, backends[asked.backend], with_skull) for with_skull in (False, True)]
    draw(planes, asked.picture)
    return [at_focus(plane) for plane in planes]


if __name__ == "__main__":
    main()
