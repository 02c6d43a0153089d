/// One rank's elements on its device: a surface times the radial layers.
#pragma once

#include <memory>

#include "flow/radial_grid.hpp"
#include "flow/reduction.hpp"
#include "flow/surface.hpp"

namespace lehmann::flow {

class ShellMesh {
 public:
  ShellMesh(const Problem& problem, Device& device, const Communicator& ranks);
  /// The same layers under a coarser surface; null if there is none.
  [[nodiscard]] std::unique_ptr<ShellMesh> coarser() const;

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] const Communicator& ranks() const { return surface_.ranks(); }
  [[nodiscard]] const Surface& surface() const { return surface_; }
  [[nodiscard]] const RadialGrid& radial() const { return common_->radial; }
  [[nodiscard]] Reduction& reduction() const { return common_->reduction; }
  [[nodiscard]] int layers() const { return radial().layers(); }
  [[nodiscard]] int cells() const { return static_cast<int>(surface_.cells().size()); }
  [[nodiscard]] int nodes() const { return static_cast<int>(surface_.nodes().size()); }
  /// Of all ranks together.
  [[nodiscard]] double volume() const;

  /// The numbers in a field on the nodes, and in one on the elements' points.
  [[nodiscard]] int field_size(int components) const { return nodes() * components * radial().stride(); }
  [[nodiscard]] int point_count() const { return 27 * cells() * layers(); }

  // Launch a kernel that starts with the ELEMENT_PARAMETERS or the NODE_PARAMETERS of kernels/element.h.
  template <class... Arguments>
  void on_elements(const KernelLibrary& library, std::string_view kernel, const Arguments&... arguments) const {
    on_pieces_of_cells(cells(), library, kernel, arguments...);
  }
  template <class... Arguments>
  void on_pieces_of_cells(int pieces, const KernelLibrary& library, std::string_view kernel,
                          const Arguments&... arguments) const {
    constexpr int threads = 64;  // an element takes most of a thread's registers
    const int count = pieces * layers();
    device_.launch(library, kernel, Grid{{(count + threads - 1) / threads, 1, 1}, {threads, 1, 1}}, count, layers(),
                   cell_nodes_, points_, nodes_, common_->layer_tables, arguments...);
  }
  template <class... Arguments>
  void on_nodes(const KernelLibrary& library, std::string_view kernel, const Arguments&... arguments) const {
    device_.launch(library, kernel, nodes() * radial().rows(), layers(), nodes_, arguments...);
  }
  /// For each of so many quantities and each row, its sum over the nodes of all ranks, by a kernel like `sum_scalar`.
  template <class... Arguments>
  [[nodiscard]] std::vector<double> sum_by_row(std::string_view kernel, int quantities,
                                               const Arguments&... arguments) const {
    constexpr int size = 16;
    const int pieces = (nodes() + size - 1) / size, rows = radial().rows();
    device_.launch(kernels::flow_vectors, kernel, pieces * rows, layers(), nodes_, nodes(), size, arguments...,
                   reduction().partials(pieces, quantities * rows));
    return reduction().sum();
  }
  /// The mean of a scalar field at the radius of each row.
  [[nodiscard]] std::vector<double> lateral_means(const Array& field) const;
  /// The mean over the volume, from such means.
  [[nodiscard]] double radial_mean(std::span<const double> lateral_means) const;
  [[nodiscard]] double root_mean_square(const Array& vectors) const;

  /// Where element kernels leave what they add to their nodes.
  [[nodiscard]] const Array& shares() const { return common_->shares; }
  /// Sums them, over all ranks, into a field of one component or three.
  void assemble(int components, Array& field);
  /// Sums Cartesian forces into load_factor × load - forces. Given components are zero, unless `keeps_reactions`.
  void assemble_residual(float load_factor, const Array& load, Array& residual, bool keeps_reactions = false);
  /// Adds up the ranks' parts of a field.
  void sum_over_ranks(int components, Array& field);
  /// Sets the first `given` components in one row of a field, from so many values for each node.
  void set_row(Array& field, int components, int given, int row, std::span<const float> values) const;
  /// One row of the last component of an assembled field, over the area for which each node stands.
  [[nodiscard]] std::vector<double> per_area(const Array& field, int components, int row) const;

  /// A vector field of one node, which is 0 in the rows where the top or bottom gives that component, and else 1.
  [[nodiscard]] const Array& free_rows() const { return common_->free_rows; }
  [[nodiscard]] const Array& node_records() const { return nodes_; }
  /// The weights along each line of its radial stiffness: see `gather_stiffness` in kernels/multigrid.h.
  void assemble_stiffness(const Array& viscosity, Array& stiffness);

 private:
  /// What the levels of a multigrid have in common.
  struct Common {
    RadialGrid radial;
    Array layer_tables, free_rows, shares, row;
    Reduction reduction;
  };
  ShellMesh(const Problem& problem, Device& device, const Surface& surface);
  ShellMesh(Device& device, Surface surface, std::shared_ptr<Common> common);
  static std::shared_ptr<Common> make_common(const Problem& problem, Device& device, const Surface& surface);

  Device& device_;
  Surface surface_;
  std::shared_ptr<Common> common_;
  Array nodes_, points_;
  DeviceBuffer<int> cell_nodes_, sharer_starts_, sharers_;  ///< Each node's sharers are the points that lie on it.
  std::array<std::unique_ptr<HaloExchange>, 2> halos_;      ///< For one component and for three.
};

/// The `rows` one after another as a table of floats, each `stride` long.
std::vector<float> as_lines(std::initializer_list<std::span<const double>> rows, int stride);

}  // namespace lehmann::flow
