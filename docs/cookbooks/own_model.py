"""A slow body in the upper mantle, as a function of position, and what it does to Rayleigh waves."""

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

import lehmann

Array = NDArray[np.float32]


def body(latitude: Array, longitude: Array, depth: Array) -> Array:
    """The logarithm of a factor on the shear speed: 10% slower at its centre, and nothing in the crust."""
    bell = np.exp(-((latitude / 2.5) ** 2) - (longitude / 2.5) ** 2 - ((depth - 100) / 120) ** 2)
    return np.where(depth > 24.4, -0.1 * bell, 0)


solver = lehmann.Solver(
    nchunks=1,
    angular_width_xi_in_degrees=22,
    angular_width_eta_in_degrees=18,
    regional_mesh_cutoff=True,
    shortest_period=35,
    record_length_in_minutes=10,
)
event = lehmann.MomentTensor(0, -8, 20, [1e18, 0, -1e18, 0, 0, 0], half_duration=20)
latitudes = np.linspace(-6, 6, 7)
stations = [lehmann.Station("XX", f"S{number}", latitude, 8) for number, latitude in enumerate(latitudes)]

plain = solver.record(event, stations)
solver.perturb(vs=body, vp=lambda *place: 0.5 * body(*place))
changed = solver.record(event, stations)

figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3.4), sharey=True, layout="constrained")
north, east = np.linspace(-8, 8, 65), np.linspace(-10, 10, 81)
speeds = solver.sample(solver.model("vs"), north[:, None], east, 100)
figure.colorbar(left.pcolormesh(east, north, speeds, cmap="magma"), label="vs at 100 km (km/s)")
left.plot([event.longitude], [event.latitude], "k*", [8] * len(latitudes), latitudes, "kv")
left.set(xlabel="Longitude (°)", ylabel="Latitude (°)")
for record, label, colour in [(plain, "PREM", "grey"), (changed, "with the body", "crimson")]:
    lines = right.plot(record.times, latitudes + record.values[:, 2].T / abs(plain.values[:, 2]).max(), color=colour)
    lines[0].set_label(label)
right.set(xlabel="Time (s)", xlim=(200, 600))
right.legend(loc="upper left", ncols=2, frameon=False, borderpad=0)
figure.savefig("own_model.png", dpi=100)
