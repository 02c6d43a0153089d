"""SIMULATION_TYPE = 2."""

import shutil

import numpy as np
import pytest
from driver import CMTSOLUTION, RADIUS_KM, REGION, RunDirectory, call, misfit, program
from kernels import TIMES, pulse, write_adjoint_sources

KEYS = REGION | {"ATTENUATION": ".true.", "ABSORBING_CONDITIONS": ".true.", "ELLIPTICITY": ".false."}
WEIGHTS = {"XX.WEST.MXZ": 1, "XX.WEST.MXN": -0.6, "XX.DEEP.MXE": 0.8}
# The first source only fixes time zero. The second lies in the crust, where ranks meet.
ANCHOR = {"time shift": 0, "half duration": 20, "latitude": 39.5, "longitude": 24.5, "depth": 60}
PLACE = {"time shift": 6, "half duration": 12, "latitude": 39.9, "longitude": 24.9, "depth": 9}
COMPONENTS = ["Mrr", "Mtt", "Mpp", "Mrt", "Mrp", "Mtp"]
MOMENT = np.array([1, 2, -3, 4, 5, 6]) * 1e25


def write_sources(directory, *sources):
    """The anchor, and then these places and moments."""
    text = ""
    for place, moment in [(ANCHOR, 0 * MOMENT), *sources]:
        text += "".join(CMTSOLUTION.splitlines(keepends=True)[:2])
        text += "".join(f"{name}: {value}\n" for name, value in [*place.items(), *zip(COMPONENTS, moment, strict=True)])
    (directory.data / "CMTSOLUTION").write_text(text)


def derivatives(directory):
    return np.loadtxt(directory.output / "src_frechet.000002")


@pytest.fixture(scope="module")
def adjoint(tmp_path_factory):
    directory = RunDirectory(tmp_path_factory.mktemp("adjoint"), KEYS | {"SIMULATION_TYPE": 2})
    write_sources(directory, (PLACE, MOMENT))
    write_adjoint_sources(directory, {name: (TIMES, weight * pulse(TIMES)) for name, weight in WEIGHTS.items()})
    for name in ("xmeshfem3D", "xspecfem3D"):
        call([program(name)], cwd=directory.path)
    return directory


def test_the_files_predict_what_a_change_of_the_cmtsolution_does(adjoint, tmp_path):
    forward = RunDirectory(tmp_path, KEYS)

    def misfit_of(*sources):
        write_sources(forward, *sources)
        forward.lehmann("run")
        return 0.25 * sum(weight * pulse(TIMES) @ forward.trace(name)[1] for name, weight in WEIGHTS.items())

    found, whole = derivatives(adjoint), misfit_of((PLACE, MOMENT))
    assert found[:6] @ MOMENT == pytest.approx(whole, rel=0.01, abs=0)

    meridian = np.radians(1e3 * (RADIUS_KM - PLACE["depth"]))
    units = {
        "longitude": (0.01, meridian * np.cos(np.radians(PLACE["latitude"]))),
        "latitude": (0.01, meridian),
        "depth": (0.5, 1e3),
        "time shift": (0.3, 1),
        "half duration": (0.3, 1 / 1.628),
    }
    for derivative, (name, (step, unit)) in zip(found[6:], units.items(), strict=True):
        # The misfit is linear, so two opposite sources give a central difference in one run.
        change = misfit_of(*((PLACE | {name: PLACE[name] + sign * step}, sign * MOMENT) for sign in (1, -1)))
        assert derivative * 2 * step * unit == pytest.approx(change, rel=0.01, abs=0), name

    # The strain is in adjoint time, with SPECFEM3D_GLOBE's factor.
    rate = np.exp(-(((TIMES - PLACE["time shift"]) * 1.628 / PLACE["half duration"]) ** 2))
    history = (np.cumsum(rate) - rate / 2) / rate.sum()
    factors = {"SZZ": 1, "SNN": 1, "SEE": 1, "SNZ": -2, "SEZ": 2, "SNE": -2}
    for derivative, (channel, factor) in zip(found[:6], factors.items(), strict=True):
        times, strain = adjoint.trace(f"NT.S000002.{channel}")
        assert times == pytest.approx(TIMES)
        assert 0.25e-7 * factor * strain[::-1] @ history / 1.6487e18 == pytest.approx(derivative, rel=0.01, abs=0)


def test_three_ranks_give_the_same(adjoint, tmp_path):
    shutil.copytree(adjoint.path, tmp_path / "split", ignore=shutil.ignore_patterns("OUTPUT_FILES"))
    split = RunDirectory(tmp_path / "split")
    warnings = split.lehmann("run", ranks=3, MOVIE_SURFACE="T", HDUR_MOVIE=1e-6).stderr
    assert "a run of type 2 makes no movie" in warnings
    assert not list(split.output.glob("movie*"))
    assert derivatives(split) == pytest.approx(derivatives(adjoint), rel=1e-3, abs=0)
    assert split.traces().shape == (18, len(TIMES))
    for trace, expected in zip(split.traces(), adjoint.traces(), strict=True):
        assert misfit(trace, expected) < 1e-3
