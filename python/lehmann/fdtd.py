"""Viscoelastic finite differences, with the names, arguments and results of BabelViscoFDTD. See docs/fdtd.md."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from .errors import InputError, InputWarning

__all__ = ["ListDevices", "PropagationModel"]

_READ_IN_PLACE = "?BHIiqlfd"
_AUTOMATIC = (-1, -1, -1)


def ListDevices(COMPUTING_BACKEND: int = 1) -> list[str]:
    """The devices of CUDA (1) or OpenCL (2), as "index:name". DefaultGPUDeviceName takes any part of one."""
    return list(_core.fdtd.list_devices({1: "cuda", 2: "opencl"}.get(COMPUTING_BACKEND, "")))


class PropagationModel:
    """Waves in a box of voxels. Units are SI, and volumes are indexed [x, y, z]. Bad input raises a ValueError."""

    def StaggeredFDTD_3D_with_relaxation(
        self,
        MaterialMap: ArrayLike,
        MaterialProperties: ArrayLike,
        Frequency: float,
        SourceMap: ArrayLike | None,
        SourceFunctions: ArrayLike,
        SpatialStep: float,
        DurationSimulation: float,
        SensorMap: ArrayLike,
        Ox: ArrayLike = (1,),
        Oy: ArrayLike = (1,),
        Oz: ArrayLike = (1,),
        AlphaCFL: float = 0.99,
        NDelta: int = 12,
        ReflectionLimit: float = 1e-5,
        IntervalSnapshots: float = -1,
        COMPUTING_BACKEND: int = 1,
        USE_SINGLE: bool = True,
        SPP_ZONES: int = 1,
        SPP_VolumeFraction: ArrayLike | None = None,
        DT: float | None = None,
        QfactorCorrection: bool = True,
        CheckOnlyParams: bool = False,
        TypeSource: int = 0,
        SelRMSorPeak: int = 1,
        SelMapsRMSPeakList: Sequence[str] = ("Pressure",),
        SelMapsSensorsList: Sequence[str] = ("Vx", "Vy", "Vz"),
        SensorSubSampling: int = 2,
        SensorStart: int = 0,
        DefaultGPUDeviceName: str = "TITAN",
        DefaultGPUDeviceNumber: int = 0,
        SILENT: int = 0,
        QCorrection: ArrayLike = 1.0,
        ReflectorMask: ArrayLike | None = None,
        ManualGroupSize: ArrayLike = _AUTOMATIC,
        ManualLocalSize: ArrayLike = _AUTOMATIC,
        *,
        FreeSurface: bool = False,
        ExtendMaterials: bool | None = None,
        MomentSources: ArrayLike | None = None,
    ) -> tuple[Any, ...]:
        """Run the model.

        Returns the sensors, the last fields, the RMS maps if chosen, the peak maps if chosen, the parameters, and the
        snapshots if chosen. With CheckOnlyParams it returns whether the Poisson ratios are valid, and the longest step.
        """
        given = {name: value for name, value in locals().items() if name != "self"}
        arguments = _for_core(given)
        if CheckOnlyParams:
            checked = _core.fdtd.check_materials(arguments)
            return checked["is_valid"], checked["step"]

        run = _core.fdtd.solve(arguments, lambda text: warnings.warn(text, InputWarning, stacklevel=3))
        last = {name.replace("Sigma", "Sigma_"): volume for name, volume in run["last"].items()}
        sensors = {"time": run["sensor_times"]} | run["sensors"]
        results = [sensors, last, *(maps for maps in (run["rms"], run["peak"]) if maps), _parameters(given, run)]
        if (IntervalSnapshots or 0) > 0:
            results.append([{"time": t, "V": v} for t, v in zip(run["snapshot_times"], run["snapshots"], strict=True)])
        return tuple(results)

    def CalculateMatricesForPropagation(
        self,
        MaterialMap: ArrayLike,
        MaterialProperties: ArrayLike,
        Frequency: float,
        QfactorCorrection: bool,
        h: float,
        AlphaCFL: float,
        QCorrection: ArrayLike = 1.0,
    ) -> tuple[Any, ...]:
        """The step at which to sample the sources, and the materials as the solver takes them.

        Returns dt; by material the density, mu, M, lambda, tau_p, tau_s and tau_sigma; and the fits of Q for P and for
        S waves. Give it the run's own map, whose interfaces may need a shorter step than any material does.
        """
        labels = np.asarray(MaterialMap)
        if labels.ndim != 3:
            labels = labels.max(initial=0).reshape(1, 1, 1)
        given = {
            "MaterialMap": labels,
            "MaterialProperties": MaterialProperties,
            "Frequency": Frequency,
            "QfactorCorrection": QfactorCorrection,
            "SpatialStep": h,
            "AlphaCFL": AlphaCFL,
            "QCorrection": QCorrection,
        }
        table = _core.fdtd.check_materials(_for_core(given))
        omega, p, s = 2 * np.pi * Frequency, table["p"], table["s"]
        moduli = s["modulus"], p["modulus"], p["modulus"] - 2 * s["modulus"]
        times = p["tau"], s["tau"], np.full_like(p["tau"], 1 / omega)
        return table["step"], table["density"], *moduli, *times, *(_fit(w, omega * table["band"]) for w in (p, s))


def _for_core(given: dict[str, Any]) -> dict[str, NDArray[Any] | list[str]]:
    """Texts as lists, and all else as arrays, of which only those of rare types are copied."""
    arguments: dict[str, NDArray[Any] | list[str]] = {}
    for name, value in given.items():
        if value is None:
            continue
        try:
            array = np.asarray(list(value) if isinstance(value, set | frozenset) else value)
            if array.dtype.kind in "US" or (array.dtype.kind == "O" and name.startswith("SelMaps")):
                arguments[name] = array.astype(str).ravel().tolist()
            elif array.dtype.char in _READ_IN_PLACE and array.dtype.isnative:
                arguments[name] = array
            else:
                arguments[name] = array.astype(np.float64, casting="unsafe" if array.dtype.kind == "O" else "same_kind")
        except (TypeError, ValueError) as error:
            raise InputError(f"error: {name} is not an array of real numbers: {error}") from None
    return arguments


def _fit(wave: dict[str, Any], spectrum: NDArray[np.float64]) -> dict[str, Any]:
    reached = wave["reached"].reshape(-1, spectrum.size)
    return {
        "Spectrum": spectrum if reached.size else None,
        "Attenuation": wave["attenuation"],
        "Qres": list(reached),
        "Qdesired": wave["aim"],
        "Error_LSQ": np.mean((reached - wave["aim"][:, None]) ** 2, axis=1),
    }


def _parameters(given: dict[str, Any], run: dict[str, Any]) -> dict[str, Any]:
    """The arguments as they were given, and what was derived from them."""
    n1, n2, n3 = shape = run["last"]["Pressure"].shape
    sensors = 1 + np.ravel_multi_index(run["sensor_cells"].T, shape, order="F")
    h, table = given["SpatialStep"], run["materials"]
    p, s = table["p"], table["s"]
    return given | {
        "IndexSensorMap": sensors.astype(np.uint32 if n1 * n2 * n3 < 2**32 else np.uint64),
        "DT": run["step"],
        "TimeSteps": run["steps"],
        "N1": n1,
        "N2": n2,
        "N3": n3,
        "PMLThickness": given["NDelta"],
        "LengthSource": np.shape(given["SourceFunctions"])[1],
        "LambdaMiuMatOverH": p["modulus"] / h,
        "LambdaMatOverH": (p["modulus"] - 2 * s["modulus"]) / h,
        "MiuMatOverH": s["modulus"] / h,
        "InvRhoMatH": 1 / (table["density"] * h),
        "TauLong": p["tau"],
        "TauShear": s["tau"],
        "OneOverTauSigma": np.full_like(p["tau"], 2 * np.pi * given["Frequency"]),
        "Device": run["device"],
        "DeviceBytes": run["memory"],
        "LoopSeconds": run["loop_seconds"],
    }
