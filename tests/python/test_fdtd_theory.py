"""The finite differences against exact solutions. Spectra have the time factor exp(i omega t)."""

import functools

import numpy as np
import pytest
from fdtd_box import AIR, BONE, WATER, marked, misfit, solve, step_for
from scipy.special import j0

ROCK = (2500, 3000, 3000 / 3**0.5, 0, 0)
EXPLOSION = (1, 1, 1, 0, 0, 0)
VELOCITIES = ["Vx", "Vy", "Vz"]


def ricker(times, frequency):
    phase = (np.pi * (frequency * times - 1.3)) ** 2
    return (1 - 2 * phase) * np.exp(-phase)


def spectrum(values, times, frequency):
    return values @ np.exp(-2j * np.pi * frequency * times) * (times[1] - times[0])


def wavenumber(speed, attenuation, frequency):
    return 2 * np.pi * frequency / speed - 1j * attenuation


def shoot(labels, table, frequency, spacing, periods, sensors, fields, **arguments):
    """Times, a Ricker wavelet at them, and the traces [field, sensor, time] that it causes."""
    step = arguments.setdefault("DT", step_for(labels, table, frequency, spacing))
    times = np.arange(0, periods / frequency, step)
    wavelet = ricker(times, frequency)
    traces = solve(
        MaterialMap=labels,
        MaterialProperties=table,
        Frequency=frequency,
        SourceFunctions=[wavelet],
        SpatialStep=spacing,
        DurationSimulation=times[-1] + step / 2,
        SensorMap=marked(labels.shape, sensors),
        SelMapsSensorsList=fields,
        SensorSubSampling=1,
        **{"SourceMap": None} | arguments,
    )[0]
    rows = np.argsort(np.lexsort(np.transpose(sensors)))
    return times, wavelet, np.array([traces[field][rows] for field in fields], float)


def force_along_z(shape, cell):
    source = marked(shape, [cell])
    return {"SourceMap": source, "Ox": 0 * source, "Oy": 0 * source, "Oz": source}


def green(offset, frequency, material):
    """The displacement by a unit force in a whole space, as a matrix: Stokes's solution."""
    density, r = material[0], np.linalg.norm(offset)
    along = np.outer(offset, offset) / r**2

    def twice_differentiated(k):
        return np.exp(-1j * k * r) / r * ((3 * along - np.eye(3)) * (1 + 1j * k * r) / r**2 - k**2 * along)

    p, s = (wavenumber(material[wave], material[wave + 2], frequency) for wave in (1, 2))
    direct = s**2 * np.exp(-1j * s * r) / r * np.eye(3)
    return (direct + twice_differentiated(s) - twice_differentiated(p)) / (
        4 * np.pi * density * (2 * np.pi * frequency) ** 2
    )


@pytest.mark.parametrize(("wave", "axis"), [(1, 2), (2, 0)], ids=["P", "S"])
def test_waves_have_the_speed_and_the_attenuation_that_were_given(wave, axis):
    # P waves leave a force along it, and S waves across it.
    frequency, spacing, distances = 5e5, 2.5e-4, np.array([16, 36])
    shape, source = np.full(3, 32), np.full(3, 16)
    shape[axis] = 68
    offsets = np.outer(distances, np.eye(3, dtype=int)[axis])
    labels, force = np.zeros(shape, np.uint32), force_along_z(shape, source)
    times, _, traces = shoot(
        labels, [BONE], frequency, spacing, 7, source + offsets, ["Vz"], ExtendMaterials=True, **force
    )

    near, far = spectrum(traces[0], times, frequency)
    exact_near, exact_far = (green(offset * spacing, frequency, BONE)[2, 2] for offset in offsets)
    error = 1j * np.log(far / near * exact_near / exact_far) / (np.diff(distances)[0] * spacing)
    measured = wavenumber(BONE[wave], BONE[wave + 2], frequency) + error
    assert 2 * np.pi * frequency / measured.real == pytest.approx(BONE[wave], rel=3e-3)
    assert -measured.imag == pytest.approx(BONE[wave + 2], rel=2e-2)


def test_a_moment_tensor_between_the_nodes_radiates_as_in_theory():
    tensor = np.array([[1, 0.7, -0.4], [0.7, -0.5, 0.9], [-0.4, 0.9, 0.2]]) * 1e15
    source, sensors = np.array([18.3, 19.8, 20.6]), np.array([[31, 24, 14], [14, 31, 29], [29, 29, 31]])
    moments = [[*source, 1, *tensor.diagonal(), tensor[0, 1], tensor[0, 2], tensor[1, 2]]]
    labels = np.zeros((44, 44, 44), np.uint32)
    times, wavelet, traces = shoot(labels, [ROCK], 1, 120, 5, sensors, VELOCITIES, MomentSources=moments)

    def velocity(component, cell):
        offset = 120 * (cell + np.eye(3)[component] / 2 - source)
        slopes = [green(offset - nudge, 1, ROCK) - green(offset + nudge, 1, ROCK) for nudge in np.eye(3) / 2]
        return np.einsum("qp,pq", np.array(slopes)[:, component], tensor) * spectrum(wavelet, times, 1)

    expected = [[velocity(component, cell) for cell in sensors] for component in range(3)]
    assert misfit(spectrum(traces, times, 1), expected) < 0.015


def plate_transmission(along, across, frequency, thickness):
    """Of bone in water, for a plane wave with these wavenumbers: Brekhovskikh (1980), Waves in Layered Media."""
    whole_p, whole_s = (wavenumber(BONE[wave], BONE[wave + 2], frequency) for wave in (1, 2))
    p, s = np.sqrt(whole_p**2 - along**2), np.sqrt(whole_s**2 - along**2)
    tangents = np.tan(np.array([p, s]) * thickness / 2)
    weights = np.array([(s**2 - along**2) ** 2, 4 * along**2 * p * s])
    even, odd = np.sum(weights / tangents, axis=0), np.sum(weights * tangents, axis=0)
    load = WATER[0] * p * whole_s**4 / (BONE[0] * across)
    return -1j * load * (even + odd) / ((even + 1j * load) * (odd - 1j * load))


def test_a_lossy_solid_plate_transmits_as_in_theory():
    # A point source sends plane waves at every angle, some of which cross the plate as shear waves.
    frequency, spacing, cells, depth = 5e5, 2e-4, 12, 36
    labels = np.zeros((76, 56, 64), np.uint32)
    labels[:, :, 26 : 26 + cells] = 1
    source, offsets = np.array([28, 28, 14]), np.array([0, 10, 20, 30])
    sensors = [source + np.array([offset, 0, depth]) for offset in offsets]
    times, wavelet, traces = shoot(
        labels, [WATER, BONE], frequency, spacing, 9, sensors, ["Pressure"],
        MomentSources=[[*source, 1, *EXPLOSION]], ExtendMaterials=True,
    )  # fmt: skip

    # Sommerfeld's integral, along the real angles and on along the complex ones of evanescent waves.
    k, fractions = wavenumber(WATER[1], 0, frequency).real, (np.arange(500) + 0.5) / 500
    angles, steps = np.r_[fractions * np.pi / 2, np.pi / 2 + 1j * fractions], np.repeat([np.pi / 2, 1j], 500) / 500
    along, across = (k * np.sin(angles)).real, k * np.cos(angles)
    plane_waves = plate_transmission(along, across, frequency, cells * spacing) * np.exp(
        -1j * across * (depth - cells) * spacing
    )
    spherical = -1j * j0(np.outer(offsets * spacing, along)) @ (plane_waves * along * steps)
    expected = spherical * spectrum(wavelet, times, frequency) * -1j * k / (4 * np.pi * WATER[1])
    stress_times = times - times[1] / 2
    ratios = spectrum(traces[0], stress_times, frequency) / expected
    assert np.abs(ratios) == pytest.approx(1, abs=0.03)
    # The mean of 1 / rho leaves each face of the plate too light by 7% of a cell, which is worth about 0.03 rad.
    assert np.angle(ratios) == pytest.approx(0, abs=0.1)


def pekeris(tau):
    """The surface's displacement along a unit step of normal force, times pi mu r, at the time tau r / vs. Poisson's
    ratio is 1/4: Pekeris (1955), Proc. Natl. Acad. Sci. 41, 469-480."""
    root, square = 3**0.5, tau**2
    rayleigh = (3 + root) / 4
    with np.errstate(invalid="ignore"):
        pole = np.sqrt((3 * root + 5) / (rayleigh - square))
        early = 6 - np.sqrt(3 / (square - 1 / 4)) - pole + np.sqrt((3 * root - 5) / (square - (3 - root) / 4))
    return np.select([square < 1 / 3, square < 1, square < rayleigh], [0, early / 32, (6 - pole) / 16], 3 / 8)


def test_lambs_problem():
    spacing, shape, source, cells = 50, (100, 32, 62), (16, 16, 61), 64
    labels, force = np.zeros(shape, np.uint32), force_along_z(shape, source)
    times, _, traces = shoot(labels, [ROCK], 1, spacing, 4.5, [(16 + cells, 16, 61)], ["Vz"], FreeSurface=True, **force)

    # The source adds to the velocity of a node that stands for 5/12 of a cell, between one step and the next.
    density, speed, step, r = ROCK[0], ROCK[2], times[1], cells * spacing
    arrival, roots = r / speed * ((3 + 3**0.5) / 4) ** 0.5, np.linspace(-1.5, 2, 3501)[:-1] + 5e-4
    delays, widths = arrival + roots * np.abs(roots), 2e-3 * np.abs(roots)  # dense at the Rayleigh pole
    response = pekeris(np.maximum(delays, 0) * speed / r) / (np.pi * density * speed**2 * r) * widths
    since = times[:, None] + step / 2 - delays
    curvature = (ricker(since + 1e-3, 1) - 2 * ricker(since, 1) + ricker(since - 1e-3, 1)) / 1e-6
    assert misfit(traces[0, 0], curvature @ response * density * spacing**3 * 5 / 12 / step) < 0.02


def test_a_moment_just_below_the_surface_is_reciprocal_to_a_force():
    # The velocity that a moment causes somewhere is the moment times the strain that the same history of force, there,
    # causes at the source. The stress gives that strain.
    spacing, labels, shallow, deep = 100, np.zeros((40, 32, 30), np.uint32), (15, 16, 29), (24, 17, 20)
    shoot_at = functools.partial(shoot, labels, [ROCK], 1, spacing, 4, FreeSurface=True)
    times, _, velocity = shoot_at([deep], ["Vz"], MomentSources=[[*shallow, 1, *EXPLOSION]])
    stresses = shoot_at([shallow], ["Sigmaxx", "Sigmayy", "Sigmazz"], **force_along_z(labels.shape, deep))[2]
    strain = stresses.sum(axis=0) / (5 * ROCK[0] * ROCK[2] ** 2)
    assert misfit(velocity[0], strain * times[1] / (ROCK[0] * spacing**3)) < 1e-3


@pytest.mark.parametrize(("material", "spacing"), [(WATER, 80), (ROCK, 100)], ids=["fluid", "solid"])
def test_the_layer_reflects_less_than_a_thousandth(material, spacing):
    def traces(side):
        # In the small grid the sensors are beside a face, an edge and a corner. The large one has no echo in time.
        sensors = side // 2 + np.array([[7, 0, 0], [7, 7, 0], [7, 7, 7], [-7, 2, 5]])
        source = [side // 2 + 2, side // 2, side // 2, 1, *(EXPLOSION if material[2] == 0 else (1, -1, 0, 1, 1, -1))]
        labels = np.zeros((side, side, side), np.uint32)
        return shoot(labels, [material], 1, spacing, 3.6, sensors, VELOCITIES, MomentSources=[source])[2]

    small, large = traces(40), traces(96)
    assert np.all(np.abs(small - large).max(axis=(0, 2)) < 1e-3 * np.abs(large).max(axis=(0, 2)))


def test_the_error_falls_with_the_fourth_power_of_the_spacing():
    def error(cells_in_wavelength):
        spacing, cells = WATER[1] / cells_in_wavelength, 2 * cells_in_wavelength
        labels, moments = np.zeros((32, 32, 32 + cells), np.uint32), [[16, 16, 16, 1, *EXPLOSION]]
        sensors = [(16, 16, 16 + cells)]
        times, wavelet, traces = shoot(labels, [WATER], 1, spacing, 9, sensors, ["Pressure"], MomentSources=moments)
        # Leapfrog answers a frequency exactly as continuous time answers a slightly lower one.
        k, r = 2 / times[1] * np.sin(np.pi * times[1]) / WATER[1], cells * spacing
        exact = -1j * k * np.exp(-1j * k * r) / (4 * np.pi * r * WATER[1]) * spectrum(wavelet, times, 1)
        return abs(spectrum(traces[0, 0], times - times[1] / 2, 1) / exact - 1)

    assert np.log2(error(6) / error(12)) == pytest.approx(4, abs=0.25)


def test_the_error_falls_with_the_square_of_the_step():
    labels, moments = np.zeros((24, 24, 30), np.uint32), [[12, 12, 10, 1, *EXPLOSION]]
    coarse, middle, fine = (
        shoot(labels, [BONE], 5e5, 4e-4, 3.99, [(12, 12, 20)], ["Vz"], MomentSources=moments, NDelta=8, DT=5e-8 / n,
              ExtendMaterials=True)[2][..., ::n]
        for n in (1, 2, 4)
    )  # fmt: skip
    assert np.log2(misfit(coarse, middle) / misfit(middle, fine)) == pytest.approx(2, abs=0.1)


def growth_of_noise(labels, table, steps, **arguments):
    """The stresses in the last tenth of a run that starts from random velocities, over those in the second."""
    step = step_for(labels, table, 100, 1)
    ox, oy, oz = np.random.default_rng(0).normal(size=(3, *labels.shape))
    everywhere = np.ones(labels.shape, np.uint32)
    traces = solve(
        MaterialMap=labels, MaterialProperties=table, Frequency=100, SourceMap=everywhere, SourceFunctions=[[1]],
        SpatialStep=1, DurationSimulation=(steps - 0.5) * step, SensorMap=everywhere, Ox=ox, Oy=oy, Oz=oz,
        SelMapsSensorsList=["Sigmazz"], SensorSubSampling=steps // 100, DT=step, **arguments,
    )[0]["Sigmazz"].astype(float)  # fmt: skip
    return np.linalg.norm(traces[:, 90:]) / np.linalg.norm(traces[:, 10:20])


@pytest.mark.parametrize("ground", ["soft stratum", "plate", "rods"])
def test_the_layer_is_stable_with_solids_in_it(ground):
    labels, table = np.zeros((24, 24, 31), np.uint32), [WATER, ROCK]
    if ground == "soft stratum":
        labels[:, :, 26:], table = 1, [ROCK, (1800, 1600, 400, 0, 0)]
    elif ground == "plate":
        labels[:, :, 13:18] = 1
    else:
        labels[:] = np.random.default_rng(1).random(labels.shape) < 0.6
    assert (
        growth_of_noise(labels, table, 3000, NDelta=10, ExtendMaterials=True, FreeSurface=ground == "soft stratum") < 1
    )


@pytest.mark.parametrize(
    "table",
    [[WATER, AIR], [(1000, 1500, 0, 0.005, 0), (7800, 5900, 3200, 0, 0)], [WATER, (1000, 1600, 1300, 0.05, 0.06)]],
    ids=["air in water", "lossless steel in a lossy fluid", "low Q and a negative Poisson ratio"],
)
def test_the_step_is_stable_for_any_mix(table):
    labels = np.zeros((24, 20, 20), np.uint32)
    labels[8:-8, 8:-8, 8:-8] = np.random.default_rng(2).random((8, 4, 4)) < 0.5
    assert growth_of_noise(labels, table, 1000, NDelta=6) < 1


def test_the_step_at_a_flat_interface_is_not_much_shorter_than_it_has_to_be():
    # The face between them, with half the buoyancy of air, swings against the stiffness of water.
    labels = np.zeros((40, 40, 40), np.uint32)
    labels[:, :, 21:] = 1
    omega = np.sqrt((1 / AIR[0] + 1 / WATER[0]) / 2 * WATER[0] * WATER[1] ** 2 * ((9 / 8) ** 2 + (1 / 24) ** 2))
    assert 0.85 < step_for(labels, [WATER, AIR], 100, 1) * omega / 2 < 1
