"""Each way of installing, used from outside the checkout. Only the long test compiles Lehmann again."""

import shutil
import site
import sys
import venv
from pathlib import Path

import numpy as np
import pytest
from driver import REGION, RunDirectory, call, misfit, program

CHECKOUT = Path(__file__).parents[2]
IN_PYTHON = """
import lehmann, numpy
numpy.save("record.npy", lehmann.Solver(".", progress=False).record().values)
print(lehmann.__file__)
"""


def build_tree():
    return program().parents[1]


@pytest.fixture(autouse=True)
def _outside_the_checkout(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("LEHMANN_PYTHON", raising=False)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """It has been moved since it was installed."""
    folder = tmp_path_factory.mktemp("install")
    call(["cmake", "--install", build_tree(), "--prefix", folder / "first"])
    return (folder / "first").rename(folder / "moved here")


def check_main_job(prefix, python, tmp_path, finished, monkeypatch):
    """The command, its pictures and the package all have to be those under `prefix`."""
    directory = RunDirectory(tmp_path / "run", REGION)
    call([prefix / "bin/lehmann", "run"], cwd=directory.path)
    assert misfit(directory.traces(), finished.traces()) < 1e-4
    assert "--dpi" in call([prefix / "bin/lehmann", "plot", "map", "--help"], cwd=directory.path).stdout

    if python == sys.executable:
        monkeypatch.setenv("PYTHONPATH", str(prefix / "lib/python3/dist-packages"))
    assert Path(call([python, "-c", IN_PYTHON], cwd=directory.path).stdout.strip()).resolve().is_relative_to(prefix)
    assert misfit(np.load(directory.path / "record.npy")[0, 2], finished.trace("XX.MID.MXZ")[1]) < 1e-4


def test_cmake_installs_all_that_a_run_needs(prefix, tmp_path, finished, monkeypatch):
    monkeypatch.setenv("LEHMANN_PYTHON", sys.executable)
    check_main_job(prefix, sys.executable, tmp_path, finished, monkeypatch)
    assert not [file for file in prefix.rglob("*") if not file.resolve().is_relative_to(prefix)]
    call([prefix / "bin/xmeshfem3D"], cwd=tmp_path / "run")
    call([prefix / "bin/lehmann", "plot", "map"], cwd=tmp_path / "run")
    assert (tmp_path / "run/map.png").read_bytes().startswith(b"\x89PNG")


def test_find_package_gives_the_solver_to_another_program(prefix, tmp_path, finished):
    source = shutil.copytree(Path(__file__).with_name("client"), tmp_path / "client")
    call(["cmake", "-S", source, "-B", tmp_path / "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}"])
    call(["cmake", "--build", tmp_path / "build"])
    largest = float(call([tmp_path / "build/client"], cwd=finished.path).stdout)
    assert largest == pytest.approx(np.abs(finished.traces()).max(), rel=1e-5)


def test_the_debian_package_has_the_same(tmp_path, finished, monkeypatch):
    options = ["-D", "CPACK_COMPONENTS_ALL=programs", "-B", tmp_path]
    call(["cpack", "--config", build_tree() / "CPackConfig.cmake", *options])
    (package,) = tmp_path.glob("lehmann_*.deb")
    needs = call(["dpkg-deb", "--field", package, "Depends"]).stdout
    assert all(name in needs for name in ["libhdf5", "libopenmpi", "python3-numpy"])
    assert "nvidia" not in needs
    call(["dpkg-deb", "--extract", package, tmp_path / "root"])
    monkeypatch.setenv("LEHMANN_PYTHON", sys.executable)
    check_main_job(tmp_path / "root/usr", sys.executable, tmp_path, finished, monkeypatch)


def pip_install(tmp_path, *arguments):
    """Into a new environment, which sees this one's NumPy and matplotlib. Returns its prefix and its interpreter."""
    venv.create(prefix := tmp_path / "environment", symlinks=True)
    call([sys.executable, "-m", "pip", "--python", prefix / "bin/python", "install", "--no-deps", *arguments])
    next(prefix.glob("lib/*/site-packages")).joinpath("others.pth").write_text("\n".join(site.getsitepackages()))
    return prefix, prefix / "bin/python"


def test_a_wheel_gives_the_package_and_the_command(tmp_path, finished, monkeypatch):
    # The project's own metadata and rules of installation, but with what is compiled already.
    (tmp_path / "built").mkdir()
    (tmp_path / "built/CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 4.4)
        project(Built NONE)
        add_custom_target(lehmann)
        add_custom_target(lehmann_python)
        install(SCRIPT [[{build_tree()}/cmake_install.cmake]] COMPONENT wheel)"""
    )
    options = ["--no-deps", "--no-build-isolation", f"--config-settings=cmake.source-dir={tmp_path / 'built'}"]
    call([sys.executable, "-m", "pip", "wheel", *options, "--wheel-dir", tmp_path, CHECKOUT])
    (wheel,) = tmp_path.glob("lehmann-*.whl")
    assert wheel.name.split("-")[1] == call([program(), "--version"]).stdout.split()[1]
    check_main_job(*pip_install(tmp_path, "--no-index", wheel), tmp_path, finished, monkeypatch)


@pytest.mark.long
def test_pip_builds_the_last_commit_from_its_git_url(tmp_path, finished, monkeypatch):
    prefix, python = pip_install(tmp_path, f"git+{CHECKOUT.as_uri()}")
    check_main_job(prefix, python, tmp_path, finished, monkeypatch)
    call([prefix / "bin/xmeshfem3D"], cwd=tmp_path / "run")
