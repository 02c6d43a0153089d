/// The layers of the shell, and the rows of nodes in them; kernels/layout.h gives the rows' order.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "flow/layout.hpp"
#include "flow/problem.hpp"

namespace lehmann::flow {

/// The Gauss-Lobatto weights of the nodes -1, 0 and 1.
inline constexpr std::array<double, 3> node_weights{1.0 / 3, 4.0 / 3, 1.0 / 3};
/// The parabolas of those nodes at x.
constexpr std::array<double, 3> node_shapes(double x) { return {x * (x - 1) / 2, 1 - x * x, x * (x + 1) / 2}; }

/// The edges of so many cells, graded as the given ones are.
std::vector<double> regraded(const std::vector<double>& edges, int cells);

/// A cell between ascending edges, and a place in it from -1 to 1.
struct Interval {
  int cell;
  double at;
};
/// The nearest of the cells from `first` to `last`.
Interval find_interval(const std::vector<double>& edges, double x, int first, int last);

/// The radii at which the viscosity's law changes.
std::vector<double> law_changes(const Rheology& rheology);

class RadialGrid {
 public:
  /// One layer for two of the domain's cells, with a bound wherever the viscosity's law changes. A law that holds for
  /// less than a tenth of a layer is left out, because so thin a layer would stall the heat equation.
  RadialGrid(const Domain& domain, const Rheology& rheology);

  [[nodiscard]] const std::vector<double>& bounds() const { return bounds_; }
  [[nodiscard]] int layers() const { return static_cast<int>(bounds_.size()) - 1; }
  [[nodiscard]] int rows() const { return row_count(layers()); }
  [[nodiscard]] int stride() const { return line_stride(layers()); }
  [[nodiscard]] int row(int layer, int level) const { return first_row(layers(), level) + layer; }
  [[nodiscard]] int top_row() const { return layers(); }
  /// The row that is so many above the bottom.
  [[nodiscard]] int row_at_height(int height) const { return row(height / 2, height % 2); }

  /// By row: the radius, and the weight in an integral of r² dr.
  [[nodiscard]] const std::vector<double>& radii() const { return radii_; }
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }
  /// What one layer adds to that weight.
  [[nodiscard]] double weight(int layer, int level) const;
  [[nodiscard]] Interval find(double radius) const { return find_interval(bounds_, radius, 0, layers() - 1); }

  /// Adds to a line the values that act in every integral as `amount` times delta(r - radius) does.
  void add_sheet(double radius, double amount, std::span<double> line) const;
  /// The same for a function that is smooth between the ascending `breaks`, and zero outside them.
  void add_profile(const std::function<double(double)>& profile, std::vector<double> breaks,
                   std::span<double> line) const;

 private:
  std::vector<double> bounds_, radii_, weights_;
};

}  // namespace lehmann::flow
