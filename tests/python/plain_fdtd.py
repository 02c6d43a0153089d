"""The scheme in its plainest form, to test the fast one against: whole arrays, nine fields and a split layer."""

import itertools

import numpy as np
from fdtd_box import FIELDS

from lehmann.fdtd import PropagationModel

PAIRS = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)]


def along(axis, values):
    return values.reshape([-1 if other == axis else 1 for other in range(3)])


def difference(u, axis, forward):
    at = [np.roll(u, 2 - forward - n, axis) for n in range(4)]
    index = along(axis, np.arange(u.shape[axis]))
    is_narrow = (index == 0) | (index == index.max() - 1) if forward else index == 1
    return np.where(is_narrow, at[2] - at[1], 9 / 8 * (at[2] - at[1]) - (at[3] - at[0]) / 24) * (forward | (index > 0))


def mean_over(values, axes):
    for axis in axes:
        values = (values + np.roll(values, -1, axis)) / 2
    return values


def plain_run(case):
    """Sensors, RMS maps and peak maps, for a lossless fluid as material 0."""
    table, h, dt, width = case["MaterialProperties"], case["SpatialStep"], case["DT"], case["NDelta"]
    shape, kind = case["MaterialMap"].shape, case.get("TypeSource", 0)
    inside = np.pad(np.ones(np.array(shape) - 2 * width, bool), width)
    labels = case["MaterialMap"] * inside
    live = np.pad(np.ones(np.array(shape) - 1, bool), (0, 1)) & ~(case["ReflectorMask"] & inside)
    matrices = PropagationModel().CalculateMatricesForPropagation(labels, table, case["Frequency"], True, h, 1)
    density, mu, modulus, _, tau_p, tau_s, tau_sigma = (column[labels] for column in matrices[1:8])
    g = dt / (2 * tau_sigma)

    def damping(axis, forward):
        x = np.arange(shape[axis]) + forward / 2
        depth = np.maximum(0, np.maximum(width - x, x - (shape[axis] - width - 0.5))) / width
        return along(axis, 3 * table[:, 1].max() * np.log(1e5) / (2 * width * h) * depth**2)

    parts = {}

    def rate(name, u, axis, forward):
        """The change of one split part, for a unit coefficient."""
        before, d = parts.get((name, axis), 0), damping(axis, forward)
        parts[name, axis] = ((1 / dt - d / 2) * before + difference(u, axis, forward) / h) / (1 / dt + d / 2)
        return (parts[name, axis] - before) / dt

    state, memory = np.zeros((10, *shape)), np.zeros((6, *shape))
    v, stress = state[:3], state[3:9]
    squares, peaks, samples = np.zeros_like(state), np.zeros_like(state), []
    first = case["SensorStart"] * case["SensorSubSampling"]
    steps = int(np.ceil(case["DurationSimulation"] / dt))
    sources = (case["SourceMap"] > 0) & inside & live

    def finish_half(n, chosen, driven, weights, is_driven):
        state[chosen] *= live
        squares[chosen] += state[chosen] ** 2 * (n >= first)
        peaks[chosen] = np.maximum(peaks[chosen], state[chosen])
        if is_driven and n < case["SourceFunctions"].shape[1]:
            for field, weight in zip(driven, weights, strict=True):
                value = case["SourceFunctions"][case["SourceMap"][sources] - 1, n] * case[weight][sources]
                field[sources] = value + (kind % 2 == 0) * field[sources]

    for n in range(steps):
        normal = [rate("normal", v[a], a, False) for a in range(3)]
        theta = sum(normal)
        for m, (a, b) in enumerate(PAIRS):
            if a == b:
                across = 2 * mu * (theta - normal[a])
                elastic, defect = modulus * theta - across, modulus * tau_p * theta - tau_s * across
            else:
                with np.errstate(divide="ignore"):
                    elastic = (rate(m, v[a], b, True) + rate(m, v[b], a, True)) / mean_over(1 / mu, (a, b))
                defect = elastic * mean_over(tau_s, (a, b))
            after = ((1 - g) * memory[m] - 2 * g * defect) / (1 + g)
            stress[m] += dt * (elastic + defect + (memory[m] + after) / 2)
            memory[m] = after
        state[9] += dt * theta * density * table[labels, 1] ** 2 * inside
        finish_half(n, slice(3, 10), stress[:3], ["Ox"] * 3, kind >= 2)
        for a, b in itertools.product(range(3), repeat=2):
            buoyancy = np.where(inside, mean_over(1 / density, [a]), 1 / density)
            v[a] += dt * buoyancy * rate(f"v{a}", stress[PAIRS.index((min(a, b), max(a, b)))], b, a == b)
        finish_half(n, slice(0, 3), v, ["Ox", "Oy", "Oz"], kind < 2)
        if n >= first and n % case["SensorSubSampling"] == 0:
            samples.append(state.T[case["SensorMap"].T > 0])
    results = np.transpose(samples), np.sqrt(squares / (steps - first)) * inside, peaks * inside
    return [dict(zip(FIELDS, result, strict=True)) for result in results]
