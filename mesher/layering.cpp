#include "mesher/layering.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/errors.hpp"

namespace lehmann {
namespace {

/// Surface elements for each one that NEX names. The peer doubles its width right under the crust, so its surface
/// waves travel in NEX / 2 elements a side.
constexpr double elements_per_nex = 0.6;
/// The depth [km] down to which the peer's elements keep their full number.
constexpr double fine_depth = 30;
/// An element may be this much taller than a wave would have it wide: surface waves decay with depth more gently than
/// they oscillate, and body waves cross a layer only a few times.
constexpr double tallness = 1.25;
/// A doubling layer is judged at its bottom, and may come this much too early.
constexpr double doubling_slack = 1.1;
/// The thickest layers, in element sizes, that radial degrees 2 and 3 resolve as well as degree 4 does a whole one.
constexpr double thickest_quadratic = 0.12, thickest_cubic = 0.4;
/// The middle of a face of the central cube, over the radius of the sphere around it.
constexpr double cube_fraction = 0.5;

/// A vertex has its level in 16 bits. A globe at NEX 2048 has under a tenth of these.
constexpr int most_layers = 8000;

/// The stable step of a line of elements, over the time that a wave takes to cross one, by degree.
constexpr std::array<double, 5> courant_number{0, 1, 0.408, 0.232, 0.147};

/// Part of the radius that the mesh does not have to split, apart from size.
struct Segment {
  double bottom, top;
  int shell;
  bool fluid, averaged;
};

class LayerDesigner {
 public:
  LayerDesigner(const MeshSpec& spec, const EarthModel& earth)
      : spec_(spec), earth_(earth), model_(earth.reference()), radius_(model_.radius()) {
    const double peer_width = radius_ * std::min(spec.width_xi / spec.nex_xi, spec.width_eta / spec.nex_eta);
    const double width = peer_width / elements_per_nex;
    // Surface waves of that length travel at about 0.92 of the mean shear speed that they feel. Shorter ones stay in
    // the crust, and say nothing of the mantle.
    const double depth = std::min(std::max(width, 2 * fine_depth), radius_ / 10);
    const double delay = integral(radius_ - depth, radius_, [&](double r) { return 1 / slowest_speed(model_.at(r)); });
    crossing_time_ = width * delay / (0.92 * depth);
    // The shortest waves, two of the peer's elements long, retreat into its fine crust as NEX rises. Their energy falls
    // as exp(-0.8 k z), and an element's error in speed grows as the eighth power of its width.
    const double in_mantle = std::exp(-0.8 * pi * fine_depth / peer_width);
    refinement_ = std::max(1.0, std::pow(1 + 255 * in_mantle, -1.0 / 8) / elements_per_nex);
    wanted_step_ = std::min(0.5, crossing_time_ / 50);
  }

  Layering design() {
    choose_cells();
    const bool globe = spec_.chunks == 6;
    const double core = model_.shells().front().top;
    double bottom = core < 0.3 * radius_ ? core : 0.2 * radius_;
    if (globe) bottom = core;
    if (!globe && spec_.cutoff_depth > 0) bottom = radius_ - spec_.cutoff_depth;
    for (const Segment& segment : segments_above(bottom)) add_layers(segment);
    if (globe) fill_core();
    result_.column = stride_;
    estimate_step();
    return result_;
  }

 private:
  static double slowest_speed(const Material& material) { return material.vsv > 0 ? material.vsv : material.vpv; }

  template <class Function>
  static double integral(double from, double to, Function function) {
    constexpr int pieces = 64;
    double sum = 0;
    for (int i = 0; i < pieces; ++i) sum += function(std::lerp(from, to, (i + 0.5) / pieces));
    return sum * (to - from) / pieces;
  }

  /// The width at which an element resolves the local wavelength as well as the surface elements do theirs.
  [[nodiscard]] double size_at(double r) const {
    return crossing_time_ * slowest_speed(model_.at(r)) / (r > radius_ - fine_depth ? refinement_ : 1);
  }
  /// The thickness of a range of radii, in element sizes.
  [[nodiscard]] double sizes_in(double bottom, double top) const {
    return integral(bottom, top, [&](double r) { return 1 / size_at(r); });
  }
  [[nodiscard]] double radial_step(double bottom, double top, int radial_degree) const {
    return courant_number[radial_degree] * (top - bottom) * (top - bottom) /
           integral(bottom, top, [&](double r) { return model_.at(r).vpv; });
  }

  /// Chunk 1 has xi along the y axis and eta along x; further chunks turn about x, then about y.
  void choose_cells() {
    const std::array<int, 3> nex{spec_.nex_eta, spec_.nex_xi, spec_.nex_xi};
    result_.angles = {spec_.width_eta, spec_.width_xi, pi / 2};
    for (int axis = 0; axis < 3; ++axis) {
      const double wanted = refinement_ * elements_per_nex * nex[axis];
      const int coarsest = wanted > 200 ? 16 : wanted > 36 ? 8 : wanted > 9 ? 4 : 2;
      result_.cells[axis] = coarsest * static_cast<int>(std::ceil(0.96 * wanted / coarsest));
      widest_stride_[axis] = axis == 2 && spec_.chunks == 1 ? 1 : coarsest;
    }
  }

  /// The model's shells from the surface down, with a 3-D crust in fixed layers that ignore its Moho, and with
  /// shells so thin that they would spoil the time step merged into a neighbour.
  [[nodiscard]] std::vector<Segment> segments_above(double bottom) const {
    std::vector<Segment> segments;
    const auto add = [&](double low, double high, bool averaged) {
      low = std::max(low, bottom);
      const int shell = model_.shell_at(high);
      if (high - low > 1e-6) segments.push_back({low, high, shell, model_.shells()[shell].is_fluid(), averaged});
    };
    double reached = radius_;
    for (const double depth : {12.0, 40.0, earth_.crust_depth()}) {
      const double low = radius_ - std::min(depth, earth_.crust_depth());
      add(low, reached, true);
      reached = low;
    }
    for (auto shell = model_.shells().rbegin(); shell != model_.shells().rend(); ++shell) {
      add(shell->bottom, std::min(shell->top, reached), false);
    }
    for (std::size_t i = 0; i < segments.size();) {
      const auto thickness_beside = [&](std::size_t other) {
        const bool joins = other < segments.size() && segments[other].fluid == segments[i].fluid;
        return joins ? segments[other].top - segments[other].bottom : std::numeric_limits<double>::infinity();
      };
      const double above = thickness_beside(i - 1), below = thickness_beside(i + 1);
      if (radial_step(segments[i].bottom, segments[i].top, 2) >= wanted_step_ || std::isinf(std::min(above, below))) {
        ++i;
        continue;
      }
      if (above < below) --i;
      segments[i].bottom = segments[i + 1].bottom;
      segments[i].averaged = true;
      segments.erase(segments.begin() + static_cast<std::ptrdiff_t>(i) + 1);
    }
    return segments;
  }

  [[nodiscard]] int more_layers(double wanted) const {
    if (wanted + static_cast<double>(result_.layers.size()) <= most_layers) return static_cast<int>(std::ceil(wanted));
    throw InputError(
        {}, fmt::format("the mesh would have more than {} layers of elements", most_layers),
        "a smaller NEX, a wider chunk, a shallower REGIONAL_MESH_CUTOFF_DEPTH, or a model without such slow waves");
  }

  /// Splits a segment into layers that hold equal numbers of wavelengths.
  void add_layers(const Segment& segment) {
    // Jumps inside a layer ask for more points than the wavelength does.
    const double sizes = sizes_in(segment.bottom, segment.top) * (segment.averaged ? 2.5 : 1);
    const int count = more_layers(sizes / tallness);
    double top = segment.top;
    for (int left = count; left > 0; --left) {
      double bottom = segment.bottom;
      if (left > 1) {
        const double share = sizes_in(segment.bottom, top) / left;
        bottom = top - (top - segment.bottom) / left;
        for (int pass = 0; pass < 4; ++pass) bottom = top - (top - bottom) * share / sizes_in(bottom, top);
      }
      Layer layer{.bottom = bottom,
                  .top = top,
                  .shell = model_.shell_at(top),
                  .fluid = segment.fluid,
                  .averaged = segment.averaged,
                  .stride = stride_};
      const double each = sizes / count;
      layer.radial_degree = each <= thickest_quadratic ? 2 : each <= thickest_cubic ? 3 : 4;
      while (segment.averaged && layer.radial_degree > 2 &&
             radial_step(bottom, top, layer.radial_degree) < 0.95 * wanted_step_) {
        --layer.radial_degree;
      }
      if (!segment.averaged && layer.radial_degree == 4) choose_doubling(layer);
      result_.layers.push_back(layer);
      top = bottom;
    }
  }

  [[nodiscard]] double element_angle(int axis, int stride) const {
    return result_.angles[axis] * stride / result_.cells[axis];
  }

  /// The widest angle that elements may span at a radius and below. Only waves that have crossed a fluid reach the
  /// solid under it, and they keep their angular order there.
  [[nodiscard]] double widest_angle_below(double top) const {
    double widest = std::numeric_limits<double>::infinity();
    bool under_fluid = false;
    for (auto shell = model_.shells().rbegin(); shell != model_.shells().rend(); ++shell) {
      if (under_fluid && !shell->is_fluid()) break;
      under_fluid = shell->is_fluid();
      for (int i = 0; i < 16 && shell->bottom < top; ++i) {
        const double r = std::lerp(std::min(top, shell->top), shell->bottom, i / 16.0);
        widest = std::min(widest, size_at(std::nextafter(r, 0)) / r);
      }
    }
    return widest;
  }

  /// Doubles along the axis whose elements are narrowest, if the waves allow it and the layer is tall enough for its
  /// slanted elements to be well shaped.
  void choose_doubling(Layer& layer) {
    double narrowest = doubling_slack * widest_angle_below(layer.bottom + 1e-6) / 2;
    for (int axis = 0; axis < 3; ++axis) {
      const double angle = element_angle(axis, stride_[axis]);
      if (stride_[axis] < widest_stride_[axis] && angle < narrowest && layer.top - layer.bottom > angle * layer.top) {
        narrowest = angle * (1 - 1e-9);
        layer.doubled_axis = axis;
      }
    }
    if (layer.doubled_axis >= 0) stride_[layer.doubled_axis] *= 2;
  }

  /// Spherical layers go on down to where the central cube's elements would be small enough.
  void fill_core() {
    const Shell& core = model_.shells().front();
    // Shear waves under a fluid are weak conversions.
    const bool shielded = std::ranges::any_of(result_.layers, [](const Layer& l) { return l.fluid; });
    const double size = tallness * size_at(core.top / 2) * (shielded && !core.is_fluid() ? 1.2 : 1);
    int cells = result_.cells[0] / widest_stride_[0];
    double sphere = std::min(core.top, cells * size / (2 * cube_fraction));
    if (sphere > core.top - size / 2) sphere = core.top;
    if (result_.layers.empty()) sphere = std::min(sphere, core.top - std::min(size, core.top / 3));
    if (sphere < core.top) add_layers({sphere, core.top, 0, core.is_fluid(), false});

    const double face = cube_fraction * sphere;
    const int count = more_layers((sphere - face) / size);
    for (int i = 0; i < count; ++i) {
      result_.layers.push_back({.kind = LayerKind::around_cube,
                                .bottom = std::lerp(sphere, face, (i + 1.0) / count),
                                .top = std::lerp(sphere, face, 1.0 * i / count),
                                .fluid = core.is_fluid(),
                                .stride = stride_});
    }
    result_.layers.push_back({.kind = LayerKind::cube, .top = face, .fluid = core.is_fluid(), .stride = stride_});
  }

  void estimate_step() {
    double step = std::numeric_limits<double>::infinity();
    for (const Layer& layer : result_.layers) {
      // Elements at the edge of a chunk are narrower by the cosine of half its width.
      const double angle = std::min(element_angle(0, layer.stride[0]) * std::cos(result_.angles[1] / 2),
                                    element_angle(1, layer.stride[1]) * std::cos(result_.angles[0] / 2));
      const double slant = layer.doubled_axis >= 0 ? 0.7 : 1;
      const double across = slant * courant_number[4] * angle * layer.top / model_.at(layer.top).vph;
      step = std::min({step, across, radial_step(layer.bottom, layer.top, layer.radial_degree)});
    }
    result_.step_estimate = step;
  }

  const MeshSpec& spec_;
  const EarthModel& earth_;
  const RadialModel& model_;
  double radius_;
  double crossing_time_;  ///< Of the slowest wave through an element of the right size [s].
  double refinement_;     ///< Of the crust, at short periods.
  double wanted_step_;    ///< No layer should force a shorter time step than this [s].
  std::array<int, 3> stride_{1, 1, 1}, widest_stride_{};
  Layering result_;
};

}  // namespace

Layering design_layering(const MeshSpec& spec, const EarthModel& earth) { return LayerDesigner(spec, earth).design(); }

}  // namespace lehmann
