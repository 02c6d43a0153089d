#include "formats/model_names.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "earth/model_fixtures.hpp"

namespace lehmann {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class ModelNames : public testing::Test {
 protected:
  NamedModel load(const std::string& name) {
    request.name = name;
    Diagnostics diagnostics;
    std::optional<NamedModel> model = load_model(request, diagnostics);
    diagnostics.throw_errors();
    return std::move(model).value();
  }

  std::string error(const std::string& name) {
    return model_error([&] { load(name); });
  }

  ModelFolder folder;
  ModelRequest request{.place = {"Par_file", 7},
                       .run_directory = folder.path(),
                       .model_file_place = {"Par_file", 8},
                       .rotation_rate = 2 * pi / 86400};
};

TEST_F(ModelNames, SuffixesChooseTheCrustAndTheAnisotropyInAnyCase) {
  const NamedModel model = load("1d_ISOTROPIC_prem_OneCrust_aic");
  EXPECT_EQ(model.crust_kind, CrustKind::one_layer);
  EXPECT_FALSE(model.radially_anisotropic);
  EXPECT_EQ(material_at(model.earth, 0, 0, 20).vsv, 3.2);
  EXPECT_EQ(model.earth.symmetry(0, 1000), Symmetry::general);
  EXPECT_EQ(load("1D_isotropic_prem_acm").earth.symmetry(4000, 4100), Symmetry::general);
  EXPECT_TRUE(load("1D_ref").radially_anisotropic);
  EXPECT_FALSE(load("1D_ref_iso").radially_anisotropic);
}

TEST_F(ModelNames, TraitsAreThoseOfTheReference) {
  for (const char* name : {"1D_isotropic_prem", "1D_ref", "1D_iasp91", "1D_ak135f_no_mud", "1D_1066a"}) {
    const NamedModel model = load(name);
    const RadialModel& reference = model.earth.reference();
    EXPECT_NEAR(reference.at(model.icb_radius).vpv, model.inner_core_speed, 1e-3) << name;
    EXPECT_NEAR(reference.moho_radius(), 6371 - model.cutoff_depths.front(), 1e-9) << name;
  }
}

TEST_F(ModelNames, RefusalsSayWhatToDo) {
  EXPECT_THAT(error("s362an"),
              AllOf(HasSubstr("Par_file:7: error: MODEL = s362an is not supported"), HasSubstr("allowed: s362ani,")));
  EXPECT_THAT(error("s40rts_EPcrust"), HasSubstr("the crust _epcrust"));
  EXPECT_THAT(error("vpremoon"), HasSubstr("MODEL_FILE"));
  EXPECT_THAT(error("s40rts_crust1.0"),
              AllOf(HasSubstr("DATA/s40rts/S40RTS.dat"), HasSubstr("Ritsema"), HasSubstr("crust1.html")));
  EXPECT_THAT(error("EMC_model"), HasSubstr("ds.iris.edu"));
  request.model_file = "mars.nd";
  EXPECT_THAT(error("1D_ref"), HasSubstr("Par_file:8: error: MODEL_FILE = mars.nd is not a file"));
}

TEST_F(ModelNames, TheOceanFollowsTheTopographyIfThereIsOne) {
  EXPECT_EQ(load("1D_ref").earth.ocean_depth(toward(0, -140), 0), 0);
  request.oceans = true;
  EXPECT_EQ(load("1D_ref").earth.ocean_depth(toward(33, 88), 0), 3);
  request.topography = true;
  const NamedModel model = load("1D_ref");
  EXPECT_THAT(model.notes, testing::Contains(HasSubstr("ETOPO20")));
  EXPECT_NEAR(model.earth.ocean_depth(toward(33, 88), 0.01), 0, 1e-9);
  EXPECT_NEAR(model.earth.ocean_depth(toward(0, -140), 0.01), -model.earth.elevation(toward(0, -140), 0.01), 1e-9);
}

TEST_F(ModelNames, TheRunDirectorysTopographyComesBeforeTheBuiltInOne) {
  const auto path =
      folder.write("DATA/topo_bathy/topo_bathy_etopo4_smoothed_window_7.bin", "\x34\x12" + std::string(64, '\1'));
  request.topography = true;
  const NamedModel model = load("1D_ref");
  EXPECT_NEAR(model.earth.elevation(toward(0, -140), 0), 0.257, 1e-6);
  EXPECT_THAT(model.files, testing::ElementsAre(path));
}

TEST_F(ModelNames, AnotherPlanetHasItsOwnFigureAndNothingOfTheEarth) {
  folder.write("ball.nd", "0 8 4.5 4\n3000 8 4.5 4\n");
  request.model_file = "ball.nd";
  request.ellipticity = request.oceans = true;
  const NamedModel model = load("1D_transversely_isotropic_prem");
  EXPECT_FALSE(model.is_earth);
  EXPECT_EQ(model.earth.ocean_depth(toward(0, 0), 0), 0);
  const double flattening = 15 * std::pow(request.rotation_rate, 2) / (16 * pi * gravitational_constant * 4);
  EXPECT_NEAR(model.earth.geocentric_latitude(pi / 4), pi / 4 - flattening, flattening * flattening);
  EXPECT_THAT(error("s20rts"), HasSubstr("is of the Earth"));
  request.topography = true;
  EXPECT_THAT(error("1D_ref"), HasSubstr("TOPOGRAPHY_FILE"));
}

/// A mantle, a molten layer down to 1500 km, and a fluid core whose top has this density.
std::string planet_with_molten_layer(const std::string& core_density) {
  return "0 8 4.5 3.5\n1300 9 5 3.9\n1300 5 0 4\n1500 5.2 0 4.1\n1500 4.9 0 " + core_density + "\n3000 6 0 7\n";
}

TEST_F(ModelNames, ADensityJumpBetweenFluidsIsRefusedOnlyUnderGravity) {
  request.model_file = "molten.nd";
  folder.write("molten.nd", planet_with_molten_layer("6.2"));
  EXPECT_EQ(load("1D_ref").earth.reference().shells().size(), 3);
  request.gravity = true;
  EXPECT_THAT(error("1D_ref"), AllOf(HasSubstr("molten.nd:5: error: the density jumps from 4.1 to 6.2 g/cm³"),
                                     HasSubstr("depth of 1500 km"), HasSubstr("allowed: a jump of up to 0.1%"),
                                     HasSubstr("GRAVITY = .false.")));
  for (const char* density : {"4.095", "4.105"}) {
    folder.write("molten.nd", planet_with_molten_layer(density));
    EXPECT_THAT(error("1D_ref"), HasSubstr("between two fluids")) << density;
  }
}

TEST_F(ModelNames, GravityAllowsJumpsInAFluidsSpeedAndWithinAnOcean) {
  request.model_file = "molten.nd";
  request.gravity = true;
  folder.write("molten.nd", planet_with_molten_layer("4.103"));
  EXPECT_EQ(load("1D_ref").earth.reference().shells().size(), 3);
  folder.write("molten.nd", "0 1.5 0 1\n2 1.5 0 1\n2 1.6 0 1.2\n4 1.6 0 1.2\n4 8 4.5 4\n3000 8 4.5 4\n");
  EXPECT_EQ(load("1D_ref").earth.reference().shells().size(), 1);
}

#ifdef LEHMANN_HAVE_NETCDF

TEST_F(ModelNames, PremOnAGridIsTheBuiltInPremOverAnotherModel) {
  const RadialModel built_in = prem();
  std::vector<double> depths;
  for (auto shell = built_in.shells().rbegin(); !shell->is_fluid(); ++shell) {
    for (const double r : steps(shell->top - 1e-7, (shell->bottom - shell->top + 2e-7) / 100, 101))
      depths.push_back(6371 - r);
  }
  const auto variable = [&](const char* name, const char* units, double Material::* member) {
    return TestVariable{name, units,
                        [&built_in, member](TestNode& n) { return built_in.at(6371 - n["depth"]).*member; }};
  };
  write_netcdf(folder.write("prem.nc"),
               {{"depth", "km", depths}, {"latitude", "", {-90, 90}}, {"longitude", "", {0, 120, 240}}},
               {variable("rho", "g.cm-3", &Material::density), variable("vpv", "km/s", &Material::vpv),
                variable("vph", "km/s", &Material::vph), variable("vsv", "km/s", &Material::vsv),
                variable("vsh", "km/s", &Material::vsh), variable("eta", "", &Material::eta),
                variable("qmu", "", &Material::q_mu)});
  request.model_file = "prem.nc";
  const EarthModel earth = load("1D_iasp91").earth;
  for (const double depth : steps(0.1, 7, 412))
    expect_same_material(material_at(earth, 70, -30, depth), built_in.at(6371 - depth), 2e-3);
  EXPECT_EQ(earth.crust_depth(), 80);
  EXPECT_THAT(earth.column()->interfaces(), testing::Contains(testing::DoubleNear(6346.6, 1e-6)));
  expect_same_material(material_at(load("EMC_model_qmu").earth, 0, 0, 150), voigt_average(built_in.at(6221)), 1e-6);
}

TEST_F(ModelNames, BesideARegionalGridLiesItsMeanOrTheNamedModel) {
  write_netcdf(folder.write("DATA/IRIS_EMC/model.nc"),
               {{"depth", "km", {0, 100}}, {"latitude", "", {0, 5}}, {"longitude", "", {0, 5}}},
               {{"vs", "km/s", [](TestNode& n) { return 3 + n["longitude"] / 5; }}});
  EXPECT_NEAR(material_at(load("EMC_model").earth, 50, 50, 20).vsv, 3.5, 1e-6);
  request.model_file = "DATA/IRIS_EMC/model.nc";
  const EarthModel earth = load("1D_transversely_isotropic_prem").earth;
  for (const double depth : {0.0, 20.0, 30.0, 100.0})
    expect_same_material(material_at(earth, 50, 50, depth), prem().at(6371 - depth), 1e-6);
}

#endif

/// The published files stand in for the run directory's DATA.
class PublishedModels : public ModelNames {
 protected:
  void SetUp() override {
    if (!is_directory(published_models())) GTEST_SKIP() << "LEHMANN_MODELS names no folder of models";
    create_directory_symlink(absolute(published_models()), folder.path() / "DATA");
    request.ellipticity = true;
  }
};

/// The material at a geocentric place in the undeformed sphere.
struct PublishedValue {
  std::string_view model;
  double latitude, longitude, depth;
  Material material;
};

/// What the model routines of SPECFEM3D_GLOBE 8.1.1 give, with ellipticity.
constexpr PublishedValue published_values[] = {
    // NOLINT(modernize-avoid-c-arrays): the compiler counts the rows
    {"s20rts", -49.743, -98.680, 133.296, {3.3439, 7.8045, 8.0147, 4.3389, 4.4302, 0.94274, 80}},
    {"s20rts", 29.026, -127.694, 2669.319, {5.4619, 13.636, 13.636, 7.2536, 7.2536, 1, 312}},
    {"s20rts_paper_1Dcrust", 6.828, 146.342, 12.874, {2.6, 5.8, 5.8, 3.2, 3.2, 1, 600}},
    {"s20rts_paper_1Dcrust", -22.897, 156.935, 312.877, {3.4819, 8.7144, 8.7144, 4.6838, 4.6838, 1, 143}},
    {"s40rts_paper", -8.821, -45.636, 2.887, {2.8, 6.2, 6.2, 3.6, 3.6, 1, 600}},
    {"s40rts_paper", -44.855, -162.528, 1691.434, {4.9703, 12.464, 12.464, 6.8103, 6.8103, 1, 312}},
    {"s40rts_crust1.0", 5.692, -174.472, 0.389, {2.55, 5, 5, 2.7, 2.7, 1, 600}},
    {"s40rts_crust1.0", -26.052, 7.403, 4.817, {3.05, 7.1, 7.1, 4.05, 4.05, 1, 600}},
    {"s40rts_crust1.0", 73.827, 147.711, 111.648, {3.3688, 7.9229, 8.1267, 4.4081, 4.5253, 0.93432, 80}},
    {"s40rts_crust1.0", 32.322, -61.460, 1186.977, {4.6773, 11.79, 11.79, 6.4779, 6.4779, 1, 312}},
    {"s362ani", -47.047, -23.171, 0.353, {2.6, 5, 5, 2.5, 2.5, 1, 300}},
    {"s362ani", 41.039, 54.119, 22.662, {2.9, 6.6, 6.6, 3.7, 3.7, 1, 300}},
    {"s362ani", 29.052, 68.306, 191.540, {3.4151, 8.1569, 8.2834, 4.5624, 4.6597, 0.96409, 70}},
    {"s362ani", -0.881, -89.847, 552.483, {3.9237, 9.8035, 9.8035, 5.2898, 5.2898, 1, 165}},
    {"s362ani", 34.412, -120.206, 2819.941, {5.5309, 13.667, 13.667, 7.2342, 7.2342, 1, 355}},
    {"s362ani_3DQ", 68.168, 50.208, 141.983, {3.3715, 8.2006, 8.5293, 4.7496, 4.9279, 0.93093, 140.55}},
    {"s362ani_3DQ", 62.705, 177.430, 302.637, {3.4892, 8.6567, 8.6525, 4.6864, 4.7022, 0.99905, 115.45}},
    {"s362wmani", -26.822, 125.610, 2767.218, {5.5045, 13.775, 13.783, 7.3509, 7.3589, 1, 355}},
    {"s362ani_prem", -19.335, 99.424, 126.143, {3.3697, 7.9393, 8.1652, 4.4525, 4.5697, 0.93996, 80}},
    {"s362ani_prem", -0.783, -25.313, 661.980, {3.9903, 10.289, 10.289, 5.5992, 5.5992, 1, 143}},
    {"s29ea", 59.889, 146.361, 111.907, {3.3443, 7.7524, 8.1044, 4.3298, 4.5126, 0.9191, 70}},
    {"sgloberani_aniso", -5.336, 32.251, 4.320, {2.7978, 6.1956, 6.1956, 3.5978, 3.5978, 1, 600}},
    {"sgloberani_aniso", 51.368, -96.128, 40.945, {3.3962, 8.0545, 8.2307, 4.4763, 4.6364, 0.90682, 600}},
    {"sgloberani_aniso", 62.755, 179.809, 729.942, {4.4388, 11.002, 11.002, 6.1758, 6.2089, 1, 312}},
    {"sgloberani_iso", 1.722, 53.998, 184.708, {3.3553, 7.8171, 8.0501, 4.4065, 4.4413, 0.96274, 80}},
    {"3D_attenuation", -40.728, 140.575, 192.949, {3.3624, 8.0064, 8.0064, 4.4289, 4.4289, 1, 78.481}},
    {"3D_attenuation", 1.888, -153.411, 5884.660, {13.037, 11.225, 11.225, 3.6419, 3.6419, 1, 84.6}},
    {"1D_ref_iso", 37.186, -121.492, 136.657, {3.3666, 8.0817, 8.0817, 4.4626, 4.4626, 1, 70}},
    {"1D_iasp91", -16.910, 94.273, 62.621, {3.3365, 8.0432, 8.0432, 4.4797, 4.4797, 1, 600}},
    {"1D_iasp91", 62.161, 80.161, 501.628, {3.9529, 9.6679, 9.6679, 5.2643, 5.2643, 1, 143}},
    {"1D_ak135f_no_mud", -47.490, 131.413, 152.763, {3.3862, 8.1411, 8.1411, 4.5066, 4.5066, 1, 76.417}},
    {"PPM", 33.727, 21.001, 148.543, {3.3673, 7.8814, 8.1003, 4.6289, 4.7082, 0.94867, 80}},
    {"PPM", 51.177, 6.918, 104.097, {3.3721, 7.9318, 8.1326, 4.2567, 4.3781, 0.93139, 80}},
};

/// What its mesher writes at points of its mesh. Only s40rts_crust1.0 and s362ani_3DQ were meshed with ellipticity.
constexpr auto meshed_values = std::to_array<PublishedValue>({
    {"s20rts", 37.4281, 15.5719, 77.500, {3.3708, 7.8974, 8.0858, 4.3945, 4.5499, 0.92104, 600}},
    {"s20rts", -1.7808, -19.3393, 355.001, {3.5239, 8.8241, 8.8241, 4.7635, 4.7635, 1, 143}},
    {"s20rts", -0.7101, -62.6297, 2455.598, {5.3434, 13.323, 13.323, 7.1173, 7.1173, 1, 312}},
    {"s40rts", 39.1975, -17.5430, 128.633, {3.3636, 7.8327, 8.0416, 4.4008, 4.4986, 0.94093, 80}},
    {"s40rts", 10.6659, -0.0561, 517.273, {3.8932, 9.7537, 9.7537, 5.3484, 5.3484, 1, 143}},
    {"s40rts", 44.7394, -58.6661, 1099.365, {4.6342, 11.615, 11.615, 6.4478, 6.4478, 1, 312}},
    {"s40rts_crust1.0", 5.4739, 1.4963, 2.588, {2.3671, 3.8327, 3.8327, 2.016, 2.016, 1, 600}},
    {"s40rts_crust1.0", -0.3770, -55.9440, 18.449, {2.8129, 6.4147, 6.4147, 3.7015, 3.7015, 1, 600}},
    {"s40rts_crust1.0", 62.7579, -11.3012, 35.000, {3.3579, 7.9456, 8.1168, 4.328, 4.5286, 0.90451, 600}},
    {"s362ani", 26.7676, 6.1993, 35.000, {2.9588, 6.8263, 6.8263, 3.8088, 3.8088, 1, 300}},
    {"s362ani", -10.1003, -20.7221, 68.227, {3.3114, 7.8126, 8.1031, 4.4196, 4.5358, 0.91194, 191}},
    {"s362ani", -0.8246, -19.5121, 583.596, {3.963, 10.055, 10.055, 5.4715, 5.4715, 1, 165}},
    {"s362ani", 3.9031, -24.9065, 1296.335, {4.7487, 11.873, 11.873, 6.5306, 6.5306, 1, 355}},
    {"s362ani_3DQ", -14.5265, -39.0676, 12.414, {2.8903, 6.5613, 6.5613, 3.6784, 3.6784, 1, 600}},
    {"s362ani_3DQ", 26.3792, -47.3135, 96.561, {3.3315, 7.7587, 8.0558, 4.3472, 4.4727, 0.91546, 69.502}},
    {"s362ani_3DQ", -13.5030, -53.1331, 58.446, {3.3058, 7.992, 8.2556, 4.6123, 4.6952, 0.91149, 443}},
    {"s362ani_3DQ", -19.6619, -50.9576, 625.047, {4.0155, 10.207, 10.207, 5.5328, 5.5328, 1, 189.74}},
    {"s362ani_3DQ", 17.74112, -8.13428, 86.7744, {3.3239, 8.0633, 8.3618, 4.6661, 4.7907, 0.91382, 7080.8}},
    {"s362wmani", 14.7295, -66.5463, 63.334, {3.3085, 7.867, 8.1727, 4.4792, 4.6088, 0.91168, 191}},
    {"s362wmani", 23.8054, 0.5416, 641.366, {4.0361, 10.205, 10.22, 5.4961, 5.5107, 1, 165}},
    {"s362wmani", 53.8193, 28.1318, 771.000, {4.4286, 11.092, 11.027, 6.252, 6.1852, 1, 355}},
    {"s362ani_prem", -8.3016, -34.8898, 77.505, {3.375, 8.0909, 8.2443, 4.5381, 4.6583, 0.92104, 600}},
    {"s362ani_prem", -20.1992, -40.8486, 309.961, {3.4895, 8.7274, 8.7274, 4.7024, 4.7024, 1, 143}},
    {"s362ani_prem", 60.5793, -12.1640, 1033.691, {4.5997, 11.481, 11.481, 6.3804, 6.3804, 1, 312}},
    {"s29ea", 31.1457, -52.6645, 119.989, {3.3515, 7.828, 8.1355, 4.3997, 4.5394, 0.92163, 70}},
    {"s29ea", 5.8019, -46.3610, 457.506, {3.8031, 9.4148, 9.4148, 5.1036, 5.1036, 1, 165}},
    {"s29ea", 20.9403, -49.6663, 1558.996, {4.8914, 12.277, 12.277, 6.7189, 6.7189, 1, 355}},
    {"sgloberani_aniso", 4.3928, -56.2418, 24.997, {2.9566, 6.8175, 6.8175, 3.8088, 3.8088, 1, 600}},
    {"sgloberani_aniso", -19.9087, -3.7190, 31.548, {3.395, 8.0585, 8.2306, 4.5193, 4.586, 0.90317, 600}},
    {"sgloberani_aniso", 43.0812, -81.9534, 482.664, {3.8236, 9.5436, 9.5436, 5.1624, 5.1556, 1, 143}},
    {"sgloberani_aniso", 37.7560, 13.8763, 1056.344, {4.6066, 11.535, 11.535, 6.4168, 6.4053, 1, 312}},
    {"sgloberani_iso", 60.1259, -33.3750, 211.366, {3.3388, 7.7475, 7.9901, 4.3678, 4.3726, 0.9731, 80}},
    {"sgloberani_iso", 47.2220, -21.9346, 325.535, {3.4932, 8.7446, 8.7446, 4.699, 4.699, 1, 143}},
    {"sgloberani_iso", 66.7713, -5.7999, 2544.111, {5.3844, 13.418, 13.418, 7.1467, 7.1467, 1, 312}},
    {"PPM", 53.0988, 13.5606, 70.417, {3.3757, 7.9699, 8.157, 4.6856, 4.8599, 0.91829, 600}},
    {"PPM", 42.2945, 24.2403, 105.833, {3.3719, 7.9298, 8.1313, 4.1958, 4.3136, 0.93206, 80}},
    {"PPM", 45.1570, 7.1576, 86.756, {3.374, 7.9514, 8.1451, 4.3316, 4.4744, 0.92464, 80}},
});

std::vector<std::string> models_among(std::span<const PublishedValue> values) {
  std::vector<std::string> names;
  for (const PublishedValue& value : values) {
    if (names.empty() || names.back() != value.model) names.emplace_back(value.model);
  }
  return names;
}

class PublishedModel : public PublishedModels, public testing::WithParamInterface<std::string> {};

TEST_P(PublishedModel, HasThePublishedValuesAndIsSolidAndAsSymmetricAsItSays) {
  const EarthModel earth = load(GetParam()).earth;
  for (const auto& [model, latitude, longitude, depth, material] : published_values) {
    if (model == GetParam()) expect_same_material(material_at(earth, latitude, longitude, depth), material, 5e-4);
  }
  const auto column = earth.column();
  for (const double turn : steps(0, 1, 2000)) {  // a spiral from pole to pole
    column->move_to(direction_at(std::asin(turn / 999.5 - 1), 2.4 * turn));
    for (const double radius : {6371.0, 6368.0, 6340.0, 6200.0, 6000.0, 5710.0, 3500.0}) {
      const Material m = column->material(radius, earth.reference().shell_at(radius));
      ASSERT_TRUE(m.vsv > 0.1 && m.vpv > 1.2 * m.vsv && m.density > 1 && m.q_mu > 20) << turn << " " << radius;
      ASSERT_TRUE(is_isotropic(m) || earth.symmetry(radius - 1, radius) != Symmetry::isotropic) << radius;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Each, PublishedModel, testing::ValuesIn(models_among(published_values)));

class MeshedModel : public PublishedModel {};

TEST_P(MeshedModel, HasTheValuesOfTheSliceFiles) {
  request.ellipticity = GetParam() == "s40rts_crust1.0" || GetParam() == "s362ani_3DQ";
  const EarthModel earth = load(GetParam()).earth;
  for (const auto& [model, latitude, longitude, depth, material] : meshed_values) {
    if (model != GetParam()) continue;
    SCOPED_TRACE(depth);
    expect_same_material(material_at(earth, latitude, longitude, depth), material, 5e-4);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, MeshedModel, testing::ValuesIn(models_among(meshed_values)));

TEST_F(PublishedModels, S362aniMovesItsDiscontinuitiesAndHasTibetsMoho) {
  const NamedModel model = load("s362ani");
  EXPECT_NEAR(model.earth.deformed_radius(toward(23.013, -105.568), 5965.112, 0), 5969.25, 0.03);
  EXPECT_NEAR(model.earth.deformed_radius(toward(-5.533, 26.603), 5721.47, 0), 5731.75, 0.03);
  const auto column = model.earth.column();
  column->move_to(toward(32.712, 89.18));
  EXPECT_NEAR(column->interfaces().front(), 6371 - 75, 1e-3);
  EXPECT_THAT(model.cutoff_depths, testing::ElementsAre(35, 120, 220, 410, 600, 650, 771));
  EXPECT_EQ(model.files.size(), 3);
}

TEST_F(PublishedModels, S362aniIsAnisotropicAsDeepAsAskedAndS362isoIsItsAverage) {
  EXPECT_EQ(load("s362ani").earth.symmetry(3480, 5721), Symmetry::isotropic);
  EXPECT_EQ(load("s362iso").earth.symmetry(3480, 6371), Symmetry::isotropic);
  expect_same_material(material_at(load("s362iso").earth, 0, -140, 150),
                       voigt_average(material_at(load("s362ani").earth, 0, -140, 150)), 1e-12);
  request.full_tiso_mantle = true;
  EXPECT_EQ(load("s362ani").earth.symmetry(3480, 5721), Symmetry::radial);
}

}  // namespace
}  // namespace lehmann
