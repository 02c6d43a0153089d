#include "formats/chunks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lehmann {
namespace {

constexpr double slowest_speed = 2.25;  // km/s

double resolved_period(double width, int nex, double radius) { return width * radius / (nex * slowest_speed); }

/// R_z(longitude) R_y(colatitude) R_z(azimuth). The first two take x, y and z to south, east and up.
Mat3 chunk_rotation(double latitude, double longitude, double azimuth) {
  const double cosine = std::cos(azimuth), sine = std::sin(azimuth);
  return transposed(south_east_up(latitude, longitude)) * Mat3{{{cosine, -sine, 0}, {sine, cosine, 0}, {0, 0, 1}}};
}

int nex_for_period(const Parameters& parameters, double width, double radius, Diagnostics& diagnostics) {
  const Key& key = *find_key("NEX_XI");
  const double nex = std::ceil(resolved_period(width, 1, radius) / parameters.number("SHORTEST_PERIOD") - 1e-9);
  if (nex > key.highest) {
    diagnostics.error(parameters.place("SHORTEST_PERIOD"),
                      fmt::format("{} needs NEX {} across {:g} degrees", parameters.statement("SHORTEST_PERIOD"), nex,
                                  width / degree),
                      fmt::format("NEX up to {}, which resolves {:.3g} s", key.highest,
                                  resolved_period(width, static_cast<int>(key.highest), radius)));
  }
  return static_cast<int>(std::clamp(nex, key.lowest, key.highest));
}

double cutoff_depth(const Parameters& parameters, const NamedModel& model, Diagnostics& diagnostics) {
  double depth = parameters.number("REGIONAL_MESH_CUTOFF_DEPTH");
  const std::size_t level = std::ranges::lower_bound(nominal_cutoff_depths, depth) - nominal_cutoff_depths.begin();
  if (level < model.cutoff_depths.size()) depth = model.cutoff_depths[level];

  const RadialModel& reference = model.earth.reference();
  double mantle_bottom = 0;
  for (const Shell& shell : reference.shells()) {
    if (shell.is_fluid()) mantle_bottom = shell.top;
  }
  if (depth >= reference.radius() - mantle_bottom) {
    diagnostics.error(parameters.place("REGIONAL_MESH_CUTOFF_DEPTH"),
                      parameters.statement("REGIONAL_MESH_CUTOFF_DEPTH") + " is below the mantle",
                      fmt::format("less than {:g} km", reference.radius() - mantle_bottom));
  }
  return depth;
}

}  // namespace

void check_chunks(const Parameters& parameters, Diagnostics& diagnostics) {
  const int chunks = parameters.integer("NCHUNKS");
  if (chunks == 4 || chunks == 5) {
    diagnostics.error(parameters.place("NCHUNKS"), parameters.statement("NCHUNKS") + " is not a possible mesh",
                      "1, 2, 3 or 6");
  }
  const auto require_quarter_turn = [&](std::string_view key) {
    if (parameters.number(key) == 90) return;
    diagnostics.error(parameters.place(key),
                      fmt::format("{} does not let {} chunks meet", parameters.statement(key), chunks), "90");
  };
  if (chunks == 2 || chunks == 3) require_quarter_turn("ANGULAR_WIDTH_XI_IN_DEGREES");
  if (chunks == 3) require_quarter_turn("ANGULAR_WIDTH_ETA_IN_DEGREES");
}

MeshSpec mesh_spec(const Parameters& parameters, const NamedModel& model, Diagnostics& diagnostics) {
  MeshSpec mesh;
  mesh.chunks = parameters.integer("NCHUNKS");
  if (mesh.chunks != 6) {
    mesh.width_xi = parameters.number("ANGULAR_WIDTH_XI_IN_DEGREES") * degree;
    mesh.width_eta = parameters.number("ANGULAR_WIDTH_ETA_IN_DEGREES") * degree;
    mesh.rotation =
        chunk_rotation(model.earth.geocentric_latitude(parameters.number("CENTER_LATITUDE_IN_DEGREES") * degree),
                       parameters.number("CENTER_LONGITUDE_IN_DEGREES") * degree,
                       parameters.number("GAMMA_ROTATION_AZIMUTH") * degree);
    if (parameters.flag("REGIONAL_MESH_CUTOFF")) mesh.cutoff_depth = cutoff_depth(parameters, model, diagnostics);
  }

  if (parameters.number("SHORTEST_PERIOD") > 0) {
    const double radius = model.earth.reference().radius();
    mesh.nex_xi = nex_for_period(parameters, mesh.width_xi, radius, diagnostics);
    mesh.nex_eta =
        mesh.width_eta == mesh.width_xi ? mesh.nex_xi : nex_for_period(parameters, mesh.width_eta, radius, diagnostics);
  } else {
    mesh.nex_xi = parameters.integer("NEX_XI");
    mesh.nex_eta = parameters.integer("NEX_ETA");
  }
  // With three chunks, one's xi runs along another's eta.
  if (mesh.chunks > 2) mesh.nex_xi = mesh.nex_eta = std::max(mesh.nex_xi, mesh.nex_eta);
  return mesh;
}

double shortest_period(const Parameters& parameters, const MeshSpec& mesh, double radius) {
  if (parameters.number("SHORTEST_PERIOD") > 0) {
    return std::max(resolved_period(mesh.width_xi, mesh.nex_xi, radius),
                    resolved_period(mesh.width_eta, mesh.nex_eta, radius));
  }
  return resolved_period(std::min(mesh.width_xi, mesh.width_eta), std::max(mesh.nex_xi, mesh.nex_eta), radius);
}

}  // namespace lehmann
