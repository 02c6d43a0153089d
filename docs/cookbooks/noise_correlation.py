"""The correlations of ambient noise along a line of stations. It writes a run directory here, and runs `lehmann`."""

import subprocess
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

PAR_FILE = """NCHUNKS = 1
ANGULAR_WIDTH_XI_IN_DEGREES = 16
ANGULAR_WIDTH_ETA_IN_DEGREES = 10
REGIONAL_MESH_CUTOFF = .true.
REGIONAL_MESH_CUTOFF_DEPTH = 220
SHORTEST_PERIOD = 32
RECORD_LENGTH_IN_MINUTES = 5
DT = 0.5
"""
longitudes = np.arange(-3, 3.1, 0.5)
lags = np.arange(-300, 301)

data, noise = Path("DATA"), Path("NOISE_TOMOGRAPHY")
for folder in (data, noise):
    folder.mkdir()
(data / "Par_file").write_text(PAR_FILE)
(data / "STATIONS").write_text("".join(f"S{number} XX 0 {east} 0 0\n" for number, east in enumerate(longitudes)))
(noise / "irec_main_noise").write_text("1\n")  # the western station is correlated with all the others,
(noise / "nu_main").write_text("0\n0\n1\n")  # by its vertical motion
autocorrelation = 1e-17 * np.exp(-((lags / 30) ** 2)) * np.cos(2 * np.pi * lags / 45)
np.savetxt(noise / "S_squared", np.c_[lags, autocorrelation])

for step in (1, 2):  # the generating field, and then the correlations
    subprocess.run(["lehmann", "run", "--set", f"NOISE_TOMOGRAPHY={step}"], check=True)

figure, panel = plt.subplots(figsize=(6, 3.8), layout="constrained")
for number, distance in enumerate(111.2 * (longitudes - longitudes[0])):
    times, values = np.loadtxt(f"OUTPUT_FILES/XX.S{number}.MXZ.sem.ascii", unpack=True)
    panel.plot(times - times.mean(), distance + 40 * values / abs(values).max(), color="black", linewidth=0.8)
panel.plot([-distance / 3.8, 0, distance / 3.8], [distance, 0, distance], "--", color="crimson", label="3.8 km/s")
panel.set(xlabel="Lag (s)", ylabel="Distance from the main station (km)", xlim=(-300, 300))
panel.legend(loc="lower right")
figure.savefig("noise_correlation.png", dpi=100)
