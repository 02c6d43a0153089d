"""Any number of ranks and every back end give the same seismograms of a small globe."""

import pytest
from driver import RunDirectory, has_device, misfit

GLOBE = {"NEX_XI": 16, "MODEL": "1D_transversely_isotropic_prem_onecrust", "RECORD_LENGTH_IN_MINUTES": 12, "DT": 2}
SWITCHES = dict.fromkeys(["ROTATION", "ELLIPTICITY", "TOPOGRAPHY", "OCEANS"], ".true.")
STATIONS = "NEAR XX 45 30 0 0\nSOUTH XX -10 20 0 0\nEAST XX 30 100 0 0\nPOLE XX 90 0 0 0\n"


def simulate(path, backend, ranks):
    directory = RunDirectory(path, GLOBE | SWITCHES)
    directory.edit("CMTSOLUTION", "half duration: 20", "half duration: 150")
    (directory.data / "STATIONS").write_text(STATIONS)
    directory.lehmann("run", "--backend", backend, ranks=ranks)
    assert (directory.record()["backend"], directory.record()["ranks"]) == (backend, ranks)
    return directory.traces()


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("globe"), "cpu", 1)


@pytest.mark.parametrize(
    ("backend", "ranks"),
    [
        ("cpu", 2),
        ("cpu", 7),
        pytest.param("opencl", 1, marks=pytest.mark.long),
        pytest.param("opencl", 2, marks=pytest.mark.long),
        ("cuda", 1),
        ("cuda", 7),
    ],
)
def test_agrees_with_one_rank_of_the_cpu(reference, tmp_path, backend, ranks):
    if not (backend == "cpu" or has_device(backend)):
        pytest.skip(f"no {backend} device")
    assert misfit(simulate(tmp_path, backend, ranks), reference) < 5e-4
