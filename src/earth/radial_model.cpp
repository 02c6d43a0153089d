#include "earth/radial_model.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/units.hpp"

namespace lehmann {
namespace {
constexpr int gravity_intervals = 1 << 15;
}

RadialModel::RadialModel(std::string name, std::vector<Shell> shells)
    : name_(std::move(name)), shells_(std::move(shells)), gravity_table_(gravity_intervals + 1) {
  // g = G M(r) / r², with the mass summed piece by piece so that no piece spans a discontinuity.
  double mass = 0, reached = 0;
  std::size_t shell = 0;
  for (int i = 1; i <= gravity_intervals; ++i) {
    const double r = radius() * i / gravity_intervals;
    while (reached < r) {
      if (shells_[shell].top <= reached) ++shell;
      const double top = std::min(r, shells_[shell].top);
      mass +=
          shells_[shell].at((reached + top) / 2).density * 4 * pi / 3 * (top * top * top - reached * reached * reached);
      reached = top;
    }
    gravity_table_[i] = gravitational_constant * mass / (r * r);
  }
}

int RadialModel::shell_at(double radius) const {
  const auto holder = std::ranges::find_if(shells_ | std::views::take(shells_.size() - 1),
                                           [=](const Shell& s) { return radius <= s.top; });
  return static_cast<int>(holder - shells_.begin());
}

Material RadialModel::at(double radius) const { return shells_[shell_at(radius)].at(radius); }

double RadialModel::gravity(double radius) const {
  const double position = std::clamp(radius / this->radius(), 0.0, 1.0) * gravity_intervals;
  const int below = std::min(static_cast<int>(position), gravity_intervals - 1);
  return std::lerp(gravity_table_[below], gravity_table_[below + 1], position - below);
}

double RadialModel::moho_radius() const {
  constexpr double least_mantle_speed = 7.4;
  for (auto shell = shells_.rbegin(); shell != shells_.rend() && !shell->is_fluid(); ++shell) {
    if (shell->at(shell->top).vph >= least_mantle_speed) return shell->top;
  }
  return radius();
}

double RadialModel::core_radius() const {
  const auto fluid = std::ranges::find_if(std::views::reverse(shells_), std::mem_fn(&Shell::is_fluid));
  return fluid == shells_.rend() ? 0 : fluid->top;
}

double RadialModel::inner_core_radius() const {
  const auto fluid = std::ranges::find_if(shells_, std::mem_fn(&Shell::is_fluid));
  return fluid == shells_.end() ? 0 : fluid->bottom;
}

RadialModel RadialModel::without_crust(Continuation continuation) const {
  RadialModel model = *this;
  model.with_crust_ = std::make_shared<RadialModel>(hydrostatic());
  model.shells_.resize(shell_at(moho_radius()) + 1);
  Shell& mantle = model.shells_.back();
  if (continuation == Continuation::constant) {
    mantle.at = [at = mantle.at, moho = mantle.top](double r) { return at(std::min(r, moho)); };
  }
  mantle.top = radius();
  return model;
}

RadialModel RadialModel::made_isotropic() const {
  RadialModel model = *this;
  model.name_ = "isotropic " + name_;
  for (Shell& shell : model.shells_) shell.at = [at = shell.at](double r) { return voigt_average(at(r)); };
  return model;
}

}  // namespace lehmann
