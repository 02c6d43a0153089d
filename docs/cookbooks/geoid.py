"""The geoid and the dynamic topography that S40RTS predicts. It needs DATA/s40rts and DATA/s20rts."""

import matplotlib.pyplot as plt

from lehmann.flow import Mantle
from lehmann.plot.maps import Map, WorldView, places_of

mantle = Mantle(
    nproc_surf=12,
    nodex=33,
    nodey=33,
    nodez=49,
    rayleigh=1e8,  # it only sets the unit of temperature, which the viscosity here does not feel
    earth_model="s40rts_1Dcrust",
    density_per_vs=0.2,
    earth_top_depth=250,  # above it, fast continental roots are not heavy
    visc0=[20, 0.5, 1, 40],  # in 1e21 Pa s, down to 100, 410 and 660 km and to the core
    density_below=3340 + 4340,  # the jump in density at the core
    self_gravitation=True,
)
heights = mantle.heights(degree=20)

view = WorldView(longitude=180)
places = places_of(view.pixels(40_000))
figure, panels = plt.subplots(1, 2, figsize=(9, 3), layout="constrained")
for axes, field, name in zip(panels, [heights.geoid, heights.top], ["Geoid", "Dynamic topography"], strict=True):
    values = field(places[..., 0], places[..., 1])
    chart = Map(axes, view, labels=False)
    limit = abs(values).max()
    picture = chart.image(values, cmap=plt.get_cmap("RdBu_r", 15), vmin=-limit, vmax=limit)
    chart.coasts()
    figure.colorbar(picture, orientation="horizontal", shrink=0.6, label=f"{name} (m)")
figure.savefig("geoid.png", dpi=90)
