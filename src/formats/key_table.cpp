/// Every key of the Par_file: SPECFEM3D_GLOBE's, of versions 7 and 8, and our own.
#include "formats/key_table.hpp"

#include "formats/adjoint_keys.hpp"
#include "formats/parameters.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

namespace counts {

using Given = const Parameters&;
bool has_movie(Given p) { return p.flag("MOVIE_SURFACE") || p.flag("MOVIE_VOLUME"); }
bool is_regional(Given p) { return p.integer("NCHUNKS") != 6; }
bool has_cutoff(Given p) { return is_regional(p) && p.flag("REGIONAL_MESH_CUTOFF"); }
bool has_one_file(Given p) { return p.flag("OUTPUT_SEISMOS_ASCII_TEXT") && p.flag("SAVE_ALL_SEISMOS_IN_ONE_FILE"); }
bool has_automatic_step(Given p) { return p.number("DT") <= 0; }
bool has_slices(Given p) { return p.flag("SAVE_MESH_FILES") || makes_kernels(p); }
bool has_own_folder(Given p) { return p.flag("MOVIE_VOLUME") || p.flag("SAVE_FORWARD") || makes_kernels(p); }

const Condition never = never_counts;
const Condition in_a_region{"with 1 to 3 chunks", is_regional};
const Condition with_cutoff{"with the cut-off", has_cutoff};
const Condition without_period{"without `SHORTEST_PERIOD`", [](Given p) { return p.number("SHORTEST_PERIOD") == 0; }};
const Condition with_relief{"with `TOPOGRAPHY`", [](Given p) { return p.flag("TOPOGRAPHY"); }};
const Condition with_gravity{"with `GRAVITY`", [](Given p) { return p.flag("GRAVITY"); }};
const Condition with_spin{"with `ROTATION` or `ELLIPTICITY`",
                          [](Given p) { return p.flag("ROTATION") || p.flag("ELLIPTICITY"); }};
const Condition with_attenuation{"with `ATTENUATION`", [](Given p) { return p.flag("ATTENUATION"); }};
const Condition with_gll{"with `MODEL = gll`", [](Given p) { return lower_case(p.text("MODEL")).starts_with("gll"); }};
const Condition with_sponge{"with the sponge", [](Given p) { return p.flag("ABSORB_USING_GLOBAL_SPONGE"); }};
const Condition for_moments{"for moment tensors", [](Given p) { return !p.flag("USE_FORCE_POINT_SOURCE"); }};
const Condition with_band_pass{"with `STF_IS_UCB_HEAVISIDE`", [](Given p) { return p.flag("STF_IS_UCB_HEAVISIDE"); }};
const Condition without_count{"without `NSTEP`", [](Given p) { return p.integer("NSTEP") <= 0; }};
const Condition without_step{"without `DT`", has_automatic_step};
const Condition with_runge_kutta{"with `USE_LDDRK`",
                                 [](Given p) { return has_automatic_step(p) && p.flag("USE_LDDRK"); }};
const Condition with_ascii{"for ASCII output", [](Given p) { return p.flag("OUTPUT_SEISMOS_ASCII_TEXT"); }};
const Condition with_one_file{"with the one-file form", has_one_file};
const Condition with_movie{"with a movie", has_movie};
const Condition with_volume{"with `MOVIE_VOLUME`", [](Given p) { return p.flag("MOVIE_VOLUME"); }};
const Condition with_slices{"with `SAVE_MESH_FILES` or kernels", has_slices};
const Condition with_own_folder{"with one of these", has_own_folder};

}  // namespace counts

Key nex_key(std::string_view name, std::string_view twin, std::string_view help) {
  Key key = number_key(name, 32, {16, 2048}, help, counts::without_period);
  key.twin = twin;
  return key;
}

// clang-format off
std::vector<Key> mesh_keys() {
  using namespace counts;
  return {
    nex_key("NEX_XI", "NEX_ETA",
            "The accuracy: at least that of SPECFEM3D_GLOBE with so many elements along a chunk. The shortest period "
            "is 17.4 s × (256 / NEX) × (width / 90°). It also places the absorption band."),
    nex_key("NEX_ETA", "NEX_XI",
            "The same along the other side. If only one is given, it holds for both. Three or six chunks take the "
            "larger."),
    number_key("SHORTEST_PERIOD", 0.0, {0, 10000},
               "Lehmann's own. If positive, the least NEX that resolves this period, in s, is used."),
    number_key("NCHUNKS", 6, {1, 6}, "6 for the globe; 1, 2 or 3 for a region."),
    number_key("ANGULAR_WIDTH_XI_IN_DEGREES", 90.0, {0.1, 120},
               "A chunk's width from west to east. Two or three chunks need 90.", in_a_region),
    number_key("ANGULAR_WIDTH_ETA_IN_DEGREES", 90.0, {0.1, 120},
               "Its width from south to north. Three chunks need 90.", in_a_region),
    number_key("CENTER_LATITUDE_IN_DEGREES", 0.0, {-90, 90},
               "The centre of chunk 1. Chunk 2 lies west of it and chunk 3 north.", in_a_region),
    number_key("CENTER_LONGITUDE_IN_DEGREES", 0.0, {-360, 360}, "The centre of chunk 1.", in_a_region),
    number_key("GAMMA_ROTATION_AZIMUTH", 0.0, {-360, 360},
               "Turns the chunks anticlockwise about that centre, in degrees.", in_a_region),
    flag_key("REGIONAL_MESH_CUTOFF", false, "End the mesh in the mantle.", in_a_region),
    number_key("REGIONAL_MESH_CUTOFF_DEPTH", 400.0, {24, 2800},
               "In km. Down to 771 km it moves to the next level: see [files.md](files.md#chunks).", with_cutoff),
    flag_key("ABSORBING_CONDITIONS", true, "The cut faces absorb waves; otherwise they reflect.", in_a_region),
    flag_key("ABSORB_USING_GLOBAL_SPONGE", false, "Q falls to 30 within 15° outside a circle. Needs `ATTENUATION`."),
    number_key("SPONGE_LATITUDE_IN_DEGREES", 0.0, {-90, 90}, "The circle's centre.", with_sponge),
    number_key("SPONGE_LONGITUDE_IN_DEGREES", 0.0, {-360, 360}, "The circle's centre.", with_sponge),
    number_key("SPONGE_RADIUS_IN_DEGREES", 90.0, {0, 180}, "The circle's radius.", with_sponge),
  };
}

std::vector<Key> model_keys() {
  using namespace counts;
  return {
    text_key("MODEL", "1D_transversely_isotropic_prem",
             "The Earth model, by SPECFEM3D_GLOBE's name: see [models.md](models.md)."),
    text_key("MODEL_FILE", "",
             "Lehmann's own. A radial model as a Mineos card or TauP .nd file, or an IRIS EMC netCDF file."),
    text_key("MODEL_UNDER_GLL", "s362ani",
             "Lehmann's own. The model that gives the mesh, the cores and Q: see [fields.md](fields.md).", with_gll),
    flag_key("USE_FULL_TISO_MANTLE", false, "Keep a model's radial anisotropy at all depths of the mantle."),
    flag_key("ATTENUATION", true, "Damping in shear, with its dispersion. Without it, the moduli are those at 1 Hz."),
    flag_key("PARTIAL_PHYS_DISPERSION_ONLY", false, "Use the unrelaxed moduli and **no damping**.", with_attenuation),
    flag_key("GRAVITY", true, "Gravity, in the Cowling approximation."),
    flag_key("ROTATION", false, "The Coriolis force."),
    flag_key("ELLIPTICITY", false, "The hydrostatic figure. Latitudes are then geographic."),
    number_key("LENGTH_OF_DAY_IN_SECONDS", 86400.0, {1000, unbounded},
               "Lehmann's own. One turn of the planet.", with_spin),
    flag_key("TOPOGRAPHY", false, "Relief of the surface and the sea floor."),
    text_key("TOPOGRAPHY_FILE", "", "Lehmann's own. A netCDF grid of elevations.", with_relief),
    flag_key("OCEANS", false, "The water's mass loads the sea floor. Without `TOPOGRAPHY` it is 3 km deep everywhere."),
  };
}

std::vector<Key> source_keys() {
  using namespace counts;
  return {
    flag_key("USE_FORCE_POINT_SOURCE", false, "Read `DATA/FORCESOLUTION` instead of `DATA/CMTSOLUTION`."),
    text_key("SOURCE_TIME_FUNCTION_FILE", "",
             "Lehmann's own. Two columns, time in s and the factor on moment or force, for every source."),
    flag_key("USE_SINSQ_STF", false, "The moment rate is a squared sine instead of a Gaussian.", for_moments),
    flag_key("USE_MONOCHROMATIC_CMT_SOURCE", false,
             "The moment is a sine whose period is the half duration field.", for_moments),
    flag_key("STF_IS_UCB_HEAVISIDE", false, "A band-limited impulse replaces the smooth step."),
    number_key("SOURCE_T1", 400.0, {0.1, 1e6}, "Its spectrum is zero at longer periods, in s.", with_band_pass),
    number_key("SOURCE_T2", 250.0, {0.1, 1e6}, "Its spectrum is flat from this period.", with_band_pass),
    number_key("SOURCE_T3", 53.0, {0.1, 1e6}, "Its spectrum is flat down to this period.", with_band_pass),
    number_key("SOURCE_T4", 40.0, {0.1, 1e6}, "Its spectrum is zero at shorter periods.", with_band_pass),
    number_key("TAU", 400.0, {0, 1e6}, "Its delay, in s.", with_band_pass),
    flag_key("PRINT_SOURCE_TIME_FUNCTION", false, "Write the source time function and its spectrum."),
  };
}

std::vector<Key> input_file_keys() {
  using namespace counts;
  return {
    text_key("EVENT_FILE", "",
             "CMTSOLUTION, NDK or QuakeML, in place of `DATA/CMTSOLUTION`; with forces, of `DATA/FORCESOLUTION`."),
    text_key("EVENT_NAME", "", "Chooses one event of that file, such as C201303011320A.", for_moments),
    number_key("EVENT_NUMBER", 0, {0, unbounded}, "If positive, chooses one by its place in the file.", for_moments),
    text_key("STATION_FILE", "", "STATIONS, StationXML or FDSN station text, in place of `DATA/STATIONS`."),
    flag_key("ONLY_OPEN_STATIONS", true, "Leave out a station whose epochs do not cover the event's time."),
  };
}

std::vector<Key> time_keys() {
  using namespace counts;
  return {
    number_key("RECORD_LENGTH_IN_MINUTES", 30.0, {0, 1e5}, "The least length after the source time.", without_count),
    number_key("DT", 0.0, {-unbounded - 1, unbounded},
               "If positive, the interval of the time grid, in s; otherwise SPECFEM3D_GLOBE's step. The solver's own "
               "step always comes from its mesh."),
    number_key("NSTEP", 0, {-unbounded - 1, unbounded}, "If positive, the number of points of the time grid."),
    number_key("NTSTEP_BETWEEN_OUTPUT_SAMPLE", 1, {1, 1e6},
               "Seismograms keep one point in so many, filtered against aliasing."),
    flag_key("USE_LDDRK", false, "Only lets the next two keys widen the time grid.", without_step),
    flag_key("INCREASE_CFL_FOR_LDDRK", true, "Multiply the grid's interval by the ratio.", with_runge_kutta),
    number_key("RATIO_BY_WHICH_TO_INCREASE_IT", 1.5, {0.01, 100}, "That ratio.", with_runge_kutta),
    number_key("NTSTEP_BETWEEN_OUTPUT_INFO", 500, {1, unbounded}, "Points of the time grid between progress reports."),
  };
}

std::vector<Key> seismogram_keys() {
  using namespace counts;
  return {
    flag_key("OUTPUT_SEISMOS_ASCII_TEXT", true, "A text file of two columns for each trace."),
    flag_key("OUTPUT_SEISMOS_SAC_BINARY", false, "A binary SAC file for each trace."),
    flag_key("OUTPUT_SEISMOS_SAC_ALPHANUM", false, "A text SAC file for each trace."),
    flag_key("OUTPUT_SEISMOS_ASDF", false, "`synthetic.h5`, with the event and the stations."),
    flag_key("OUTPUT_SEISMOS_HDF5", false, "`seismograms.h5`, with one array for each channel."),
    flag_key("OUTPUT_SEISMOS_3D_ARRAY", false, "One binary array of components, stations and times."),
    flag_key("SAVE_ALL_SEISMOS_IN_ONE_FILE", false, "Join the text traces in one file.", with_ascii),
    flag_key("USE_BINARY_FOR_LARGE_FILE", false, "Write that file as Fortran records.", with_one_file),
    flag_key("WRITE_SEISMOGRAMS_BY_MAIN", false, "Its name ends in `main` instead of `node_00000`.", with_one_file),
    flag_key("ROTATE_SEISMOGRAMS_RT", false, "Radial and transverse components instead of north and east."),
    flag_key("SAVE_SEISMOGRAMS_STRAIN", false, "Also write the six components of strain."),
    flag_key("RECEIVERS_CAN_BE_BURIED", true, "Honour the burial column of `DATA/STATIONS`."),
  };
}

std::vector<Key> picture_keys() {
  using namespace counts;
  return {
    flag_key("MOVIE_SURFACE", false, "A movie of the surface. It **lengthens the source**: see `HDUR_MOVIE`."),
    flag_key("MOVIE_VOLUME", false, "A movie of the volume. It lengthens the source likewise."),
    number_key("HDUR_MOVIE", 0.0, {0, 1e4},
               "A half duration h becomes √(h² + H²), in s. 0 stands for H = 21.6 s × (240 / NEX) × (width / 90°).",
               with_movie),
    flag_key("MOVIE_COARSE", true, "Only the corners of elements.", with_movie),
    number_key("NTSTEP_BETWEEN_FRAMES", 100, {1, unbounded}, "Points of the time grid between frames.", with_movie),
    number_key("MOVIE_START", 0, {0, unbounded}, "No frames before this point of the time grid.", with_movie),
    number_key("MOVIE_STOP", unbounded, {0, unbounded}, "No frames after this one.", with_movie),
    number_key("MOVIE_VOLUME_TYPE", 6, {1, 9},
               "What the volume movie shows, such as 1 strain, 5 displacement or 6 velocity: see "
               "[running.md](running.md#movies).", with_movie),
    number_key("MOVIE_TOP_KM", -100.0, {-1e4, 1e4}, "The least depth shown.", with_volume),
    number_key("MOVIE_BOTTOM_KM", 1000.0, {-1e4, 1e4}, "The greatest depth shown.", with_volume),
    number_key("MOVIE_WEST_DEG", -180.0, {-360, 360}, "The western edge of what is shown.", with_volume),
    number_key("MOVIE_EAST_DEG", 180.0, {-360, 360}, "Its eastern edge.", with_volume),
    number_key("MOVIE_SOUTH_DEG", -90.0, {-90, 90}, "Its southern edge.", with_volume),
    number_key("MOVIE_NORTH_DEG", 90.0, {-90, 90}, "Its northern edge.", with_volume),
    flag_key("SAVE_MESH_FILES", false, "Write the mesh with its model, for ParaView and as slice files."),
    number_key("NPROC_XI", 1, {1, 256},
               "Slice files along one side of a chunk. Any number of ranks may run.", with_slices),
    number_key("NPROC_ETA", 1, {1, 256}, "Slice files along the other side.", with_slices),
    text_key("LOCAL_PATH", "DATABASES_MPI", "The folder of the mesh and the slice files."),
    text_key("LOCAL_TMP_PATH", "DATABASES_MPI", "The folder of volume movies, the forward state and kernels.",
             with_own_folder),
  };
}

std::vector<Key> unsupported_keys() {
  using namespace counts;
  return {
    refused_key("FULL_GRAVITY", false, "self-gravitation", with_gravity),
    refused_key("USE_LOCAL_MESH", false, "a local mesh", with_cutoff),
    refused_key("SCATTERING_PERTURBATIONS", false, "random scatterers"),
    refused_key("ADIOS_ENABLED", false, "ADIOS files"),
    refused_key("HDF5_ENABLED", false, "SPECFEM3D_GLOBE's HDF5 databases"),
  };
}

std::vector<Key> internal_keys() {
  return idle_keys({
    "REGIONAL_MESH_ADD_2ND_DOUBLING", "EXACT_MASS_MATRIX_FOR_ROTATION", "NTSTEP_BETWEEN_OUTPUT_SEISMOS",
    "MEMORY_INSTALLED_PER_CORE_IN_GB", "PERCENT_OF_MEM_TO_USE_PER_CORE", "USE_FAILSAFE_MECHANISM",
    "UNDO_ATTENUATION", "NTSTEP_BETWEEN_READ_ADJSRC",
  });
}

std::vector<Key> dependent_keys() {
  return idle_keys({
    "POISSON_SOLVER",
    "NUMBER_OF_LAYERS_CRUST", "NUMBER_OF_LAYERS_MANTLE", "NDOUBLINGS",
    "NZ_DOUBLING_1", "NZ_DOUBLING_2", "NZ_DOUBLING_3", "NZ_DOUBLING_4", "NZ_DOUBLING_5",
    "SCATTERING_STRENGTH", "SCATTERING_CORRELATION",
    "ADIOS_FOR_FORWARD_ARRAYS", "ADIOS_FOR_MPI_ARRAYS", "ADIOS_FOR_ARRAYS_SOLVER", "ADIOS_FOR_SOLVER_MESHFILES",
    "ADIOS_FOR_AVS_DX", "ADIOS_FOR_KERNELS", "ADIOS_FOR_MODELS", "ADIOS_FOR_UNDO_ATTENUATION",
    "HDF5_FOR_MOVIES", "HDF5_IO_NODES",
  });
}
// clang-format on

}  // namespace

const std::vector<KeyGroup>& key_groups() {
  static const std::vector<KeyGroup> groups = {
      {"Mesh", mesh_keys(), true},
      {"Model and physics", model_keys(), true},
      {"Source", source_keys(), true},
      {"Files of events and stations: Lehmann's own", input_file_keys()},
      {"Time grid", time_keys(), true},
      {"Seismograms", seismogram_keys()},
      {"Movies and mesh files", picture_keys()},
      {"Kernels", kernel_keys()},
      {"The misfit of `lehmann gradient`: Lehmann's own", misfit_keys()},
      {"Noise", noise_keys()},
      {"Restarts and several events", job_keys()},
      {"Device", device_keys()},
      {"Refused unless at their defaults", unsupported_keys()},
      {"Without effect: details of the refused features", dependent_keys()},
      {"Without effect: SPECFEM3D_GLOBE's internals", internal_keys()},
  };
  return groups;
}

}  // namespace lehmann
