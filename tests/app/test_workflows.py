"""The calls that inversion workflows make, and the files that they move, in their order."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from driver import REGION, RunDirectory, call, program
from scipy.io import FortranFile

KEYS = REGION | {"DT": 1, "NSTEP": 140, "NPROC_XI": 2, "LOCAL_PATH": "./DATABASES_MPI", "SAVE_MESH_FILES": ".true."}
KEYS |= {"MODEL": "gll", "MODEL_UNDER_GLL": "1D_isotropic_prem", "SIMULATION_TYPE": 1, "SAVE_FORWARD": ".false."}
KEYS |= {"ANISOTROPIC_KL": ".true.", "SAVE_TRANSVERSE_KL_ONLY": ".true.", "SAVE_SOURCE_MASK": ".true."}


def read_field(folder, name):
    return np.array([FortranFile(file).read_reals("f4") for file in sorted(folder.glob(f"proc*_reg1_{name}.bin"))])


def write_field(folder, name, slices):
    folder.mkdir(exist_ok=True)
    for number, values in enumerate(slices):
        with FortranFile(folder / f"proc{number:06}_reg1_{name}.bin", "w") as file:
            file.write_record(values.astype("f4"))


class Event(RunDirectory):
    """An event's folder, which keeps the files of all earlier runs, as SeisFlows 3 drives it."""

    def __init__(self, path):
        super().__init__(path, KEYS)
        shutil.copytree(program().parent, path / "bin")
        (self.data / "CMTSOLUTION").rename(path / "CMTSOLUTION_001")
        (self.data / "CMTSOLUTION").symlink_to(path / "CMTSOLUTION_001")

    def start(self, command, ranks=1):
        call(f"bin/{command}".split(), cwd=self.path, ranks=ranks)

    def set(self, **keys):
        for key, value in keys.items():
            self.edit(
                "Par_file", re.search(f"(?m)^{key} = .*", (self.data / "Par_file").read_text())[0], f"{key} = {value}"
            )

    def forward(self, vs):
        write_field(self.data / "GLL", "vs", vs)
        self.set(SIMULATION_TYPE=1, SAVE_FORWARD=".true.")
        self.start("xmeshfem3D")
        self.start("xspecfem3D")
        traces = {file.name: np.loadtxt(file) for file in self.output.glob("*.?X?.sem.ascii")}
        for name in traces:
            (self.output / name).unlink()
        return traces

    def gradient(self, synthetic, observed, scratch):
        """Of the waveform misfit, by ln vs."""
        (self.path / "traces/adj").mkdir(parents=True, exist_ok=True)
        for name, trace in synthetic.items():
            source = np.c_[trace[:, 0], (trace - observed[name])[:, 1]]
            np.savetxt(self.path / "traces/adj" / name.replace("sem.ascii", "adj"), source, ["%13.7f", "%17.7f"])
        (self.path / "SEM").unlink(missing_ok=True)
        (self.path / "SEM").symlink_to("traces/adj")
        shutil.copy(self.data / "STATIONS", self.data / "STATIONS_ADJOINT")
        self.set(SIMULATION_TYPE=3, SAVE_FORWARD=".false.", ANISOTROPIC_KL=".false.", SAVE_TRANSVERSE_KL_ONLY=".false.")
        self.start("xspecfem3D")

        kernels, summed, smoothed = (scratch / name for name in ("kernels", "sum", "smooth"))
        for folder in (kernels, summed, smoothed):
            folder.mkdir(parents=True)
        for file in self.databases.glob("proc??????_reg1_beta_kernel.bin"):
            file.rename(kernels / file.name.replace("beta", "vs"))
        (state,) = self.databases.glob("proc??????_save_forward_arrays*")
        state.unlink()
        shutil.copy(self.databases / "mesh_parameters.bin", kernels)
        (self.path / "kernel_paths").write_text(f"{kernels}\n")
        self.start(f"xcombine_sem vs_kernel kernel_paths {summed}")
        self.start(f"xsmooth_laplacian_sem 30.0 8.0 vs_kernel {summed}/ {smoothed}/ .false", ranks=2)
        return read_field(smoothed, "vs_kernel_smooth") * read_field(self.databases, "mask_source")


def waveform_misfit(synthetic, observed):
    assert all((trace[:, 0] == observed[name][:, 0]).all() for name, trace in synthetic.items())
    return sum(np.sum((trace - observed[name]) ** 2) for name, trace in synthetic.items())


def test_two_iterations_as_seisflows_runs_them_halve_the_misfit(tmp_path):
    event = Event(tmp_path / "001")
    event.lehmann("mesh", MODEL="1D_isotropic_prem")
    for name in ("vp", "vs", "rho"):
        write_field(event.data / "GLL", name, read_field(event.databases, name))
    model = read_field(event.databases, "vs")
    observed = event.forward(0.98 * model)
    synthetic = event.forward(model)
    misfits = [waveform_misfit(synthetic, observed)]
    for iteration in range(2):
        np.testing.assert_allclose(read_field(event.databases, "vs"), model, rtol=1e-3)
        gradient = event.gradient(synthetic, observed, tmp_path / str(iteration))
        model = model * (1 - 0.02 * gradient / np.abs(gradient).max())
        synthetic = event.forward(model)
        misfits.append(waveform_misfit(synthetic, observed))
    assert misfits[2] < misfits[1] < misfits[0]
    assert misfits[2] < misfits[0] / 2

    event.start(f"xcombine_vol_data_vtk all vs DATABASES_MPI/ {event.data / 'GLL'} {tmp_path} 0")
    assert (tmp_path / "reg_1_vs.vtk").read_bytes().startswith(b"# vtk")


def test_a_copy_of_the_programs_holds_the_large_one_once_and_uses_it(tmp_path):
    copy = Path(shutil.copytree(program().parent, tmp_path / "it's a $copy"))
    assert sum(file.stat().st_size for file in copy.glob("x*")) < 20_000
    assert "Usage: xsmooth_sem" in call([copy / "xsmooth_sem", "--help"]).stdout
    (copy / "lehmann").write_text('#!/bin/sh\nprintf "%s|" "$@"')
    (tmp_path / "link").symlink_to(copy / "xspecfem3D")
    assert call([tmp_path / "link", "a b", "*"]).stdout == "xspecfem3D|a b|*|"


def test_one_program_may_be_copied_alone(tmp_path):
    path = f"{program().parent}{os.pathsep}{os.environ['PATH']}"
    shutil.copy(program("xmeshfem3D"), tmp_path)
    assert "Usage: xmeshfem3D" in call(["env", f"PATH={path}", tmp_path / "xmeshfem3D", "-h"]).stdout


def test_a_linked_mesh_and_the_progress_that_sebox_reads(tmp_path):
    keys = REGION | {"NSTEP": 100, "USE_LDDRK": ".true.", "OUTPUT_SEISMOS_3D_ARRAY": ".true."}
    keys |= {"NTSTEP_BETWEEN_OUTPUT_SAMPLE": 4, "USE_MONOCHROMATIC_CMT_SOURCE": ".true."}
    meshed, solved = RunDirectory(tmp_path / "mesh", keys), RunDirectory(tmp_path / "solve", keys)
    call([program("xmeshfem3D")], cwd=meshed.path)
    mesher = (meshed.output / "output_mesher.txt").read_text()
    assert int(next(line for line in mesher.splitlines() if " out of " in line).split()[-1]) > 0
    solved.databases.mkdir()
    for file in meshed.databases.iterdir():
        (solved.databases / file.name).symlink_to(file)
    call([program("xspecfem3D")], cwd=solved.path)
    assert float(re.findall(r"We have done\s+(\S+) ", (solved.output / "output_solver.txt").read_text())[-1]) == 100
    stats = [float(line.split("=")[1]) for line in (solved.output / "seismogram_stats.txt").read_text().splitlines()]
    assert stats == pytest.approx([0.25, 100, 1, 25])
    assert FortranFile(solved.output / "array_seismograms_node_00000.bin").read_reals("f4").size == 3 * 3 * 25
