#include "formats/flow_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/harmonics.hpp"
#include "base/parallel.hpp"
#include "flow/geoid.hpp"
#include "flow/node_fields.hpp"
#include "flow/tomography.hpp"
#include "io/output_file.hpp"
#include "io/vtk.hpp"

namespace lehmann {
namespace {

/// The quadrilaterals between the surface's nodes, or with more than one row the hexahedra under them.
std::vector<std::int32_t> cells_between_nodes(const flow::Surface& surface, int rows) {
  std::vector<std::int32_t> corners;
  corners.reserve(surface.cells().size() * 32 * rows);
  for (std::size_t cell = 0; cell < surface.cells().size(); ++cell) {
    for (const int first : {0, 1, 3, 4}) {
      const auto add_face = [&](int height) {
        for (const int q : {0, 1, 4, 3}) corners.push_back(surface.points()[9 * cell + first + q].node * rows + height);
      };
      if (rows == 1) add_face(0);
      for (int height = 0; height + 1 < rows; ++height) add_face(height), add_face(height + 1);
    }
  }
  return corners;
}

/// NAME.KIND.STEP.vtu, or on several ranks a .pvtu that joins theirs, and the movie NAME.KIND.pvd.
void write_flow_picture(const FlowInput& input, const flow::Convection& convection, std::string_view kind,
                        const vtk::Grid& grid) {
  const Communicator& ranks = convection.mesh().ranks();
  const auto stem = [&](int step) { return fmt::format("{}.{}.{}", input.name, kind, step); };
  const std::string now = stem(convection.history().back().step);
  const auto piece = [&](int rank) { return ranks.size() == 1 ? now + ".vtu" : fmt::format("{}_{}.vtu", now, rank); };
  vtk::write_grid(input.folder / piece(ranks.rank()), grid);
  if (!ranks.is_root()) return;
  std::vector<std::string> pieces(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank) pieces[rank] = piece(rank);
  if (ranks.size() > 1) vtk::write_pieces(input.folder / (now + ".pvtu"), pieces, grid.arrays);

  // The run that a restart goes on from may have had other ranks.
  std::vector<vtk::Frame> frames{{convection.history().back().time, now + (ranks.size() > 1 ? ".pvtu" : ".vtu")}};
  for (int step = convection.history().back().step; step > 0;) {
    step = (step - 1) / input.output_spacing * input.output_spacing;
    for (const char* ending : {ranks.size() > 1 ? ".pvtu" : ".vtu", ranks.size() > 1 ? ".vtu" : ".pvtu"}) {
      if (!exists(input.folder / (stem(step) + ending))) continue;
      frames.push_back({convection.history()[step].time, stem(step) + ending});
      break;
    }
  }
  std::ranges::reverse(frames);
  vtk::write_movie(input.folder / fmt::format("{}.{}.pvd", input.name, kind), frames);
}

/// The relief [m] of a boundary at each node, about its mean, and the geoid there.
std::array<std::vector<float>, 2> boundary_heights(const FlowInput& input, const flow::Surface& surface, int side,
                                                   const std::vector<double>& stresses,
                                                   const std::optional<flow::Geoid>& geoid) {
  double mean = 0;
  for (std::size_t node = 0; node < stresses.size(); ++node) {
    if (surface.nodes()[node].is_owned) mean += stresses[node] * surface.nodes()[node].area / surface.area();
  }
  mean = surface.ranks().sum(mean);
  std::vector<float> relief(stresses.size()), level(stresses.size());
  parallel_for(stresses.size(), [&](std::size_t node) {
    if (geoid)
      level[node] = static_cast<float>((side == 0 ? geoid->at_bottom : geoid->total).at(surface.nodes()[node].axes[2]));
    relief[node] = static_cast<float>((stresses[node] - mean) * flow::relief_per_stress(input.scales, side)) +
                   (input.self_gravitates ? level[node] : 0);
  });
  return {relief, level};
}

void write_flow_pictures(const FlowInput& input, flow::Convection& convection,
                         const std::optional<flow::Geoid>& geoid) {
  const flow::Surface& surface = convection.mesh().surface();
  const int rows = convection.mesh().radial().rows();
  const flow::NodeFields fields = flow::node_fields(convection);
  const std::vector<std::int32_t> hexahedra = cells_between_nodes(surface, rows),
                                  faces = cells_between_nodes(surface, 1);
  write_flow_picture(input, convection, "volume",
                     {fields.positions,
                      vtk::CellKind::hexahedron,
                      hexahedra,
                      {{"velocity", 3, fields.velocity},
                       {"temperature", 1, fields.temperature},
                       {"viscosity", 1, fields.viscosity},
                       {"pressure", 1, fields.pressure}}});

  const auto stresses = convection.stokes().boundary_stresses();
  const auto fluxes = convection.heat().boundary_fluxes(convection.stokes().velocity());
  for (int side = 0; side < 2; ++side) {
    const auto on_side = [&](const std::vector<float>& vectors) {
      std::vector<float> values(3 * surface.nodes().size());
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = vectors[3 * (i / 3 * rows + side * (rows - 1)) + i % 3];
      return values;
    };
    const std::vector<float> positions = on_side(fields.positions), velocity = on_side(fields.velocity);
    const std::vector<float> flux(fluxes[side].begin(), fluxes[side].end());
    const auto [relief, level] = boundary_heights(input, surface, side, stresses[side], geoid);
    vtk::Grid grid{positions,
                   vtk::CellKind::quadrilateral,
                   faces,
                   {{"velocity", 3, velocity}, {"heat_flux", 1, flux}, {"topography", 1, relief}}};
    if (geoid) grid.arrays.push_back({"geoid", 1, level});
    write_flow_picture(input, convection, side == 0 ? "botm" : "surf", grid);
  }
}

/// Lines of l, m, and each function's cosine and sine.
std::string harmonics_table(std::initializer_list<const flow::Harmonics*> functions) {
  std::string text;
  for (int l = 0; l <= (*functions.begin())->most_degree; ++l) {
    for (int m = 0; m <= l; ++m) {
      text += fmt::format("{} {}", l, m);
      for (const flow::Harmonics* function : functions)
        text += fmt::format(" {:.5e}", fmt::join(function->terms[legendre_index(l, m)], " "));
      text += '\n';
    }
  }
  return text;
}

/// Whole multiples of `spacing` that cover a range.
std::vector<double> covering(double low, double high, double spacing) {
  std::vector<double> places;
  for (auto i = std::lround(std::floor(low / spacing + 1e-6)); i <= std::lround(std::ceil(high / spacing - 1e-6)); ++i)
    places.push_back(static_cast<double>(i) * spacing);
  return places;
}

/// The longitudes and latitudes [degrees] of a model that is about as fine as the mesh.
std::array<std::vector<double>, 2> model_axes(const flow::SurfaceGrid& grid) {
  const auto spacing = [](double angle) {
    return 2 * std::exp2(std::floor(std::log2(std::min(angle / degree, 2.0) / 2)));
  };
  if (grid.is_global()) {
    const double step = spacing(pi / 4 / grid.cells_along(0));
    return {covering(-180, 180, step), covering(-90, 90, step)};
  }
  const std::vector<double>&colatitudes = grid.edges(0), &longitudes = grid.edges(1);
  const double west = std::remainder(longitudes.front() / degree, 360), width = longitudes.back() - longitudes.front();
  const double step = spacing(width / 2 / grid.cells_along(1));
  return {west + width / degree > 360 - step ? covering(-180, 180, step) : covering(west, west + width / degree, step),
          covering(90 - colatitudes.back() / degree, 90 - colatitudes.front() / degree,
                   spacing((colatitudes.back() - colatitudes.front()) / 2 / grid.cells_along(0)))};
}

}  // namespace

void write_flow_step(const FlowInput& input, flow::Convection& convection) {
  std::optional<flow::Geoid> geoid;
  if (input.problem.domain.is_global()) {
    geoid = flow::find_geoid(convection.mesh(), convection.stokes(), input.scales, input.geoid_degree,
                             input.self_gravitates);
  }
  if (geoid && convection.mesh().ranks().is_root()) {
    const int step = convection.history().back().step;
    write_file(input.folder / fmt::format("{}.geoid.0.{}", input.name, step),
               fmt::format("{} {} {:.5e}\n", step, input.geoid_degree, convection.history().back().time) +
                   harmonics_table({&geoid->total, &geoid->from_top, &geoid->from_interior}));
    write_file(input.folder / fmt::format("{}.topography.{}", input.name, step),
               "# l m, then the cosine and sine [m] of the top and of the bottom\n" +
                   harmonics_table({&geoid->top_relief, &geoid->bottom_relief}));
  }
  if (input.writes_fields) write_flow_pictures(input, convection, geoid);
}

void write_flow_history(const FlowInput& input, const flow::Convection& convection) {
  if (!convection.mesh().ranks().is_root()) return;
  std::string text = "step,time,vrms,mean_temperature,nusselt_top,nusselt_bottom,iterations,passes\n";
  for (const flow::Statistics& s : convection.history()) {
    text += fmt::format("{},{:.8g},{:.7g},{:.7g},{:.7g},{:.7g},{},{}\n", s.step, s.time, s.vrms, s.mean_temperature,
                        s.nusselt_top, s.nusselt_bottom, s.effort.iterations, s.effort.passes);
  }
  write_file(input.folder / (input.name + ".history.csv"), text);
}

// A reader gives a point the value of the node at or before it, so each node gets that of the middle of what follows.
void write_flow_as_model(const std::filesystem::path& path, const FlowInput& input, flow::Convection& convection) {
  const flow::RadialGrid& radial = convection.mesh().radial();
  const auto [longitudes, latitudes] = model_axes(convection.mesh().surface().grid());
  const auto middle = [](const std::vector<double>& axis, std::size_t i) {
    const std::size_t low = std::min(i, axis.size() - 2);
    return (axis[low] + axis[low + 1]) / 2 * degree;
  };
  std::vector<Vec3> directions;
  for (std::size_t j = 0; j < latitudes.size(); ++j) {
    for (std::size_t i = 0; i < longitudes.size(); ++i)
      directions.push_back(direction_at(middle(latitudes, j), middle(longitudes, i)));
  }
  const std::vector<double> anomalies = flow::temperature_anomalies(convection, directions);
  if (!convection.mesh().ranks().is_root()) return;

  const RadialModel reference = prem();
  const auto radius = [&](int height) {
    return radial.radii()[radial.row_at_height(std::clamp(height, 0, radial.rows() - 1))] / radial.bounds().back() *
           earth_radius;
  };
  OutputFile file(path);
  file.append("longitude latitude depth[km] dvs[%]\n");
  for (int height = radial.rows() - 1; height >= -1; --height) {
    const double depth = earth_radius - (radius(height) + radius(height + 1)) / 2;
    const double density =
        reference.at(std::clamp(radius(height), reference.core_radius() + 1, reference.moho_radius() - 1)).density;
    const double per_cent =
        100 * flow::speed_per_temperature(input.scales, input.problem.rayleigh, input.density_per_speed, density);
    std::string text;
    for (std::size_t i = 0; i < directions.size(); ++i) {
      const double change = per_cent * anomalies[i * radial.rows() + radial.row_at_height(std::max(height, 0))];
      fmt::format_to(std::back_inserter(text), "{} {} {:.3f} {:.4g}\n", longitudes[i % longitudes.size()],
                     latitudes[i / longitudes.size()], depth, change);
    }
    file.append(text);
  }
  file.commit();
}

}  // namespace lehmann
