/// A name is root[crust][_acm][_aic], in any case. The tables here are all that Lehmann knows of that grammar.
#include "formats/model_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/units.hpp"
#include "earth/grid_model.hpp"
#include "earth/mantle_models.hpp"
#include "earth/netcdf_file.hpp"
#include "earth/radial_table.hpp"
#include "earth/topography.hpp"
#include "formats/gll_model.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

using ModelPath = std::filesystem::path;

/// A radial model, with what SPECFEM3D_GLOBE's mesh and time step make of it.
struct Reference {
  RadialModel (*build)(bool one_crust);
  std::array<double, 7> interface_depths = nominal_cutoff_depths;
  RadialModel::Continuation continuation = RadialModel::Continuation::constant;
  double crust_q = 0;  ///< Of a 3-D crust; 0 keeps the mantle's.
  double inner_core_speed = 11.02827, step_factor = 1, six_chunk_step_factor = 1;
};

constexpr auto extrapolated = RadialModel::Continuation::extrapolated;
constexpr std::array<double, 7> stw105_depths{24.4, 80, 220, 410, 600, 650, 771};

constexpr Reference on_isotropic_prem{.build = [](bool one) { return prem({false, one}); },
                                      .continuation = extrapolated};
constexpr Reference on_prem{.build = [](bool one) { return prem({true, one}); }, .continuation = extrapolated};
constexpr Reference on_stw105{[](bool) { return stw105(); }, stw105_depths, extrapolated, 300};
constexpr Reference on_isotropic_stw105{[](bool) { return stw105().made_isotropic(); }, stw105_depths, extrapolated,
                                        300};
constexpr Reference on_iasp91{.build = iasp91,
                              .interface_depths = {35, 80, 210, 410, 600, 660, 760},
                              .inner_core_speed = 11.09147,
                              .six_chunk_step_factor = 0.7};
constexpr Reference on_ak135{.build = [](bool) { return ak135f(); },
                             .interface_depths = {35, 77.5, 210, 410, 600, 660, 771},
                             .inner_core_speed = 11.0427,
                             .step_factor = 0.95};
constexpr Reference on_1066a{.build = [](bool) { return model_1066a(); },
                             .interface_depths = {11, 80, 210, 421, 590, 671, 760},
                             .inner_core_speed = 10.9687,
                             .step_factor = 0.2};

enum class CrustChoice { own_layers, one_layer, crust2, crust1, sglobe };

bool is_three_dimensional(CrustChoice crust) {
  return crust != CrustChoice::own_layers && crust != CrustChoice::one_layer;
}

/// A planet while its parts are read.
struct Assembly {
  const ModelRequest& request;
  RadialModel reference;
  RadialRange mantle;
  bool keeps_deep_anisotropy = false, has_deep_anisotropy = false;
  Heterogeneity heterogeneity;
  Figure figure;
  std::vector<std::string> notes;
  std::vector<ModelPath> files;

  ModelPath use(const ModelPath& file, std::string_view role) {
    ModelPath path = (request.run_directory / file).lexically_normal();
    if (std::ranges::find(files, path) != files.end()) return path;
    notes.push_back(fmt::format("{}: {}", role, file.string()));
    files.push_back(path);
    return path;
  }

  /// The file that a key of the Par_file names.
  ModelPath users_file(std::string_view key, const std::string& value, const Place& place, std::string_view role) {
    if (!has(value))
      throw InputError(place, fmt::format("{} = {} is not a file", key, value),
                       "a path, absolute or from the run directory");
    return use(value, role);
  }

  /// A file under DATA/, where SPECFEM3D_GLOBE keeps it.
  ModelPath published_file(std::string_view name, std::string_view publication) {
    const ModelPath file = ModelPath("DATA") / name;
    if (!has(file)) {
      throw InputError(
          request.place, fmt::format("MODEL = {} needs {}, which is missing", request.name, file.string()),
          fmt::format(
              "a copy of, or a link to, that folder of https://github.com/SPECFEM/specfem3d_globe; it is published {}",
              publication));
    }
    return use(file, "Model file");
  }

  [[nodiscard]] bool has(const ModelPath& file) const {
    std::error_code ignored;
    return std::filesystem::is_regular_file(request.run_directory / file, ignored);
  }
  [[nodiscard]] bool is_earth() const { return std::abs(reference.radius() - earth_radius) < 15; }
  void add(Overlay overlay) { heterogeneity.overlays.push_back(std::move(overlay)); }
  void add_notes(const std::vector<std::string>& more) { notes.append_range(more); }
};

using AssemblyStep = std::function<void(Assembly&)>;

constexpr std::string_view by_ritsema =
    "by Ritsema et al. (1999), Science 286, 1925, and (2011), Geophys. J. Int. 184, 1223";
constexpr std::string_view by_chang = "by Chang et al. (2015), J. Geophys. Res. 120, 4278";

AssemblyStep ritsema(const char* file, int most_degree) {
  return [=](Assembly& a) {
    const ModelPath shear = a.published_file(file, by_ritsema);
    a.add(read_ritsema_with_p12(shear, most_degree, a.published_file("s20rts/P12.dat", by_ritsema), a.mantle));
  };
}

AssemblyStep ritsema_paper(const char* file, int most_degree, double ratio_at_core) {
  return [=](Assembly& a) {
    a.add(read_ritsema_scaled(a.published_file(file, by_ritsema), most_degree, ratio_at_core, a.mantle));
  };
}

AssemblyStep sglobe_rani(const char* vsv_file, const char* vsh_file) {
  return [=](Assembly& a) {
    const ModelPath vsv = a.published_file(vsv_file, by_chang);
    a.add(read_sglobe_rani(vsv, a.published_file(vsh_file, by_chang), a.mantle));
  };
}

/// Below `anisotropy_depth` all waves take the speeds of vertical ones. A depth of 0 asks for the Voigt average
/// instead.
AssemblyStep kustowski(const char* file, double anisotropy_depth, double upper_depth = 410, double lower_depth = 650) {
  return [=](Assembly& a) {
    const ModelPath path =
        a.published_file(file, "by Kustowski, Ekström & Dziewonski (2008), J. Geophys. Res. 113, B06306");
    KustowskiModel model = read_s362ani(path, upper_depth, lower_depth, a.mantle);
    a.add(std::move(model.speeds));
    a.figure.inner_relief = std::move(model.relief);
    a.has_deep_anisotropy = anisotropy_depth > 0;
    if (anisotropy_depth == 0) {
      a.add(voigt_averaged(a.mantle));
    } else if (!a.keeps_deep_anisotropy && earth_radius - anisotropy_depth > a.mantle.bottom) {
      a.add(vertical_speeds_only({a.mantle.bottom, earth_radius - anisotropy_depth}));
    }
  };
}

void add_point_profiles(Assembly& a) {
  a.add(read_point_profiles(a.published_file("PPM/model.txt", "there as an example, to be named model.txt"), a.mantle));
}

void add_qrfsi12(Assembly& a) {
  constexpr std::string_view by_dalton = "by Dalton, Ekström & Dziewonski (2008), J. Geophys. Res. 113, B09303";
  const ModelPath coefficients = a.published_file("QRFSI12/QRFSI12.dat", by_dalton);
  a.add(read_qrfsi12(coefficients, a.published_file("QRFSI12/ref_QRFSI12", by_dalton), a.mantle));
}

Crust read_crust(Assembly& a, CrustChoice choice) {
  if (choice == CrustChoice::crust1) {
    const auto file = [&](const std::string& kind) {
      return a.published_file("crust1.0/crust1." + kind, "at https://igppweb.ucsd.edu/~gabi/crust1.html");
    };
    return read_crust1({file("bnds"), file("rho"), file("vp"), file("vs")});
  }
  const std::string folder = choice == CrustChoice::sglobe ? "sglobe/" : "crust2.0/";
  const std::string_view publication =
      choice == CrustChoice::sglobe ? by_chang : "at https://igppweb.ucsd.edu/~gabi/crust2.html";
  const ModelPath map = a.published_file(folder + "CNtype2.txt", publication);
  return read_crust2(map, a.published_file(folder + "CNtype2_key_modif.txt", publication));
}

/// What a root or a suffix switches on.
enum Feature : unsigned {
  with_qrfsi12 = 1U,
  with_general_mantle = 2U,  ///< Held as 21 constants.
  with_ishii_core = 4U,
  with_emc_file = 8U,
  with_emc_anisotropy = 16U,
  with_emc_q = 32U,
  with_free_moho = 64U,  ///< SPECFEM3D_GLOBE's mesh ignores the Moho, although the crust is no 3-D one.
};

struct Recipe {
  std::string name;
  const Reference* reference = nullptr;
  CrustChoice crust = CrustChoice::own_layers;
  AssemblyStep add_mantle;
  unsigned features = 0;
  std::string gll_root;  ///< If slice files replace its crust and mantle.

  [[nodiscard]] bool has(Feature feature) const { return (features & feature) != 0; }
};

std::vector<Recipe> root_recipes() {
  using enum CrustChoice;
  constexpr const char *s20rts = "s20rts/S20RTS.dat", *s40rts = "s40rts/S40RTS.dat", *s362ani = "s362ani/S362ANI";
  constexpr unsigned emc = with_emc_file | with_free_moho;
  return {
      {"1D_isotropic_prem", &on_isotropic_prem},
      {"1D_transversely_isotropic_prem", &on_prem},
      {"1D_ref", &on_stw105},
      {"1D_ref_iso", &on_isotropic_stw105},
      {"1D_iasp91", &on_iasp91},
      {"1D_ak135f_no_mud", &on_ak135},
      {"1D_1066a", &on_1066a},
      {"transversely_isotropic_prem_plus_3D", &on_prem, crust2},
      {"transversely_isotropic_prem_plus_3D_crust_2.0", &on_prem, crust2},
      {"transversely_isotropic_prem_plus_3D_crust_1.0", &on_prem, crust1},
      {"s20rts", &on_prem, crust2, ritsema(s20rts, 20)},
      {"s40rts", &on_prem, crust2, ritsema(s40rts, 40)},
      {"s20rts_paper", &on_prem, crust2, ritsema_paper(s20rts, 20, 0.5)},
      {"s40rts_paper", &on_prem, crust2, ritsema_paper(s40rts, 40, 1.0 / 3)},
      {"s362ani", &on_stw105, crust2, kustowski(s362ani, 650)},
      {"s362ani_azi", &on_stw105, crust2, kustowski(s362ani, 650), with_general_mantle},
      {"s362ani_3DQ", &on_stw105, crust2, kustowski(s362ani, 650), with_qrfsi12},
      {"s362iso", &on_stw105, crust2, kustowski(s362ani, 0)},
      {"s362iso_3DQ", &on_stw105, crust2, kustowski(s362ani, 0), with_qrfsi12},
      {"s362wmani", &on_stw105, crust2, kustowski("s362ani/S362WMANI", earth_radius)},
      {"s362ani_prem", &on_prem, crust2, kustowski("s362ani/S362ANI_PREM", 220, 400, 670)},
      {"s29ea", &on_stw105, crust2, kustowski("s362ani/S2.9EA", 650)},
      {"sgloberani_aniso", &on_prem, sglobe, sglobe_rani("sglobe/dvsv.dat", "sglobe/dvsh.dat")},
      {"sgloberani_iso", &on_prem, sglobe, sglobe_rani("sglobe/dvs_iso.dat", "sglobe/dvs_iso.dat")},
      {"PPM", &on_prem, crust2, add_point_profiles},
      {"3D_attenuation", &on_isotropic_prem, one_layer, {}, with_qrfsi12 | with_free_moho},
      {"ishii", &on_prem, own_layers, {}, with_ishii_core | with_free_moho},
      {"EMC_model", &on_isotropic_prem, own_layers, {}, emc},
      {"EMC_model_qmu", &on_isotropic_prem, own_layers, {}, emc | with_emc_q},
      {"EMC_model_tiso", &on_prem, own_layers, {}, emc | with_emc_anisotropy},
      {"EMC_model_tiso_qmu", &on_prem, own_layers, {}, emc | with_emc_anisotropy | with_emc_q},
  };
}

constexpr std::array<std::pair<std::string_view, CrustChoice>, 5> crust_suffixes{
    {{"_onecrust", CrustChoice::one_layer},
     {"_1dcrust", CrustChoice::own_layers},
     {"_crust1.0", CrustChoice::crust1},
     {"_crust2.0", CrustChoice::crust2},
     {"_sglobecrust", CrustChoice::sglobe}}};

[[noreturn]] void refuse_name(const ModelRequest& request, const std::string& root, std::vector<Recipe> roots) {
  constexpr std::array other_crusts{"_crustmaps",   "_epcrust",  "_eucrust",    "_crustsh",
                                    "_crustspiral", "_crustbrk", "_crustshmars"};
  for (const std::string_view crust : other_crusts) {
    if (!root.ends_with(crust)) continue;
    throw InputError(request.place,
                     fmt::format("MODEL = {} asks for the crust {}, which is not supported", request.name, crust),
                     "_onecrust, _1Dcrust, _crust1.0, _crust2.0 or _sglobecrust");
  }
  std::ranges::stable_sort(roots, [&](const Recipe& a, const Recipe& b) {
    return edit_distance(root, lower_case(a.name)) < edit_distance(root, lower_case(b.name));
  });
  throw InputError(
      request.place, fmt::format("MODEL = {} is not supported", request.name),
      fmt::format(
          "{}, {}, {} and the others in docs/models.md; MODEL_FILE takes any radial or netCDF model, of any planet",
          roots[0].name, roots[1].name, roots[2].name));
}

Recipe parse_name(const ModelRequest& request) {
  std::string root = lower_case(trimmed(request.name));
  const auto take = [&](std::string_view suffix) {
    const bool found = root.ends_with(suffix);
    if (found) root.resize(root.size() - suffix.size());
    return found;
  };
  const bool anisotropic_core = take("_aic"), general_mantle = take("_acm");
  const auto* crust = std::ranges::find_if(crust_suffixes, [&](const auto& s) { return take(s.first); });

  const std::vector<Recipe> roots = root_recipes();
  const auto found = std::ranges::find_if(roots, [&](const Recipe& r) { return lower_case(r.name) == root; });
  const bool is_gll = is_gll_root(root) && !request.gll_base.empty();
  if (found == roots.end() && !is_gll) refuse_name(request, root, roots);
  Recipe recipe =
      is_gll ? parse_name({.name = request.gll_base, .place = request.gll_base_place, .gll_base = ""}) : *found;
  if (is_gll) recipe.gll_root = root;
  if (anisotropic_core) recipe.features |= with_ishii_core;
  if (general_mantle) recipe.features |= with_general_mantle;
  if (crust != crust_suffixes.end()) {
    recipe.crust = crust->second;
    recipe.features &= ~with_free_moho;
  }
  return recipe;
}

/// Under gravity the solver gives touching fluids one continuous potential, which has no room for a jump in density.
void refuse_density_jumps(const std::vector<FluidInterface>& interfaces) {
  constexpr double most_jump = 1e-3;
  Diagnostics diagnostics;
  for (const auto& [place, depth, above, below] : interfaces) {
    if (std::abs(below - above) <= most_jump * below) continue;
    diagnostics.error(
        place,
        fmt::format("the density jumps from {:g} to {:g} g/cm³ between two fluids, at a depth of {:g} km", above, below,
                    depth),
        fmt::format("a jump of up to {:g}% with GRAVITY, which takes a fluid as neutrally stratified; any jump with "
                    "GRAVITY = .false.",
                    100 * most_jump));
  }
  diagnostics.throw_errors();
}

/// Returns the depth of the table's ocean.
double replace_reference(Assembly& a, const Recipe& recipe) {
  const ModelRequest& request = a.request;
  const ModelPath path = a.users_file("MODEL_FILE", request.model_file, request.model_file_place, "Radial model");
  ModelText text(path);
  RadialTable table = read_radial_table(text, path.filename().string());
  a.reference = std::move(table.model);
  a.add_notes(table.notes);
  const bool needs_earth = recipe.add_mantle || is_three_dimensional(recipe.crust) || recipe.has(with_qrfsi12) ||
                           recipe.has(with_ishii_core);
  if (needs_earth && !a.is_earth()) {
    throw InputError(request.place,
                     fmt::format("MODEL = {} is of the Earth, but MODEL_FILE has a radius of {:g} km", request.name,
                                 a.reference.radius()),
                     "the name of a 1-D model, or no MODEL");
  }
  if (request.gravity) refuse_density_jumps(table.fluid_interfaces);
  return table.ocean_depth;
}

void add_topography(Assembly& a, bool has_sea) {
  const ModelRequest& request = a.request;
  const ModelPath usual_file = "DATA/topo_bathy/topo_bathy_etopo4_smoothed_window_7.bin";
  const auto lay = [&](const HeightGrid& grid) {
    a.figure.topography = std::make_shared<const Topography>(grid, a.figure.topography);
    if (has_sea) a.figure.water = std::make_shared<const Topography>(water_above(grid), a.figure.water);
  };

  std::optional<HeightGrid> own;
  if (!request.topography_file.empty()) {
    const ModelPath path =
        a.users_file("TOPOGRAPHY_FILE", request.topography_file, request.topography_file_place, "Topography");
    own = is_netcdf(path) ? read_netcdf_topography(path, a.notes) : read_binary_topography(path);
  } else if (!a.is_earth()) {
    throw InputError(request.model_file_place, "MODEL_FILE is not the Earth, and there is no map of its topography",
                     "a TOPOGRAPHY_FILE, or TOPOGRAPHY = .false.");
  } else if (a.has(usual_file)) {
    own = read_binary_topography(a.use(usual_file, "Topography"));
  }
  if (a.is_earth() && !(own && own->axes.is_global())) {
    a.notes.emplace_back(own ? "Topography around that grid: ETOPO20, built in" : "Topography: ETOPO20, built in");
    lay(etopo20());
  }
  if (own) lay(*own);
}

/// Without a map of the sea floor, the Earth has PREM's ocean everywhere.
void add_shape(Assembly& a, double own_ocean_depth) {
  constexpr double prem_ocean_depth = 3, earth_flattening = 1 / 299.8;
  const ModelRequest& request = a.request;
  if (request.oceans)
    a.figure.uniform_water = own_ocean_depth > 0 || !a.is_earth() ? own_ocean_depth : prem_ocean_depth;
  if (request.oceans && a.figure.uniform_water == 0)
    a.notes.emplace_back("OCEANS has no effect: this planet has no ocean");
  if (request.ellipticity) {
    const double surface = a.figure.ellipticity.emplace(a.reference, request.rotation_rate).at(a.reference.radius());
    if (surface > 0.1) {
      throw InputError(request.place,
                       fmt::format("the day is so short that the planet's flattening is {:.2g}", surface),
                       "up to 0.1, or ELLIPTICITY = .false.");
    }
    a.figure.flattening = a.is_earth() ? earth_flattening : surface;
    a.notes.push_back(fmt::format("Ellipticity: 1/{:.1f} at the surface, for a day of {:.4g} hours", 1 / surface,
                                  2 * pi / request.rotation_rate / 3600));
  }
  if (request.topography) add_topography(a, a.figure.uniform_water > 0);
}

void add_grid(Assembly& a, const Recipe& recipe, bool from_model_file) {
  const ModelRequest& request = a.request;
  const ModelPath usual_file = "DATA/IRIS_EMC/model.nc";
  if (!from_model_file && !a.has(usual_file)) {
    throw InputError(request.place,
                     fmt::format("MODEL = {} needs {}, which is missing", request.name, usual_file.string()),
                     "a netCDF model there or in MODEL_FILE; they are published at "
                     "https://ds.iris.edu/ds/products/emc-earthmodels/");
  }
  const bool by_name = recipe.has(with_emc_file);
  GridModel grid =
      read_grid_model(a.use(from_model_file ? ModelPath(request.model_file) : usual_file, "Model file"), a.reference,
                      {.mantle = a.mantle,
                       .with_q = !by_name || recipe.has(with_emc_q),
                       .mean_beside = by_name,
                       .topography = a.figure.topography});
  a.add_notes(grid.notes);
  a.add(grid.overlay);
  if (by_name && !recipe.has(with_emc_anisotropy) && grid.overlay.anisotropy == Overlay::Anisotropy::radial) {
    a.add(voigt_averaged(grid.overlay.range));
    a.heterogeneity.overlays.back().covers_crust = grid.overlay.covers_crust;
  }
  if (grid.replaces_crust && !a.heterogeneity.crust.profile) a.heterogeneity.crust = uniform_crust(a.reference);
}

/// The traits that fix the output grid and the cut-off depths. They follow from the name, as in SPECFEM3D_GLOBE.
void set_traits(NamedModel& model, const Recipe& recipe, bool own_reference) {
  const Reference& reference = *recipe.reference;
  const bool free_moho = is_three_dimensional(recipe.crust) || recipe.has(with_free_moho);
  model.crust_kind = free_moho                                ? CrustKind::three_dimensional
                     : recipe.crust == CrustChoice::one_layer ? CrustKind::one_layer
                                                              : CrustKind::layered;
  model.inner_core_speed = reference.inner_core_speed;
  model.step_factor = reference.step_factor;
  model.six_chunk_step_factor = reference.six_chunk_step_factor * (recipe.crust == CrustChoice::crust1   ? 0.9
                                                                   : recipe.crust == CrustChoice::sglobe ? 0.6
                                                                                                         : 1);
  model.radially_anisotropic = model.earth.symmetry(model.earth.reference().core_radius(),
                                                    model.earth.reference().radius()) != Symmetry::isotropic;
  if (own_reference) return;
  model.icb_radius = model.earth.reference().inner_core_radius();
  model.cutoff_depths.assign_range(reference.interface_depths);
  if (free_moho) model.cutoff_depths[0] = is_three_dimensional(recipe.crust) ? 35 : 40;
  if (is_three_dimensional(recipe.crust)) model.cutoff_depths[1] = 120;
}

}  // namespace

std::optional<NamedModel> load_model(const ModelRequest& request, Diagnostics& diagnostics) {
  // The parts are independent, so the faults of all are reported together.
  bool failed = false;
  const auto attempt = [&](bool wanted, const std::function<void()>& step) {
    try {
      if (wanted) step();
    } catch (const InputError& error) {
      diagnostics.error(error);
      failed = true;
    }
  };

  Recipe recipe;
  attempt(true, [&] { recipe = parse_name(request); });
  if (failed) return std::nullopt;
  const bool grid_file = !request.model_file.empty() && is_netcdf(request.run_directory / request.model_file);
  const bool radial_file = !request.model_file.empty() && !grid_file;
  Assembly a{request, recipe.reference->build(recipe.crust == CrustChoice::one_layer)};
  double own_ocean_depth = 0;
  attempt(radial_file, [&] { own_ocean_depth = replace_reference(a, recipe); });
  if (!radial_file) a.notes.push_back("Radial model: " + a.reference.name() + ", built in");
  a.mantle = {a.reference.core_radius(),
              is_three_dimensional(recipe.crust) ? a.reference.radius() : a.reference.moho_radius()};
  a.keeps_deep_anisotropy = request.full_tiso_mantle || recipe.has(with_general_mantle) || radial_file;

  attempt(bool{recipe.add_mantle}, [&] { recipe.add_mantle(a); });
  if (request.full_tiso_mantle && !a.has_deep_anisotropy)
    a.notes.emplace_back("USE_FULL_TISO_MANTLE has no effect on this model");
  attempt(recipe.has(with_qrfsi12), [&] { add_qrfsi12(a); });
  attempt(is_three_dimensional(recipe.crust), [&] {
    a.heterogeneity.crust = read_crust(a, recipe.crust);
    a.heterogeneity.crust.q_mu = recipe.has(with_qrfsi12) ? qrfsi12_crust_q
                                 : radial_file            ? 0
                                                          : recipe.reference->crust_q;
  });
  attempt(true, [&] { add_shape(a, own_ocean_depth); });
  attempt(grid_file || recipe.has(with_emc_file), [&] { add_grid(a, recipe, grid_file); });
  if (recipe.has(with_ishii_core)) a.add(ishii_inner_core(a.reference));
  if (recipe.has(with_general_mantle)) a.add({{a.mantle.bottom, a.reference.radius()}, Overlay::Anisotropy::general});
  std::shared_ptr<GllModel> gll;
  attempt(!recipe.gll_root.empty(), [&] {
    gll = std::make_shared<GllModel>(request.run_directory, recipe.gll_root, EarthModel(a.reference, {}, a.figure));
    a.add(GllModel::overlay(gll, {a.mantle.bottom, a.reference.radius()}));
    for (const ModelPath& file : gll->files()) a.files.push_back(file);
  });
  if (failed) return std::nullopt;

  const bool is_earth = a.is_earth();
  if (a.heterogeneity.crust.profile) {
    a.reference =
        a.reference.without_crust(radial_file ? RadialModel::Continuation::constant : recipe.reference->continuation);
  }
  NamedModel model{.earth = EarthModel(std::move(a.reference), std::move(a.heterogeneity), std::move(a.figure)),
                   .notes = std::move(a.notes),
                   .files = std::move(a.files),
                   .is_earth = is_earth,
                   .gll = gll};
  set_traits(model, recipe, radial_file);
  return model;
}

}  // namespace lehmann
