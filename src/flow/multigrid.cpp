#include "flow/multigrid.hpp"

#include <cmath>
#include <numeric>

namespace lehmann::flow {
namespace {

/// So many sweeps, which damp the eigenvalues from the largest down to a `reach`-th of it.
struct Smoothing {
  int sweeps;
  double reach;
};
constexpr Smoothing on_the_way{2, 6}, at_the_bottom{6, 40};
/// For what the estimate of the largest eigenvalue falls short of it.
constexpr double eigenvalue_margin = 1.1;

}  // namespace

struct Multigrid::Level {
  Level(ShellMesh& own_mesh, const Array* given_viscosity)
      : mesh(own_mesh),
        averaged(mesh.device(), given_viscosity ? 0 : mesh.point_count(), "viscosity"),
        viscosity(given_viscosity ? *given_viscosity : averaged),
        factors(mesh.device(), std::size_t{3} * mesh.nodes() * factor_tables * (mesh.layers() + 1), "smoother"),
        largest(mesh.device(), 1, "smoother"),
        forces(mesh.device(), mesh.field_size(3), "multigrid"),
        residual(mesh.device(), mesh.field_size(3), "multigrid"),
        correction(mesh.device(), mesh.field_size(3), "multigrid") {}

  void factor() {
    mesh.on_elements(kernels::flow_multigrid, "share_diagonal", viscosity, mesh.shares());
    mesh.assemble(3, residual);
    mesh.assemble_stiffness(viscosity, correction);
    mesh.device().launch(kernels::flow_multigrid, "factor_lines", 3 * mesh.nodes(), mesh.layers(), mesh.node_records(),
                         mesh.free_rows(), correction, residual, factors);
  }

  void find_residual(const Array& solution) {
    mesh.on_elements(kernels::flow_stokes, "share_forces", viscosity, solution, 0, mesh.shares());
    mesh.assemble_residual(1, forces, residual);
  }

  void relax(const Array& right_side, double weight, bool adds, Array& solution) const {
    const int lines = 3 * mesh.nodes(), size = lines_in_group(mesh.layers());
    mesh.device().launch(kernels::flow_multigrid, "relax_lines", Grid{{(lines + size - 1) / size, 1, 1}, {256, 1, 1}},
                         lines, mesh.layers(), factors, right_side, largest, static_cast<float>(weight), int{adds},
                         solution);
  }

  void smooth(Smoothing smoothing, bool from_zero, Array& solution) {
    for (int sweep = 0; sweep < smoothing.sweeps; ++sweep) {
      // The polynomial's roots are taken from both ends in turn, so that no error grows large on the way.
      const int root = sweep % 2 == 0 ? sweep / 2 : smoothing.sweeps - 1 - sweep / 2;
      const double place = (1 + std::cos(pi * (root + 0.5) / smoothing.sweeps)) / 2;
      const bool adds = sweep > 0 || !from_zero;
      if (adds) find_residual(solution);
      relax(adds ? residual : forces, 1 / std::lerp(1 / smoothing.reach, 1.0, place), adds, solution);
    }
  }

  /// The largest eigenvalue is 2 or more. A smoother that is meant for less amplifies its mode out of noise, far faster
  /// than the power method would, and it is then the ratio of A x . (the lines' blocks)^-1 A x to x . A x.
  void tune() {
    constexpr float least = 2;
    const auto product = [&] {
      const std::vector<double> rows = mesh.sum_by_row("sum_products", 1, 0, correction, residual);
      return std::accumulate(rows.begin(), rows.end(), 0.0);
    };
    largest.upload(std::array{least});
    forces.buffer().zero();
    mesh.device().launch(kernels::flow_multigrid, "fill_with_noise", 3 * mesh.nodes(), mesh.layers(),
                         mesh.node_records(), mesh.free_rows(), correction);
    smooth({7, unlimited}, false, correction);
    find_residual(correction);
    const double energy = product();
    relax(residual, -least, false, correction);
    const double value = product() / energy;
    largest.upload(std::array{static_cast<float>(eigenvalue_margin * (value > least ? value : least))});
  }

  ShellMesh& mesh;
  Array averaged;
  const Array& viscosity;
  Array factors, largest, forces, residual, correction;
  std::unique_ptr<ShellMesh> coarser;
  std::optional<Transfer> transfer;
};

Multigrid::Multigrid(ShellMesh& mesh, const Array& viscosity) {
  levels_.push_back(std::make_unique<Level>(mesh, &viscosity));
  while ((levels_.back()->coarser = levels_.back()->mesh.coarser())) {
    Level& level = *levels_.back();
    level.transfer.emplace(level.mesh, *level.coarser);
    levels_.push_back(std::make_unique<Level>(*level.coarser, nullptr));
  }
}

Multigrid::~Multigrid() = default;

Array& Multigrid::forces() { return levels_.front()->forces; }

void Multigrid::update() {
  for (std::size_t depth = 0; depth < levels_.size(); ++depth) {
    Level& level = *levels_[depth];
    level.factor();
    if (level.transfer) level.transfer->average_viscosity(level.viscosity, levels_[depth + 1]->averaged);
  }
}

void Multigrid::tune() {
  for (const std::unique_ptr<Level>& level : levels_) level->tune();
}

void Multigrid::descend(std::size_t depth, Array& solution) {
  Level& level = *levels_[depth];
  if (!level.transfer) return level.smooth(at_the_bottom, true, solution);
  Level& below = *levels_[depth + 1];
  level.smooth(on_the_way, true, solution);
  level.find_residual(solution);
  level.transfer->restrict_forces(level.residual, below.forces);
  descend(depth + 1, below.correction);
  level.transfer->prolong(below.correction, solution);
  level.smooth(on_the_way, false, solution);
}

}  // namespace lehmann::flow
