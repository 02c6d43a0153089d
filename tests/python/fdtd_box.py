"""What the tests of the finite differences share."""

import numpy as np

from lehmann.fdtd import PropagationModel

FIELDS = ["Vx", "Vy", "Vz", "Sigmaxx", "Sigmayy", "Sigmazz", "Sigmaxy", "Sigmaxz", "Sigmayz", "Pressure"]
WATER, BONE, BRAIN = (1000, 1500, 0, 0, 0), (1850, 2800, 1550, 46, 146), (1040, 1560, 0, 3.5, 0)
PLASTIC, AIR = (1200, 2300, 1100, 0, 0), (1.2, 340, 0, 0, 0)


def solve(**arguments):
    return PropagationModel().StaggeredFDTD_3D_with_relaxation(**{"COMPUTING_BACKEND": 0, "SILENT": 1} | arguments)


def step_for(labels, table, frequency, spacing):
    return PropagationModel().CalculateMatricesForPropagation(labels, table, frequency, True, spacing, 0.99)[0]


def marked(shape, cells):
    volume = np.zeros(shape, np.uint32)
    volume[tuple(np.transpose(cells))] = 1
    return volume


def misfit(values, expected):
    return np.linalg.norm(np.subtract(values, expected)) / np.linalg.norm(expected)


def random_case(seed, shape=(21, 18, 37), steps=40, **changes):
    """Blocks of four materials and a few reflectors, shaken in many cells, with everything recorded."""
    rng = np.random.default_rng(seed)
    labels = np.zeros(shape, np.uint32)
    for label in (1, 2, 3, 1):
        corner = rng.integers(2, np.array(shape) - 6)
        labels[tuple(slice(first, first + size) for first, size in zip(corner, rng.integers(2, 9, 3), strict=True))] = (
            label
        )
    table = np.array([WATER, BONE, BRAIN, PLASTIC], float)
    step = 0.98 * step_for(labels, table, 5e5, 4e-4)
    weights = {
        name: rng.normal(size=shape) for name in ("Ox", "Oy", "Oz")[: 1 if changes.get("TypeSource", 0) > 1 else 3]
    }
    return {
        "MaterialMap": labels,
        "MaterialProperties": table,
        "Frequency": 5e5,
        "SourceMap": (rng.integers(1, 3, shape) * (rng.random(shape) < 0.03)).astype(np.uint32),
        "SourceFunctions": rng.normal(size=(2, steps // 2)),
        "SpatialStep": 4e-4,
        "DurationSimulation": (steps - 0.5) * step,
        "SensorMap": (rng.random(shape) < 0.02).astype(np.uint32),
        "ReflectorMask": rng.random(shape) < 0.002,
        "DT": step,
        "NDelta": 4,
        "SelRMSorPeak": 3,
        "SelMapsRMSPeakList": FIELDS,
        "SelMapsSensorsList": FIELDS,
        "SensorSubSampling": 3,
        "SensorStart": 2,
        **weights,
        **changes,
    }
