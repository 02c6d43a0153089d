"""Recovers a checkerboard of shear speed from surface waves: checkerboard.py [SQUARES [ITERATIONS]]"""

import sys

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

import lehmann

squares = int(sys.argv[1]) if len(sys.argv) > 1 else 6
iterations = int(sys.argv[2]) if len(sys.argv) > 2 else 12
edge = 2.0 * squares  # the board reaches this far from latitude 0, longitude 0, in degrees


def checkerboard(latitude: ArrayLike, longitude: ArrayLike, depth: ArrayLike) -> ArrayLike:
    """Squares of 4 degrees, which are up to 3% faster and slower at a depth of 90 km."""
    north, east = (np.sin(np.pi * np.clip(np.add(angle, edge), 0, 2 * edge) / 4) for angle in (latitude, longitude))
    return np.asarray(0.03 * north * east * np.exp(-((np.subtract(depth, 90) / 80) ** 2)))


solver = lehmann.Solver(
    nchunks=1,
    angular_width_xi_in_degrees=2 * edge + 4,
    angular_width_eta_in_degrees=2 * edge + 4,
    regional_mesh_cutoff=True,
    shortest_period=38,
    record_length_in_minutes=1.5 + 1.4 * edge / 2,
    dt=1.0,
    progress=False,
)
random = np.random.default_rng(1)
line = np.linspace(-edge, edge, 2 * squares + 1)
stations = [lehmann.Station("XX", f"S{i}_{j}", y, x) for i, y in enumerate(line) for j, x in enumerate(line)]
places = [(y, x) for y in line[::4] for x in line[::4]]
events = [lehmann.MomentTensor(y + 0.7, x - 0.7, 30, 1e18 * random.normal(size=6), half_duration=15) for y, x in places]

# The observations come from the true model. The inversion starts from PREM.
solver.perturb(vs=checkerboard)
observations = [(event, stations, solver.record(event, stations)) for event in events]
solver.perturb()

axis = np.arange(-edge - 1, edge + 1.1, 0.5)
grid = lehmann.Grid(axis, axis, np.arange(0, 301, 20), smoothing=(60, 25))
objective = lehmann.Objective(solver, observations, grid, parameters=["vs"], misfit_type="phase")
result = minimize(objective, np.zeros(objective.size), jac=True, method="L-BFGS-B", options={"maxiter": iterations})

latitude, longitude, depth = grid.nodes()
true, found = np.asarray(checkerboard(latitude, longitude, depth)), objective.perturbation(result.x)["vs"]
covered = (abs(latitude) <= edge) & (abs(longitude) <= edge) & (depth <= 200)
print(f"{solver}\n{len(events)} events, {result.nfev} evaluations; the misfit fell to {result.fun:.4f} of its start")
print(f"correlation {np.corrcoef(true[covered], found[covered])[0, 1]:.3f}")
np.savez("checkerboard.npz", true=true, found=found, axis=axis, depths=grid.depths, misfits=objective.misfits)
