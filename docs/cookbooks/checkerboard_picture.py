"""Draws what checkerboard.py has left in checkerboard.npz."""

import matplotlib.pyplot as plt
import numpy as np

result = np.load("checkerboard.npz")
axis, depths = result["axis"], result["depths"]
level, row = np.searchsorted(depths, 80), np.searchsorted(axis, axis[0] + 3)

figure, panels = plt.subplots(
    2, 2, figsize=(7, 4.6), height_ratios=[3, 1], sharex=True, sharey="row", layout="constrained"
)
for (above, below), name in zip(panels.T, ["true", "found"], strict=True):
    percent = 100 * result[name]
    colours = above.pcolormesh(axis, axis, percent[level], cmap="RdBu", vmin=-3, vmax=3)
    above.axhline(axis[row], color="black", linewidth=0.5)
    above.set_title(f"{name.capitalize()}, at {depths[level]:.0f} km")
    below.pcolormesh(axis, depths, percent[:, row], cmap="RdBu", vmin=-3, vmax=3)
    below.set(xlabel="Longitude (°)", ylim=(depths[-1], 0))
panels[0, 0].set_ylabel("Latitude (°)")
panels[1, 0].set_ylabel("Depth (km)")
figure.colorbar(colours, ax=panels, label="Change of shear speed (%)", shrink=0.7)
figure.savefig("checkerboard.png", dpi=100)
