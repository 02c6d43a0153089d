/// CitcomS's conditions at the top and the bottom, and its files of plate velocities.
#include <fmt/format.h>

#include <memory>

#include "base/units.hpp"
#include "flow/radial_grid.hpp"
#include "flow/surface_grid.hpp"
#include "formats/citcoms_input.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

/// The velocities of a region's surface nodes, from a file for each million years of age.
class PlateHistory {
 public:
  PlateHistory(std::string stem, double start_age, const flow::Scales& scales, const flow::Domain& domain)
      : stem_(std::move(stem)),
        start_age_(start_age),
        time_unit_(unit_of_time(scales)),
        speed_unit_(scales.radius / (1e4 * time_unit_)),
        angles_(domain.angles) {
    // A short run needs no young files, so only the first must be there.
    for (int age = static_cast<int>(std::ceil(start_age)); age >= 0; --age) {
      if (age < std::floor(start_age) && !std::filesystem::exists(path(age))) break;
      read(age);
    }
  }

  [[nodiscard]] std::array<double, 2> at(Vec3 direction, double time) const {
    const double age = std::max(start_age_ - time * time_unit_, 0.0);
    const std::array<double, 2> place = flow::angles_in_region(direction, angles_[1].front());
    std::array<flow::Interval, 2> found{};
    for (int d = 0; d < 2; ++d)
      found[d] = flow::find_interval(angles_[d], place[d], 0, static_cast<int>(angles_[d].size()) - 2);
    std::array<double, 2> velocity{};
    for (int corner = 0; corner < 8; ++corner) {
      const int i = corner % 2, j = corner / 2 % 2, older = corner / 4;
      const double weight = (1 + (2 * i - 1) * found[0].at) * (1 + (2 * j - 1) * found[1].at) / 4 *
                            (older ? age - std::floor(age) : 1 - age + std::floor(age));
      if (weight == 0) continue;
      const auto file = files_.find(static_cast<int>(age) + older);
      if (file == files_.end())
        throw InputError({path(static_cast<int>(age))}, "the run has come to this file, which is missing");
      const std::size_t node = found[0].cell + i + angles_[0].size() * (found[1].cell + j);
      for (int c = 0; c < 2; ++c) velocity[c] += weight * file->second[2 * node + c] / speed_unit_;
    }
    return velocity;
  }

 private:
  [[nodiscard]] std::string path(int age) const { return stem_ + std::to_string(age); }

  /// South and east [cm/yr] for each node, the colatitude fastest.
  void read(int age) {
    const std::string text = read_file(path(age), std::size_t{1} << 30);
    std::vector<float>& values = files_[age];
    for (const Line& line : split_lines(text)) {
      for (const std::string_view word : split_words(line.text)) {
        const std::optional<double> value = parse_number(word);
        if (!value || std::abs(*value) > 1e6)
          throw InputError({path(age), line.number}, in_quotes(word) + " is not a speed", "a number in cm/yr");
        values.push_back(static_cast<float>(*value));
      }
    }
    if (values.size() != 2 * angles_[0].size() * angles_[1].size()) {
      throw InputError({path(age)}, fmt::format("it has {} numbers", values.size()),
                       fmt::format("two for each of {} x {} nodes", angles_[0].size(), angles_[1].size()));
    }
  }

  std::string stem_;
  double start_age_, time_unit_, speed_unit_;  ///< [Myr], [Myr] and [cm/yr]
  std::array<std::vector<double>, 2> angles_;
  std::map<int, std::vector<float>> files_;
};

flow::Boundary read_boundary(const CitcomsKeys& keys, const std::string& side, double temperature) {
  flow::Boundary boundary{.gives_flux = keys.choice(side + "tbc", 1, {0, 1}) == 0,
                          .heat = keys.number(side + "tbcval", temperature, {-1e6, 1e6})};
  const bool is_given = keys.choice(side + "vbc", 0, {0, 1}) == 1;
  std::array<double, 2> velocity{};
  for (int c = 0; c < 2; ++c) {
    const std::string key = side + (c == 0 ? "vbxval" : "vbyval");
    velocity[c] = keys.number(key, 0, {-1e12, 1e12});
    if (!is_given && velocity[c] != 0)
      keys.refuse(key, "asks for a traction, which is not supported",
                  fmt::format("0, or a velocity with {}vbc=1", side));
  }
  if (is_given) boundary.velocity = [velocity](Vec3 /*direction*/, double /*time*/) { return velocity; };
  return boundary;
}

}  // namespace

void read_citcoms_boundaries(const CitcomsKeys& keys, const flow::Scales& scales, flow::Problem& problem) {
  problem.top = read_boundary(keys, "top", 0);
  problem.bottom = read_boundary(keys, "bot", 1);
  if (!keys.flag("file_vbcs")) return;
  if (problem.domain.is_global()) {
    return keys.refuse("file_vbcs", "is not supported for the whole shell, whose files follow CitcomS's twelve caps",
                       "off, or a regional mesh");
  }
  if (!problem.top.velocity)
    return keys.refuse("file_vbcs", "gives velocities to a top that is free to slip", "off, or topvbc=1");
  if (!keys.require("vel_bound_file", "file_vbcs=on takes the velocities from files of that name and an age")) return;
  try {
    const auto plates = std::make_shared<const PlateHistory>(
        keys.text("vel_bound_file"), keys.number("start_age", 0, {0, 1e4}), scales, problem.domain);
    problem.top.velocity = [plates](Vec3 direction, double time) { return plates->at(direction, time); };
  } catch (const InputError& error) {
    keys.diagnostics().error(error);
  }
}

}  // namespace lehmann
