"""The package's solver, against the command line and against theory."""

import dataclasses
import io
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import obspy
import pytest
from driver import CMTSOLUTION, REGION, RunDirectory, call, misfit
from obspy.core.inventory import Channel, Inventory, Network, Station
from small_region import EVENT, MOMENT, SETTINGS, STATIONS, blob, small_grid

import lehmann

ENVIRONMENT = {"PYTHONPATH": f"{Path(lehmann.__file__).parents[1]}:{Path(__file__).parent}"}


@pytest.fixture(scope="module")
def shared_solver():
    return lehmann.Solver(**SETTINGS)


@pytest.fixture
def solver(shared_solver):
    yield shared_solver
    shared_solver.progress = False
    if shared_solver.perturbation:
        shared_solver.perturb()


@pytest.fixture(scope="module")
def plain(shared_solver):
    return shared_solver.record(EVENT, STATIONS)


@pytest.fixture(scope="module")
def observed(shared_solver):
    shared_solver.perturb(vs=lambda *place: -0.03 * blob(*place))
    record = shared_solver.record(EVENT, STATIONS)
    shared_solver.perturb()
    return record


@pytest.fixture(scope="module")
def directory(tmp_path_factory, observed):
    """After `lehmann gradient`."""
    directory = RunDirectory(tmp_path_factory.mktemp("gradient"), REGION)
    (directory.path / "OBSERVED").mkdir()
    for trace in observed.to_stream():
        trace.write(str(directory.path / f"OBSERVED/{trace.id}.sac"), "SAC")
    directory.lehmann("gradient")
    return directory


def test_a_stream_has_the_command_lines_seismograms(plain, directory):
    stream = plain.to_stream()
    assert [trace.id for trace in stream][:4] == ["XX.MID..MXN", "XX.MID..MXE", "XX.MID..MXZ", "XX.WEST..MXN"]
    for trace in stream:
        times, values = directory.trace(trace.id.replace("..", "."))
        assert misfit(trace.data, values) < 1e-5
        assert trace.times(reftime=obspy.UTCDateTime(EVENT.time)) == pytest.approx(times, abs=1e-5)


def test_a_run_directory_gives_the_defaults_and_gets_no_file(directory):
    before = directory.files()
    with lehmann.Solver(directory.path, progress=False) as solver:
        fit = solver.gradient(parameters=["vs"])
        integral = np.sum(fit.kernels["vs"] * solver.points.volume)
    assert directory.files() == before
    assert fit.misfit == pytest.approx(directory.record()["misfit"], rel=1e-6)
    assert integral > 0  # the observations are of a slower model
    with pytest.raises(RuntimeError, match="closed"):
        solver.run()


def test_obspys_events_and_inventories_mean_what_their_files_do(solver, plain):
    event = obspy.read_events(io.BytesIO(b" " + CMTSOLUTION.encode()), "CMTSOLUTION")[0]  # its first column is blank
    sensor = Channel("BHZ", "", 41.5, 27, 0, 30000)
    stations = [Station("MID", 40, 25, 0), Station("DEEP", 41.5, 27, 0, [sensor])]
    stations.append(Station("GONE", 40, 26, 0, end_date=obspy.UTCDateTime(1990, 1, 1)))
    with pytest.warns(lehmann.InputWarning, match="GONE"):
        stream = solver.run(event, Inventory([Network("XX", stations)]))
    assert misfit(np.array([trace.data for trace in stream]), plain.values[[0, 2]].reshape(6, -1)) < 1e-5
    assert stream[0].stats.starttime == plain.to_stream()[0].stats.starttime


def test_obspy_rotates_as_the_solver_does(solver, plain):
    turned = solver.run(EVENT, STATIONS, rotate_seismograms_rt=True)
    for trace in plain.to_stream().copy().rotate("NE->RT"):
        assert misfit(trace.data, turned.select(id=trace.id)[0].data) < 1e-5


def test_forces_are_reciprocal(solver):
    def east_of_upward(first, second):
        return lehmann.Force(*first, 20, [0, 0, 1e15], half_duration=15), [("XX", "A", *second, 0, 20e3)]

    here, there = (39.5, 24.5), (40.5, 26)
    forward = solver.record(*east_of_upward(here, there)).values[0, 1]
    back = solver.record(lehmann.Force(*there, 20, [1e15, 0, 0], half_duration=15), [("XX", "B", *here, 0, 20e3)])
    assert misfit(back.values[0, 2], forward) < 5e-3


def test_a_denser_planet_with_the_same_speeds_moves_less():
    solver = lehmann.Solver(**SETTINGS, gravity=False)
    before = solver.record(EVENT, STATIONS).values
    solver.set_model(rho=2 * solver.model("rho"))
    assert misfit(2 * solver.record(EVENT, STATIONS).values, before) < 1e-3


def test_a_function_of_position_is_the_same_model_as_its_name():
    named = lehmann.Solver(**SETTINGS, model="1D_isotropic_prem")
    solver = lehmann.Solver(**SETTINGS)
    assert misfit(solver.record(EVENT, STATIONS).values, expected := named.record(EVENT, STATIONS).values) > 0.01
    names = ["rho", "vpv", "vph", "vsv", "vsh", "eta"]
    solver.set_model(**{name: lambda *_, name=name: named.model(name) for name in names})
    assert solver.model("vsh") == pytest.approx(named.model("vsh"), rel=1e-6)
    assert misfit(solver.record(EVENT, STATIONS).values, expected) < 1e-3


def test_points_fill_the_chunk_and_know_their_side_of_an_interface(solver):
    points = solver.points
    solid_angle = 4 * np.arcsin(np.sin(np.radians(5)) ** 2)
    assert points.volume.sum(dtype=float) == pytest.approx(solid_angle * (6371**3 - 6151**3) / 3, rel=1e-5)
    assert np.array_equal(points.depth < 24.4, solver.model("rho") < 3)  # PREM's Moho


def test_a_field_is_sampled_anywhere(solver):
    latitude, depth = np.array([38.1, 39.3, 60]), np.array([[0], [50.0]])
    values = solver.sample(blob, latitude, 23.7, depth)
    assert values[:, :2] == pytest.approx(blob(latitude[:2], 23.7, depth), abs=2e-3)
    assert np.isnan(values[:, 2]).all()


def test_smoothing_adds_its_variance(solver):
    def bell(width):
        return lambda latitude, longitude, _: np.exp(-0.5 * (np.radians(latitude - 40) * 6300 / width) ** 2) / width

    middle = (np.abs(solver.points.longitude - 25) < 2) & (np.abs(solver.points.depth - 71) < 30)
    smooth = solver.smooth(bell(80), horizontal=60, vertical=5)
    assert misfit(smooth[middle], bell(100)(*solver.points[:3])[middle]) < 0.01


@pytest.mark.parametrize("names", [["vs"], ["vp", "rho"], ["vsv", "vph", "eta"], ["vsh", "vpv", "qmu"]])
def test_kernels_are_derivatives_away_from_the_first_model_too(solver, observed, names):
    shape = blob(*solver.points[:3])
    start = {"vs": 0.02 * shape, "eta": -0.05 * shape, "rho": 0.03 * shape}
    solver.perturb(**start)
    fit = solver.gradient(EVENT, STATIONS, observed, parameters=names)
    step = {name: (0.1 if name == "qmu" else 0.003) * shape for name in names}
    ends = []
    for sign in (1, -1):
        solver.perturb(**start | {name: start.get(name, 0) + sign * step[name] for name in names})
        ends.append(solver.misfit(EVENT, STATIONS, observed).misfit)
    parts = [np.sum(fit.kernels[name] * step[name] * solver.points.volume, dtype=float) for name in names]
    assert sum(parts) == pytest.approx((ends[0] - ends[1]) / 2, abs=0.01 * np.abs(parts).sum())


def test_a_misfit_of_ones_own_has_its_kernel(solver):
    def energy(record):
        forces = np.zeros_like(record.values)
        forces[1, 1] = record.values[1, 1] * np.sin(np.linspace(0, np.pi, forces.shape[-1])) ** 2
        return 0.5 * record.interval * np.sum(forces * record.values, dtype=float), forces

    arguments, shape = (EVENT, STATIONS, energy), blob(*solver.points[:3])
    kernel = solver.gradient(*arguments, parameters=["vs"], rotate_seismograms_rt=True).kernels["vs"]
    ends = []
    for step in (0.003, -0.003):
        solver.perturb(vs=step * shape)
        ends.append(solver.misfit(*arguments, rotate_seismograms_rt=True).misfit)
    assert np.sum(kernel * shape * solver.points.volume) == pytest.approx((ends[0] - ends[1]) / 0.006, rel=0.01)


def test_observations_are_placed_by_their_dates(solver, plain):
    late = plain.to_stream().copy().interpolate(3.0, "lanczos", a=20)
    for trace in late:
        trace.stats.starttime += 1.25
    fit = solver.misfit(EVENT, STATIONS, late, [("XX.WEST", "Z", 0, 110, 2)], misfit_type="traveltime")
    (measurement,) = fit.measurements
    assert measurement[:5] == ("XX.WEST", "Z", 0, 110, 2)
    assert measurement.delay == pytest.approx(1.25, rel=0.1)
    assert fit.misfit == pytest.approx(measurement.delay**2)


def test_the_objective_has_its_true_gradient(solver, observed):
    objective = lehmann.Objective(
        solver, [(EVENT, STATIONS, observed)], small_grid(), parameters=["vs", "vp"], unit=0.01
    )
    x, direction = np.random.default_rng(1).normal(size=(2, objective.size))
    value, gradient = objective(x)
    slope = (objective(x + direction)[0] - objective(x - direction)[0]) / 2
    assert value == 1
    assert gradient @ direction == pytest.approx(slope, rel=0.01)


def test_errors_are_those_of_the_command_line(tmp_path):
    directory = RunDirectory(tmp_path, REGION | {"ATTENUATON": "yes", "NEX_XI": 3})
    printed = directory.lehmann("check", tmp_path, status=2).stderr
    with pytest.raises(lehmann.InputError) as raised:
        lehmann.Solver(tmp_path)
    assert isinstance(raised.value, ValueError)
    assert str(raised.value) == printed.strip()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda s: s.run(EVENT, [("XX", "A", 138, 40)]), "(?s)stations:1: error: latitude = 138.* swapped"),
        (lambda s: s.run(EVENT, [("XX", "A B", 40, 25)]), "not one word"),
        (lambda s: s.run(dataclasses.replace(EVENT, latitude=0), STATIONS), "outside the mesh"),
        (lambda s: s.run(dataclasses.replace(EVENT, depth=np.nan), STATIONS), "depth"),
        (lambda s: s.run(lehmann.MomentTensor(40, 25, 9, MOMENT[:5]), STATIONS), "6 numbers"),
        (lambda s: s.run("no-such-file", STATIONS), "no-such-file"),
        (lambda s: s.run(EVENT, STATIONS, gravity=False), "needs a solver of its own"),
        (lambda s: s.run(EVENT, STATIONS, nstepp=5), "is it NSTEP"),
        (lambda s: s.misfit(EVENT, STATIONS, obspy.read()), "nothing to measure"),
        (lambda s: s.gradient(EVENT, STATIONS, obspy.read(), parameters=["beta"]), "allowed: rho, vp"),
        (lambda s: s.gradient(EVENT, STATIONS, lambda record: (0, [1]), nstep=20), "derivative has the shape"),
        (lambda s: s.set_model(vs=4500), "at latitude .* vsv = 4"),
        (lambda s: s.set_model(vs=-1), "at latitude"),
        (lambda s: s.set_model(qmu=1), "Q of at least"),
        (lambda s: s.perturb(vp=-0.7), "positive strain energy"),
        (lambda s: s.perturb(vs=np.inf), r"vs\[0\] is inf"),
        (lambda s: s.perturb(vs=[1, 2]), "shape"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(solver, mistake, message):
    before = solver.model("vs")
    with pytest.raises(lehmann.InputError, match=message):
        mistake(solver)
    assert np.array_equal(solver.model("vs"), before)


def test_a_station_outside_is_left_out_with_a_warning(solver):
    with pytest.warns(lehmann.InputWarning, match="XX.FAR is outside"):
        record = solver.record(EVENT, [("XX", "FAR", 0, 0), STATIONS[0]], nstep=20)
    assert [station.code for station in record.stations] == ["XX.MID"]
    with pytest.warns(lehmann.InputWarning, match="no stations"):
        assert not solver.run(EVENT, [], nstep=20)


def test_ctrl_c_from_another_thread_stops_a_run_and_leaves_the_solver_sound(solver, plain):
    started = threading.Event()
    solver.progress = lambda *_: started.set()
    # The thread gets its turn only if the run has released the GIL.
    threading.Thread(target=lambda: started.wait() and os.kill(os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        solver.record(EVENT, STATIONS[:1], nstep=400_000)
    assert np.array_equal(solver.record(EVENT, STATIONS).values, plain.values)
    assert np.float32(1e-30) * np.float32(1e-10) > 0  # the solver flushes such numbers to zero, but only for itself


def test_an_instability_is_raised_and_leaves_the_solver_sound(solver, plain):
    with pytest.raises(lehmann.Instability, match="unstable"):
        solver.record(EVENT, STATIONS, time_step_factor=1.2)
    assert np.array_equal(solver.record(EVENT, STATIONS).values, plain.values)


def test_progress_is_reported_to_the_end_of_each_stage(solver, observed):
    last = {}
    solver.progress = lambda stage, done, total: last.update({stage: done / total})
    solver.gradient(EVENT, STATIONS, observed, nstep=200)
    assert last == {"Solving": 1, "Adjoint": 1}


def test_arrays_need_neither_obspy_nor_matplotlib():
    script = """if True:
        import sys, lehmann
        from small_region import *
        lehmann.Solver(**SETTINGS).record(EVENT, STATIONS, nstep=20)
        assert not {"obspy", "matplotlib", "scipy", "mpi4py"} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", script], env=os.environ | ENVIRONMENT, check=True)


def test_ranks_of_mpi4py_share_meshes_and_events(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", ENVIRONMENT["PYTHONPATH"])
    done = call([sys.executable, "-m", "mpi4py", Path(__file__).with_name("on_three_ranks.py")], ranks=3, timeout=600)
    assert done.stdout.count("agrees") == 3
