/// Models: radial tables, the published text files, and grids.
#include <fmt/format.h>
#include <netcdf.h>

#include <algorithm>

#include "earth/mantle_models.hpp"
#include "formats/fields.hpp"
#include "mesher/partition.hpp"
#include "readers.hpp"

namespace lehmann::fuzz {
namespace {

constexpr RadialRange whole_mantle{3480, 6346.6};

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

void probe_alone(Overlay overlay, Crust crust = {}) {
  static const RadialModel reference = example_run().model.earth.reference();
  probe(EarthModel(reference, {{std::move(overlay)}, std::move(crust)}));
}

void read_planet(const std::vector<std::string>& overrides) {
  const RunDirectory run = read_run_directory(".", overrides, {.has_event = false});
  probe(run.model.earth);
  elements_by_layer(Lattice(run.mesh, design_layering(run.mesh, run.model.earth)));
}

std::string zero_loss_variations() {
  std::string text;
  for (int function = 1; function <= 8; ++function) {
    text += fmt::format("{}\n", function);
    for (int l = 0; l <= 12; ++l) {
      for (int m = 0; m <= l; ++m) text += fmt::format("{} {} 0{}\n", l, m, m > 0 ? " 0" : "");
    }
  }
  return text;
}

/// The bytes of a netCDF file are the library's to parse. Ours is what it holds, which these lines describe:
///
///     dimension NAME LENGTH
///     variable NAME DIMENSIONS...
///     attribute NAME TEXT or NUMBER      of the last variable, or else of the file
///     values NUMBERS...                  repeated until the variable is full
std::string put_netcdf(const std::string& description) {
  constexpr double longest = 40;
  constexpr std::size_t most_values = 1 << 16;
  const auto number = [](std::string_view word) { return std::strtod(std::string(word).c_str(), nullptr); };
  int file = 0, variable = NC_GLOBAL, id = 0;
  std::size_t size = 0;
  std::map<int, std::vector<double>> values;
  std::filesystem::remove("grid.nc");
  nc_create("grid.nc", NC_CLOBBER, &file);
  for (const Line& line : split_lines(description)) {
    const std::vector<std::string_view> words = split_words(line.text);
    if (words.size() < 2) continue;
    const std::string name(words[1]), last(words.back());
    if (words[0] == "dimension" && number(last) >= 0 && number(last) <= longest) {
      nc_def_dim(file, name.c_str(), static_cast<std::size_t>(number(last)), &id);
    } else if (words[0] == "variable") {
      std::vector<int> dimensions;
      size = 1;
      for (const std::string_view word : std::span(words).subspan(2)) {
        std::size_t length = 0;
        if (nc_inq_dimid(file, std::string(word).c_str(), &id) != NC_NOERR) continue;
        nc_inq_dimlen(file, id, &length);
        if (size * length <= most_values && dimensions.size() < 5) dimensions.push_back(id), size *= length;
      }
      if (nc_def_var(file, name.c_str(), NC_DOUBLE, std::ssize(dimensions), dimensions.data(), &variable) != NC_NOERR)
        size = 0;
    } else if (const double value = number(last); words[0] == "attribute" && value != 0) {
      nc_put_att_double(file, variable, name.c_str(), NC_DOUBLE, 1, &value);
    } else if (words[0] == "attribute") {
      nc_put_att_text(file, variable, name.c_str(), last.size(), last.data());
    } else if (words[0] == "values") {
      for (std::size_t i = 0; i < size; ++i) values[variable].push_back(number(words[1 + i % (words.size() - 1)]));
    }
  }
  nc_enddef(file);
  for (const auto& [which, numbers] : values) nc_put_var_double(file, which, numbers.data());
  nc_close(file);
  return "grid.nc";
}

}  // namespace

void probe(const EarthModel& earth) {
  const RadialModel& reference = earth.reference();
  const std::unique_ptr<Column> column = earth.column();
  for (const auto& [latitude, longitude] : {std::pair{90, 0}, {-90, 0}, {0, 180}, {0, -180}, {31, -9}, {12, 23}}) {
    const Vec3 up = direction_at(latitude * degree, longitude * degree);
    column->move_to(up);
    for (const double share : {0.0, 0.1, 0.5, 0.6, 0.9, 0.98, 0.999, 1.0}) {
      const double radius = share * reference.radius();
      static_cast<void>(column->material(radius, reference.shell_at(radius)));
      static_cast<void>(earth.deformed_radius(up, radius, share * degree) + earth.ocean_depth(up, share * degree));
    }
  }
}

Target radial_model_target() {
  return {
      {seeds({"src/earth/data/*.nd", "src/earth/data/*.card", "../shared/models/radial/*", "tests/fuzz/seeds/radial*"}),
       [](const std::string& bytes) {
         read_planet({"MODEL_FILE=" + put("radial", bytes), "ELLIPTICITY=.true.", "OCEANS=.true."});
       }}};
}

Target model_text_target() {
  const std::string types =
      "A1 a type\n3.8 1.5 2.5 4 6 6.6 7.2 8\n1.9 0 1.2 2.1 3.4 3.7 4 4.6\n"
      "0.9 1 2.1 2.4 2.7 2.9 3.1 3.3\n0 0 1 1 10 10 10 inf. 32\n";
  std::string map;
  for (int row = 0; row < 90; ++row) map += fmt::format("{}{}\n", 90 - 2 * row, repeated(" A1", 180));
  put("types", types), put("map", map), put("variations", zero_loss_variations()), put("profile", "100 0.01\n");

  // An input stands for one line of the 64,800 in each of CRUST1.0's files.
  const auto read_cells = [](const std::string& bytes) {
    const std::vector<Line> lines = split_lines(bytes);
    if (lines.size() != 4 || bytes.size() > 400) return;
    const auto file = [&](int i) { return put(std::to_string(i), repeated(std::string(lines[i].text) + "\n", 64800)); };
    probe_alone({}, read_crust1({file(0), file(1), file(2), file(3)}));
  };
  using Bytes = const std::string&;
  return {{{repeated("0.01 -2e-2 0.3E-01 0\n", 21)},
           [](Bytes bytes) { probe_alone(read_ritsema_scaled(put("model", bytes), 1, 0.5, whole_mantle)); }},
          {seeds({"tests/fuzz/seeds/s362ani"}),
           [](Bytes bytes) { probe_alone(read_s362ani(put("model", bytes), 410, 650, whole_mantle).speeds); }},
          {seeds({"tests/fuzz/seeds/point_profiles"}),
           [](Bytes bytes) { probe_alone(read_point_profiles(put("model", bytes), whole_mantle)); }},
          {{contents("variations"), "1\n0 0 0.1\n1 0 0\n1 1 0 0\n"},
           [](Bytes bytes) { probe_alone(read_qrfsi12(put("model", bytes), "profile", whole_mantle)); }},
          {{"80 0.001\n220 0.0125\n6371 0.003\n"},
           [](Bytes bytes) { probe_alone(read_qrfsi12("variations", put("model", bytes), whole_mantle)); }},
          {{types}, [](Bytes bytes) { probe_alone({}, read_crust2("map", put("model", bytes))); }},
          {{map, map.substr(0, 600)}, [](Bytes bytes) { probe_alone({}, read_crust2(put("model", bytes), "types")); }},
          {{"0 0 0 -1 -2 -3 -9 -20 -30\n1 1 2 2 2 3 3 3 3\n1 3 2 4 5 6 6 7 8\n0 2 1 2 3 3 3 4 4\n"}, read_cells}};
}

Target grid_target() {
  // On another planet the map stands alone, without the built-in one around it.
  const std::string planet = "MODEL_FILE=" + put("planet", seeds({"tests/fuzz/seeds/radial_moon"}).at(0));
  const auto read_map = [=](const std::string& file) {
    read_planet({planet, "TOPOGRAPHY=.true.", "OCEANS=.true.", "TOPOGRAPHY_FILE=" + file});
  };
  return {{seeds({"tests/fuzz/seeds/grid_model*"}),
           [](const std::string& bytes) { read_planet({"MODEL_FILE=" + put_netcdf(bytes)}); }},
          {seeds({"tests/fuzz/seeds/grid_map"}), [=](const std::string& bytes) { read_map(put_netcdf(bytes)); }},
          {{"\x12\x34" + repeated("\x01\x02\xfe\xfd", 9)}, [=](const std::string& bytes) {
             if (!bytes.starts_with("CDF") && !bytes.starts_with("\x89HDF")) read_map(put("heights", bytes));
           }}};
}

}  // namespace lehmann::fuzz
