/// Model files for tests: written on the spot, or found among the published ones.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/units.hpp"
#include "earth/earth_model.hpp"

#ifdef LEHMANN_HAVE_NETCDF
#include <netcdf.h>
#endif

namespace lehmann {

/// An empty folder that lasts as long as this object.
class ModelFolder {
 public:
  ModelFolder() {
    std::string name = (std::filesystem::temp_directory_path() / "lehmann-models-XXXXXX").string();
    path_ = mkdtemp(name.data());
  }
  ModelFolder(const ModelFolder&) = delete;
  ModelFolder& operator=(const ModelFolder&) = delete;
  ~ModelFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Returns the file's full path.
  std::filesystem::path write(const std::string& name, const std::string& contents = {}) {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << contents;
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

/// A folder laid out like SPECFEM3D_GLOBE's DATA. It may well be absent.
inline std::filesystem::path published_models() {
  const char* chosen = std::getenv("LEHMANN_MODELS");
  return chosen != nullptr ? chosen : LEHMANN_SOURCE_DIR "/../shared/models";
}

/// The text of the InputError that `action` throws.
inline std::string model_error(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

/// Geocentric latitude and longitude in degrees.
inline Vec3 toward(double latitude, double longitude) { return direction_at(latitude * degree, longitude * degree); }

inline Material material_at(const EarthModel& earth, double latitude, double longitude, double depth) {
  const auto column = earth.column();
  column->move_to(toward(latitude, longitude));
  const double radius = earth.reference().radius() - depth;
  return column->material(radius, earth.reference().shell_at(radius));
}

inline void expect_same_material(const Material& actual, const Material& expected, double tolerance) {
  for (const auto member : {&Material::density, &Material::vpv, &Material::vph, &Material::vsv, &Material::vsh,
                            &Material::eta, &Material::q_mu}) {
    EXPECT_NEAR(actual.*member, expected.*member, tolerance * expected.*member);
  }
}

/// `count` values from `first` on.
inline std::vector<double> steps(double first, double step, int count) {
  std::vector<double> values(count);
  for (int i = 0; i < count; ++i) values[i] = first + i * step;
  return values;
}

#ifdef LEHMANN_HAVE_NETCDF

struct TestAxis {
  std::string name, units;
  std::vector<double> nodes;
  std::map<std::string, std::string> attributes;
};

/// A node's coordinates, under the names of the axes.
using TestNode = std::map<std::string, double>;

struct TestVariable {
  std::string name, units;
  std::function<double(TestNode&)> value;
};

/// Every variable lies on all the axes, the first slowest. -999 marks a missing value.
inline void write_netcdf(const std::filesystem::path& path, const std::vector<TestAxis>& axes,
                         const std::vector<TestVariable>& variables) {
  int file = 0, id = 0;
  ASSERT_EQ(nc_create(path.c_str(), NC_NETCDF4 | NC_CLOBBER, &file), NC_NOERR);
  const auto label = [&](const std::string& name, const std::string& text) {
    nc_put_att_text(file, id, name.c_str(), text.size(), text.data());
  };
  std::vector<int> dimensions;
  std::size_t size = 1;
  for (const TestAxis& axis : axes) {
    nc_def_dim(file, axis.name.c_str(), axis.nodes.size(), &dimensions.emplace_back());
    nc_def_var(file, axis.name.c_str(), NC_DOUBLE, 1, &dimensions.back(), &id);
    label("units", axis.units);
    for (const auto& [name, text] : axis.attributes) label(name, text);
    nc_put_var_double(file, id, axis.nodes.data());
    size *= axis.nodes.size();
  }
  for (const TestVariable& variable : variables) {
    std::vector<double> values(size);
    TestNode node;
    for (std::size_t i = 0; i < size; ++i) {
      std::size_t rest = i;
      for (auto axis = axes.rbegin(); axis != axes.rend(); rest /= axis->nodes.size(), ++axis)
        node[axis->name] = axis->nodes[rest % axis->nodes.size()];
      values[i] = variable.value(node);
    }
    const float missing = -999;
    nc_def_var(file, variable.name.c_str(), NC_FLOAT, static_cast<int>(axes.size()), dimensions.data(), &id);
    label("units", variable.units);
    nc_put_att_float(file, id, "missing_value", NC_FLOAT, 1, &missing);
    nc_put_var_double(file, id, values.data());
  }
  ASSERT_EQ(nc_close(file), NC_NOERR);
}

#endif

}  // namespace lehmann
