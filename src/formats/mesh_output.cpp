#include "formats/mesh_output.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "base/gll.hpp"
#include "base/parallel.hpp"
#include "formats/gll_model.hpp"
#include "formats/mesh_file.hpp"
#include "formats/picture.hpp"
#include "formats/slices.hpp"
#include "io/fortran_records.hpp"

namespace lehmann {
namespace {

/// The model's quantities under SPECFEM3D_GLOBE's names.
class ModelQuantities {
 public:
  explicit ModelQuantities(const NamedModel& model) : fields_(model_fields(model.radially_anisotropic, true)) {}

  /// Of `count` points. `terms(i, add)`, which many threads call, calls `add(weight, medium)` for each term of point i.
  template <class Terms>
  [[nodiscard]] std::vector<PictureValues> tabulate(std::size_t count, Terms terms) const {
    std::vector<PictureValues> tables;
    tables.reserve(fields_.names.size());
    for (const std::string& name : fields_.names) tables.push_back({name, 1, std::vector<float>(count)});
    const auto fill = [&](std::size_t i) {
      Material sum{.eta = 0};
      terms(i, [&](double weight, const PointModel& medium) {
        // An averaged crust is anisotropic even in an isotropic model.
        const Material term = fields_.anisotropic ? material_of(medium) : voigt_average(material_of(medium));
        for (const auto member : fields_.members) sum.*member += weight * term.*member;
      });
      for (std::size_t t = 0; t < tables.size(); ++t) tables[t].values[i] = static_cast<float>(sum.*fields_.members[t]);
    };
    parallel_for(count, fill, 1 << 12);
    return tables;
  }

 private:
  ModelFields fields_;
};

/// A point of a slice's element, on a vertical line of the element's own points.
struct SlicePoint {
  int element, line;
  /// The Lagrange polynomials of the element's own levels. With them, MODEL = gll can recover those levels' values.
  PointValues weights;
  Vec3 reference;

  /// Calls `visit(weight, own point)`.
  template <class Visit>
  void for_each_term(Visit visit) const {
    for (int level = 0; level <= highest_degree; ++level) {
      if (weights[level] != 0) visit(weights[level], 25 * level + line);
    }
  }
};

/// The elements of one region of one slice, each seen as 5 x 5 x 5 points whatever its radial degree.
class SliceRegionWriter {
 public:
  SliceRegionWriter(const RunDirectory& run, const Mesh& mesh, const MeshModel& model, std::vector<int> elements)
      : run_(run), mesh_(mesh), model_(model), elements_(std::move(elements)) {}

  void write_mesh(const SliceFiles& files) const {
    // The three inner levels of a lower degree are named after the lowest inner point on their vertical line.
    std::vector<std::int32_t> known(3 * static_cast<std::size_t>(mesh_.runs.end), -1), numbers(size());
    std::vector<std::size_t> firsts;
    for (std::size_t i = 0; i < size(); ++i) {
      const int element = elements_[i / slice_points_per_element], degree = mesh_.layer_of(element).radial_degree;
      const std::size_t line = i % 25, k = i / 25 % 5;
      const bool is_own = degree == 4 || k == 0 || k == 4;
      const std::size_t point = mesh_.points(element)[line + 25 * (is_own ? k * degree / 4 : 1)];
      std::int32_t& number = known[3 * point + (is_own ? 0 : k - 1)];
      if (number < 0) number = static_cast<std::int32_t>(firsts.size()), firsts.push_back(i);
      numbers[i] = number;
    }
    std::vector<float> positions(3 * firsts.size());
    const auto place = [&](std::size_t n) {
      const SlicePoint point = at(firsts[n]);
      const Vec3 position = model_.shapes[point.element].at(point.reference).position;
      for (int axis = 0; axis < 3; ++axis) positions[3 * n + axis] = static_cast<float>(position[axis]);
    };
    parallel_for(firsts.size(), place, 1 << 12);
    files.write_mesh(positions, numbers, run_.model.earth.reference().radius());
  }

  void write_model(const SliceFiles& files) const {
    const auto material = [&](std::size_t i, auto add) {
      const SlicePoint point = at(i);
      const std::span<const PointModel> own = model_.points(mesh_, point.element);
      point.for_each_term([&](double weight, int local) { add(weight, own[local]); });
    };
    for (const PictureValues& table : ModelQuantities(run_.model).tabulate(size(), material)) {
      files.write_values(table.name, table.values);
    }
  }

  /// G' = G / mu0, with  C55, C44 = L +- Gc  and  C45 = -Gs,  and mu0 the reference model's mean shear modulus.
  void write_azimuthal_anisotropy(const SliceFiles& files) const {
    std::vector<float> cosine(size()), sine(size()), shear(size());
    parallel_for(size(), [&](std::size_t i) {
      const SlicePoint point = at(i);
      const double radius =
          norm(undeformed_shape(mesh_.lattice, mesh_.element(point.element)).at(point.reference).position);
      const double mu = shear[i] =
          reference_shear_modulus(run_.model.earth.reference(), mesh_.layer_of(point.element), radius);
      const auto& extra = model_.layers[mesh_.element(point.element).layer].extra;
      if (extra.empty()) return;
      point.for_each_term([&](double weight, int local) {
        const ExtraStiffness& c = extra[model_.offset(mesh_, point.element) + local];
        cosine[i] += static_cast<float>(weight * (c[voigt_55] - c[voigt_44]) / 2 / mu);
        sine[i] -= static_cast<float>(weight * c[voigt_45] / mu);
      });
    });
    files.write_values("Gc_prime", cosine);
    files.write_values("Gs_prime", sine);
    files.write_values("mu0", shear);
  }

 private:
  [[nodiscard]] std::size_t size() const { return elements_.size() * slice_points_per_element; }

  [[nodiscard]] SlicePoint at(std::size_t index) const {
    const int element = elements_[index / slice_points_per_element];
    const GllBasis& own = gll_basis(mesh_.layer_of(element).radial_degree);
    const PointValues& points = gll_basis(4).points;
    const double zeta = points[index / 25 % 5];
    return {
        element, static_cast<int>(index % 25), own.values_at(zeta), {points[index % 5], points[index / 5 % 5], zeta}};
  }

  const RunDirectory& run_;
  const Mesh& mesh_;
  const MeshModel& model_;
  std::vector<int> elements_;
};

void write_slice(const RunDirectory& run, const Mesh& mesh, const MeshModel& model, int slice) {
  struct Contents {
    std::vector<int> elements;
    bool general = false;
  };
  std::map<SliceRegion, Contents> regions;
  const std::vector<SliceRegion> layer_regions = slice_regions(mesh.lattice);
  for (std::size_t i = 0; i < model.layers.size(); ++i) {
    Contents& contents = regions[layer_regions[i]];
    contents.elements.append_range(model.layers[i].elements);
    contents.general |= model.layers[i].symmetry == Symmetry::general;
  }
  for (auto& [name, contents] : regions) {
    const SliceFiles files{mesh_folder(run), slice, name};
    const SliceRegionWriter writer(run, mesh, model, std::move(contents.elements));
    writer.write_mesh(files);
    if (!run.parameters.flag("SAVE_MESH_FILES")) continue;
    writer.write_model(files);
    if (contents.general && name == SliceRegion::crust_and_mantle) writer.write_azimuthal_anisotropy(files);
  }
}

/// Workflows copy this file along with the kernels, and stop without it. Lehmann's own programs have no need of it.
void write_mesh_parameters(const RunDirectory& run) {
  constexpr std::int32_t format_version = 1;
  const std::array<std::int32_t, 6> numbers{format_version,
                                            run.mesh.chunks,
                                            run.mesh.nex_xi,
                                            run.mesh.nex_eta,
                                            run.parameters.integer("NPROC_XI"),
                                            run.parameters.integer("NPROC_ETA")};
  std::string records;
  append_record(records, "Lehmann");
  append_record(records, bytes_of(numbers));
  write_file(mesh_folder(run) / "mesh_parameters.bin", records);
}

}  // namespace

Material material_of(const PointModel& point) {
  const auto speed = [&](double modulus) { return std::sqrt(modulus / point.density); };
  return {point.density,
          speed(point.c),
          speed(point.a),
          speed(point.l),
          speed(point.n),
          point.a == 2 * point.l ? 1 : point.f / (point.a - 2.0 * point.l),
          point.loss > 0 ? 1 / point.loss : 0};
}

std::vector<SliceRegion> slice_regions(const Lattice& lattice) {
  std::vector<SliceRegion> regions;
  SliceRegion region = SliceRegion::crust_and_mantle;
  for (const Layer& layer : lattice.layers()) {
    if (layer.fluid) {
      region = SliceRegion::outer_core;
    } else if (region == SliceRegion::outer_core) {
      region = SliceRegion::inner_core;
    }
    regions.push_back(region);
  }
  return regions;
}

float reference_shear_modulus(const RadialModel& reference, const Layer& layer, double radius) {
  const Shell& shell = reference.shells()[layer.shell];
  return point_model(voigt_average(shell.at(std::clamp(radius, shell.bottom, shell.top)))).l;
}

void write_mesh_picture(const RunDirectory& run, const Mesh& mesh, const MeshModel& model, const Communicator& ranks) {
  std::vector<int> elements(mesh.size());
  std::ranges::iota(elements, 0);
  const Picture picture(mesh, model, elements, {.joined = false}, ranks);
  const auto material = [&](std::size_t i, auto add) {
    add(1, model.points(mesh, picture.points()[i].element)[picture.points()[i].local]);
  };
  create_directories(mesh_folder(run));
  picture.write(mesh_folder(run), "mesh", ModelQuantities(run.model).tabulate(picture.points().size(), material));
}

void write_slices(const RunDirectory& run, const Mesh& mesh, const MeshModel& model, const Communicator& ranks) {
  create_directories(mesh_folder(run));
  if (ranks.is_root()) write_mesh_parameters(run);
  const int slices = slice_count(run.parameters);
  if (slices == ranks.size()) return write_slice(run, mesh, model, ranks.rank());
  for (int slice = ranks.rank(); slice < slices; slice += ranks.size()) {
    const Mesh part(run.mesh, run.model.earth, {}, slice, slices);
    write_slice(run, part, sample_run_model(run, part), slice);
  }
}

}  // namespace lehmann
