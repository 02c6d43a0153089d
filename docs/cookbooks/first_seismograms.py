"""A record section of the earthquake in a directory that `lehmann init` has written. Start it there."""

import matplotlib.pyplot as plt
import obspy

import lehmann

event = obspy.read_events("DATA/CMTSOLUTION")[0]  # or one from a catalogue, if it has a moment tensor
solver = lehmann.Solver(model="1D_transversely_isotropic_prem", shortest_period=140)
stream = solver.run(event, "DATA/STATIONS", record_length_in_minutes=70, dt=2.0)  # or an ObsPy inventory

shortest, longest = solver.periods
stream.filter("lowpass", freq=1 / shortest, zerophase=True).rotate("NE->RT")
stream.write("seismograms.mseed")

figure, panels = plt.subplots(1, 2, figsize=(7, 4.5), sharey=True, layout="constrained")
for panel, component in zip(panels, "ZT", strict=True):
    for trace in stream.select(component=component):
        degrees = obspy.geodetics.kilometers2degrees(trace.stats.distance / 1000)
        minutes = trace.times(reftime=event.preferred_origin().time) / 60
        panel.plot(minutes, degrees + 6 * trace.normalize().data, color="black", linewidth=0.6)
    panel.set(title=f"Component {component}", xlabel="Time (minutes)")
panels[0].set_ylabel("Distance (°)")
figure.savefig("first_seismograms.png", dpi=100)
