"""For test_solver.py: ranks 0 and 1 share a mesh, and rank 2, which has one to itself, is their reference."""

import dataclasses

import numpy as np
from mpi4py import MPI
from small_region import EVENT, SETTINGS, STATIONS, blob

import lehmann

world = MPI.COMM_WORLD
solver = lehmann.Solver(**SETTINGS | {"nstep": 400}, comm=world, group=world.rank // 2)


def require_agreement(values, tolerance):
    reference = world.bcast(values, root=2)
    assert np.linalg.norm(values - reference) <= tolerance * np.linalg.norm(reference) > 0


def raised_by(call):
    try:
        call()
    except (lehmann.InputError, KeyboardInterrupt) as error:
        return repr(error)
    return ""


solver.perturb(vs=lambda *place: -0.03 * blob(*place))
observed = solver.record(EVENT, STATIONS)
require_agreement(observed.values, 1e-4)
require_agreement(solver.sample(solver.smooth(blob, 100, 20), np.arange(37, 43), np.arange(22, 28), 40), 5e-3)
# Only one rank of the pair has this place, but both have to hear of it.
assert "at latitude" in raised_by(lambda: solver.perturb(vs=lambda lat, lon, _: 1.0 * (lat > 44) * (lon > 30)))


def interrupt(*_):
    raise KeyboardInterrupt


solver.progress = interrupt
assert "KeyboardInterrupt" in raised_by(lambda: solver.record(EVENT, STATIONS))
solver.progress = False

# Each group gets one event. The second has twice the first's amplitude, and so four times its misfit and gradient.
solver.perturb()
fit = solver.gradient(EVENT, STATIONS, observed, parameters=["vs"])
louder = (
    dataclasses.replace(EVENT, moment=2 * EVENT.moment),
    STATIONS,
    dataclasses.replace(observed, values=2 * observed.values),
)
grid = lehmann.Grid([30, 50], [10, 40], [0, 300])
objective = lehmann.Objective(solver, [(EVENT, STATIONS, observed), louder], grid)
value, gradient = objective(np.zeros(objective.size))
whole = world.bcast(np.sum(fit.kernels["vs"] * solver.points.volume, dtype=float) / fit.misfit, root=2)
assert np.isclose(objective.misfits[0], 5 * fit.misfit, rtol=1e-3, atol=0)
assert np.isclose(gradient.sum(), objective.unit * whole, rtol=1e-3, atol=0)
require_agreement(gradient, 1e-12)
print("agrees")
