"""The kernel of a P wave's traveltime at a distance of 40 degrees, from a misfit function of one's own."""

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import ArrayLike

import lehmann

ARRIVAL, WIDTH = 445, 100  # of the window, in s


def delay(record: lehmann.Seismograms) -> tuple[float, ArrayLike]:
    """The delay of the vertical trace s in the window w:  delta T = -integral(w s' delta s dt) / integral(w s'² dt)"""
    window = np.cos(np.pi * np.clip((record.times - ARRIVAL) / WIDTH, -0.5, 0.5)) ** 2
    velocity = np.gradient(record.values[0, 2].astype(float), record.interval)
    derivative = np.zeros_like(record.values)
    derivative[0, 2] = -window * velocity / np.sum(window * velocity**2 * record.interval)
    return 0, derivative


solver = lehmann.Solver(
    nchunks=1,
    angular_width_xi_in_degrees=54,
    angular_width_eta_in_degrees=26,
    regional_mesh_cutoff=True,
    regional_mesh_cutoff_depth=2200,
    model="1D_isotropic_prem",
    shortest_period=45,
    record_length_in_minutes=(ARRIVAL + WIDTH / 2) / 60,
)
explosion = lehmann.MomentTensor(0, -20, 100, [1e18, 1e18, 1e18, 0, 0, 0], half_duration=20)
kernels = solver.gradient(explosion, [lehmann.Station("XX", "FAR", 0, 20)], delay, parameters=["vp", "vs"]).kernels

# A planet that is 1% faster everywhere takes 1% off the traveltime, and changes the pulse a little.
traveltime = -np.sum((kernels["vp"] + kernels["vs"]) * solver.points.volume, dtype=float)
print(f"the kernels add up to {traveltime:.0f} s")

figure, (along, across) = plt.subplots(1, 2, figsize=(8.5, 3), width_ratios=[2, 1], layout="constrained")
depth = np.linspace(0, 2100, 141)[:, None]
for panel, reach, title in [(along, 25, "Along the path"), (across, 12, "Across its middle")]:
    degrees = np.linspace(-reach, reach, 12 * reach)
    values = solver.sample(kernels["vp"], degrees * (panel is across), degrees * (panel is along), depth)
    x, y = (6371 - depth) * np.sin(np.radians(degrees)), (6371 - depth) * np.cos(np.radians(degrees))
    colours = panel.pcolormesh(x, y, 1e7 * values, cmap="RdBu", vmin=-3, vmax=3, shading="gouraud")
    panel.set(title=title, aspect=1, frame_on=False, xticks=[], yticks=[])
figure.colorbar(colours, label="Kernel of vp (10⁻⁷ s/km³)", shrink=0.8, extend="both")
figure.savefig("banana_doughnut.png", dpi=100)
