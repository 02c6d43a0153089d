"""What scripts rely on: arguments, results and errors."""

import _thread
import runpy
import threading
from pathlib import Path

import numpy as np
import pytest
from fdtd_box import AIR, BONE, BRAIN, FIELDS, PLASTIC, WATER, marked, misfit, random_case, solve, step_for
from plain_fdtd import plain_run

from lehmann.errors import InputWarning
from lehmann.fdtd import ListDevices, PropagationModel

SHAPE = (21, 18, 37)


def assert_alike(results, expected, tolerance):
    for ours, theirs in zip(results, expected, strict=True):
        for name in theirs:
            assert misfit(ours[name], theirs[name]) <= tolerance, name


@pytest.mark.parametrize("kind", range(4))
def test_every_kind_of_source_agrees_with_the_plain_scheme(kind):
    case = random_case(kind, TypeSource=kind, steps=30)
    expected = plain_run(case)
    for is_single, tolerance in (True, 1e-5), (False, 1e-12):
        sensors, _, rms, peaks, _ = solve(**case, USE_SINGLE=is_single)
        assert rms["Vx"].dtype == (np.float32 if is_single else np.float64)
        assert_alike([sensors, rms, peaks], expected, tolerance)


def test_a_long_table_of_materials_agrees_with_the_plain_scheme():
    rng, case = np.random.default_rng(5), random_case(5, steps=20)
    case["MaterialProperties"] = np.r_[[WATER], BONE * rng.uniform(0.85, 0.95, (3000, 5))]
    case["MaterialMap"] = rng.integers(3001, size=SHAPE) * (case["MaterialMap"] > 0)
    sensors, _, rms, peaks, _ = solve(**case)
    assert_alike([sensors, rms, peaks], plain_run(case), 1e-5)


@pytest.mark.parametrize("backend", [1, 2], ids=["cuda", "opencl"])
@pytest.mark.parametrize("is_single", [True, pytest.param(False, marks=pytest.mark.long)])
def test_other_back_ends_agree_with_the_cpu(backend, is_single):
    if not ListDevices(backend):
        pytest.skip("no such device")
    moments = [[10.2, 9, 35.7, 1, *np.arange(6) * 1e3]]
    case = random_case(6, FreeSurface=True, MomentSources=moments, USE_SINGLE=is_single)
    device = {"COMPUTING_BACKEND": backend, "DefaultGPUDeviceName": ListDevices(backend)[0]}
    automatic = solve(**case, **device)[:4]
    assert_alike(automatic, solve(**case)[:4], 1e-5 if is_single else 1e-12)
    assert_alike(solve(**case, **device, ManualLocalSize=[4, 4, 8], ManualGroupSize=[3, 1, 1])[:4], automatic, 0)


def test_results_have_the_shapes_and_the_names_that_scripts_expect():
    case = random_case(7, SelMapsSensorsList=["Pressure", "Vx"], SelMapsRMSPeakList=["Vz"], SensorSubSampling=1)
    step, (n1, n2, n3) = case["DT"], SHAPE
    sensors, last, rms, peaks, parameters, snapshots = solve(**case, IntervalSnapshots=12.9 * step)
    assert list(sensors) == ["time", "Vx", "Pressure"]
    assert sensors["time"] == pytest.approx(np.arange(2, 40) * step)
    assert list(rms) == list(peaks) == ["Vz"]
    assert {name: volume.shape for name, volume in last.items()} == {
        **{"Vx": (n1 + 1, n2, n3), "Vy": (n1, n2 + 1, n3), "Vz": (n1, n2, n3 + 1)},
        **dict.fromkeys(["Sigma_xx", "Sigma_yy", "Sigma_zz", "Pressure"], SHAPE),
        **dict.fromkeys(["Sigma_xy", "Sigma_xz", "Sigma_yz"], (n1 + 1, n2 + 1, n3 + 1)),
    }
    assert [parameters[name] for name in ("N1", "N2", "N3", "TimeSteps", "DT", "PMLThickness")] == [*SHAPE, 40, step, 4]

    assert np.array_equal(parameters["IndexSensorMap"], 1 + np.flatnonzero(case["SensorMap"].T))
    cells = np.unravel_index(parameters["IndexSensorMap"] - 1, SHAPE, order="F")
    density, speed = case["MaterialProperties"][case["MaterialMap"][cells], :2].T
    assert np.array_equal(last["Vx"][cells], sensors["Vx"][:, -1])
    assert misfit(last["Pressure"][cells] * density * speed**2 / 4e-4, sensors["Pressure"][:, -1]) < 1e-6

    assert [snapshot["time"] for snapshot in snapshots] == pytest.approx(np.array([13, 26, 39]) * step)
    mean_stress = (last["Sigma_xx"] + last["Sigma_yy"] + last["Sigma_zz"])[:, :, n3 // 2] / 3
    assert misfit(snapshots[-1]["V"], mean_stress) < 1e-6

    for choice, maps in (1, rms), (2, peaks):
        _, _, only, _ = solve(**case | {"SelRMSorPeak": choice})
        assert np.array_equal(only["Vz"], maps["Vz"])


def test_a_fluid_has_no_shear_and_a_run_needs_no_sensors():
    case = random_case(8, SensorMap=np.zeros(SHAPE), IntervalSnapshots=1)
    case["MaterialMap"] &= 2
    sensors, last, rms, _, parameters, snapshots = solve(**case)
    assert sensors["Vx"].shape == (0, len(sensors["time"]))
    assert snapshots == []
    assert not np.any([rms["Sigmaxy"].max(), np.abs(last["Sigma_yz"]).max()])
    assert np.array_equal(last["Sigma_xx"], last["Sigma_zz"])
    assert parameters["DeviceBytes"]["fields"] < 0.51 * solve(**random_case(8))[-1]["DeviceBytes"]["fields"]


def test_arrays_may_have_any_type_and_order():
    case = random_case(9)
    expected = solve(**case)[:4]
    other = {
        "MaterialMap": np.asfortranarray(case["MaterialMap"], np.int16),
        "SourceMap": case["SourceMap"][::-1].astype(">f8")[::-1],
        "SensorMap": np.asfortranarray(case["SensorMap"] > 0),
        "Ox": case["Ox"][:, :, ::-1].copy()[:, :, ::-1],
        "MaterialProperties": case["MaterialProperties"].tolist(),
        "SelMapsSensorsList": np.array(FIELDS[::-1]),
        "NDelta": np.uint32(4),
    }
    assert_alike(solve(**case | other)[:4], expected, 0)


def test_superposition_is_the_mean_of_its_staircases():
    labels, fractions = np.zeros(SHAPE, np.uint32), np.zeros(SHAPE)
    labels[6:14, 6:12, 10:20], fractions[6:14, 6:12, 10:20] = 1, 1
    fractions[6:14, 6:12, 19] = 0.3
    fractions[5, 6:12, 10:19] = 0.6  # these borrow their label
    labels[8, 8, 28], fractions[8, 8, 28] = 3, 1  # an island, which goes
    low, high = np.zeros((2, *SHAPE), np.uint32)
    low[6:14, 6:12, 19] = low[5:14, 6:12, 10:19] = high[5:14, 6:12, 10:19] = 1

    names = ["Vz", "Sigmaxx", "Sigmaxy"]
    case = random_case(10, SelMapsSensorsList=names, SensorSubSampling=1, SensorStart=0, TypeSource=2)
    copies = [solve(**case | {"MaterialMap": copy}) for copy in (low, high)]
    sensors, last, rms, _, parameters = solve(
        **case | {"MaterialMap": labels}, SPP_ZONES=2, SPP_VolumeFraction=fractions
    )
    means = [{name: (copies[0][n][name] + copies[1][n][name]) / 2 for name in copies[0][n]} for n in (0, 1)]
    assert_alike([sensors, last], means, 1e-5)
    cells = np.unravel_index(parameters["IndexSensorMap"] - 1, SHAPE, order="F")
    inside = rms["Vz"][cells] > 0
    assert misfit(rms["Vz"][cells][inside], np.sqrt(np.mean(sensors["Vz"][inside] ** 2, axis=1))) < 1e-5


def test_the_table_is_fitted_and_gives_the_known_step():
    table, omega = np.array([WATER, BONE, BRAIN]), 2 * np.pi * 5e5
    step, density, mu, modulus, lame, tau_p, tau_s, tau_sigma, p, s = (
        PropagationModel().CalculateMatricesForPropagation(
            np.zeros(3), table, 5e5, True, 3.75e-4, 0.99, QCorrection=[1, 1, 2]
        )
    )
    assert step == pytest.approx(62.5186e-9, rel=1e-5)
    assert p["Qdesired"] == pytest.approx(omega / 2 / (table[1:, 1] * table[1:, 3]) * [1, 2])
    assert np.r_[tau_p[1:], tau_s[1]] * (np.r_[p["Qdesired"], s["Qdesired"]] - 1) / 2 == pytest.approx(1.0004, abs=1e-4)
    assert np.mean(s["Qres"][0]) == pytest.approx(s["Qdesired"][0], rel=1e-3)
    assert (p["Spectrum"][[0, -1]] * tau_sigma[0]).tolist() == pytest.approx([0.95, 1.05])
    assert 1 / np.sqrt(density / (modulus * (1 + tau_p * 1j / (1 + 1j)))).real == pytest.approx(table[:, 1])
    assert lame == pytest.approx(modulus - 2 * mu)
    assert step_for([0], [WATER, PLASTIC], 5e5, 1) == pytest.approx(0.99 * 6 / 7 / 3**0.5 / PLASTIC[1])


def test_checking_only_runs_nothing():
    case = random_case(11, CheckOnlyParams=True, COMPUTING_BACKEND=1)
    assert solve(**case) == (True, pytest.approx(case["DT"] / 0.98))
    case["MaterialProperties"][3, 2] = 2200
    assert solve(**case)[0] is False


def changed(name, index, value):
    array = random_case(0)[name].astype(float)
    array[index] = value
    return {name: array}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"SensorMap": np.zeros((21, 18, 36))}, r"SensorMap has the shape \(21, 18, 36\)\n.*\(21, 18, 37\)"),
        ({"MaterialMap": np.zeros((21, 18))}, r"MaterialMap has the shape \(21, 18\)"),
        ({"MaterialMap": np.zeros((2, 2, 2, 2))}, r"MaterialMap has the shape \(2, 2, 2, 2\)"),
        ({"MaterialMap": np.broadcast_to(0, (4000,) * 3)}, "use more ranks"),
        (changed("MaterialMap", (20, 1, 2), 4), r"MaterialMap\[20, 1, 2\] = 4 .*\n.*0 to 3"),
        (changed("MaterialMap", (3, 1, 2), 0.5), r"MaterialMap\[3, 1, 2\] = 0.5"),
        (changed("SourceMap", (0, 0, 0), 3), r"SourceMap\[0, 0, 0\] = 3"),
        (changed("SourceFunctions", (1, 7), np.nan), r"SourceFunctions\[1, 7\] = nan"),
        (changed("Oy", ..., np.inf), r"Oy\[.*\] = inf"),
        (changed("ReflectorMask", (1, 1, 1), 2), "0 or 1"),
        (changed("MaterialProperties", (2, 0), 0), r"MaterialProperties\[2, 0\] = 0 .*\n.*density"),
        (changed("MaterialProperties", (3, 2), 2200), "Poisson ratio"),
        (changed("MaterialProperties", (1, 3), 4600), "means Q = 0.122"),
        ({"MaterialProperties": np.ones((4, 3))}, r"MaterialProperties has the shape \(4, 3\)"),
        ({"Ox": np.array([1])}, r"Ox has the shape \(1,\)"),
        ({"TypeSource": 2}, "Oy is given"),
        ({"TypeSource": 4, "Frequency": -1}, "(?s)Frequency = -1.*TypeSource = 4"),
        ({"DT": 1e-7}, "longer than the stable step"),
        ({"DT": 0}, "DT = 0 is out of range"),
        ({"AlphaCFL": 1.5}, "at most 1"),
        ({"DurationSimulation": 1e3}, "takes .* steps"),
        ({"SensorStart": 13}, "40 steps hold 13 samples"),
        ({"NDelta": 9}, "leaves no room"),
        ({"SelMapsRMSPeakList": []}, "at least one field"),
        ({"SelMapsSensorsList": ["Presure"]}, "is it Pressure"),
        ({"QCorrection": [1, 2]}, "does not suit 4 materials"),
        ({"SPP_ZONES": 2}, "SPP_VolumeFraction is missing"),
        ({"SPP_ZONES": 2, "SPP_VolumeFraction": np.full(SHAPE, 1.5)}, "0 to 1"),
        ({"MomentSources": [[1, 9, 9, 3, 1, 1, 1, 0, 0, 0]]}, r"(?s)\[0, 0\] = 1 .*\[0, 3\] = 3"),
        ({"ManualLocalSize": [8, -1, 8]}, "is not a size"),
        ({"COMPUTING_BACKEND": 3}, "no Metal"),
        ({"COMPUTING_BACKEND": 2, "DefaultGPUDeviceName": "Abacus"}, "no opencl device .*Abacus"),
        ({"SpatialStep": "fine"}, "is text"),
        ({"SourceFunctions": np.ones((2, 5), complex)}, "not an array of real numbers"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        solve(**random_case(0) | changes)


def test_a_step_that_interfaces_shorten_is_not_taken_in_silence():
    case = random_case(12, MaterialProperties=[WATER, BONE, AIR, PLASTIC], DT=None, DurationSimulation=3e-7)
    with pytest.warns(InputWarning, match="interfaces in MaterialMap"):
        step = solve(**case)[-1]["DT"]
    assert step == step_for(case["MaterialMap"], case["MaterialProperties"], 5e5, 4e-4)

    # The layer is of material 0, which here makes an interface that the map does not have.
    case |= {"MaterialMap": np.ones(SHAPE), "MaterialProperties": [AIR, WATER]}
    with pytest.raises(ValueError, match="interfaces that the layer makes"):
        solve(**case)


def test_sources_that_all_lie_in_the_layer_draw_a_warning():
    with pytest.warns(InputWarning, match="do nothing"):
        last = solve(**random_case(13, SourceMap=marked(SHAPE, [(1, 9, 9)])))[1]
    assert not last["Vx"].any()


def test_a_solid_that_would_gain_energy_draws_a_warning():
    with pytest.warns(InputWarning, match=r"MaterialProperties\[1\] .* gains energy"):
        solve(**random_case(0) | changed("MaterialProperties", (1, 3), 0))


def test_another_thread_can_interrupt_a_run():
    case = random_case(14, SensorSubSampling=10_000)
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        solve(**case | {"DurationSimulation": 1e6 * case["DT"]})


def test_the_cookbook_finds_a_weaker_focus_behind_the_skull(tmp_path):
    cookbook = runpy.run_path(str(Path(__file__).parents[2] / "docs/cookbooks/skull.py"))
    free, behind = cookbook["main"](["--backend", "cpu", "--frequency", "2e5", str(tmp_path / "skull.png")])
    assert (tmp_path / "skull.png").read_bytes().startswith(b"\x89PNG")
    assert 0.3 < behind / free < 0.9
