"""The region of tests/app/driver.py, in Python's terms."""

from datetime import datetime

import numpy as np

import lehmann

SETTINGS = {
    "nchunks": 1,
    "angular_width_xi_in_degrees": 10,
    "angular_width_eta_in_degrees": 10,
    "center_latitude_in_degrees": 40,
    "center_longitude_in_degrees": 25,
    "regional_mesh_cutoff": True,
    "regional_mesh_cutoff_depth": 220,
    "nex_xi": 16,
    "dt": 0.25,
    "nstep": 600,
    "backend": "cpu",
    "progress": False,
}
MOMENT = 1e18 * np.array([1, 2, -3, 4, 5, 6])
EVENT = lehmann.MomentTensor(39.5, 24.5, 60, MOMENT, half_duration=20, time=datetime(2008, 1, 6, 5, 14, 20, 200000))
STATIONS = [("XX", "MID", 40, 25), ("XX", "WEST", 38, 22.5), ("XX", "DEEP", 41.5, 27, 0, 30000)]


def blob(latitude, longitude, depth):
    """One at its centre, between the source and the station WEST."""
    return np.exp(-((latitude - 38.8) ** 2 + (longitude - 23.5) ** 2) / 1.5**2 - ((depth - 40) / 50) ** 2)


def small_grid():
    return lehmann.Grid(np.arange(36, 44.1), np.arange(20, 30.1), [0, 30, 70, 130], smoothing=(80, 20))
