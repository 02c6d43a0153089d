#include "formats/gll_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "base/gll.hpp"
#include "base/parallel.hpp"
#include "fields/parted_fields.hpp"
#include "formats/mesh_output.hpp"

namespace lehmann {
namespace {

constexpr SliceRegion gll_region = SliceRegion::crust_and_mantle;

/// The elements of a slice's files, in their order: layer after layer.
std::vector<int> mantle_elements(const Lattice& lattice, const Partition& slice) {
  const std::vector<SliceRegion> regions = slice_regions(lattice);
  std::vector<int> elements(slice.elements.size());
  std::ranges::iota(elements, 0);
  std::erase_if(elements, [&](int e) { return regions[slice.elements[e].layer] != gll_region; });
  std::ranges::stable_sort(elements, [&](int a, int b) { return slice.elements[a].layer < slice.elements[b].layer; });
  return elements;
}

/// Workflows that invert for vp and vs say `gll` all the same.
bool reads_anisotropy(const std::filesystem::path& folder, std::string_view root) {
  return root != "gll_iso" && (root != "gll" || count_slices(folder, "vpv") > 0 || count_slices(folder, "vp") == 0);
}

/// The limits catch a file in SI units, and a step that went too far.
void check_model_values(const std::filesystem::path& file, std::string_view name, std::span<const float> values) {
  struct Range {
    float lowest, highest;
    const char* unit;
  };
  const Range range = name == "qmu"           ? Range{0, 1e9, "(0 for no loss)"}
                      : name == "mu0"         ? Range{0, 1e4, "GPa"}
                      : name.starts_with('G') ? Range{-1, 1, "as a fraction of mu0"}
                      : name == "eta"         ? Range{-1e9, 1e9, "without unit"}
                                              : Range{0.01F, 50, name == "rho" ? "g/cm³" : "km/s"};
  const auto bad = std::ranges::find_if(values, [&](float v) { return v < range.lowest || v > range.highest; });
  if (bad == values.end()) return;
  throw InputError({file.string()},
                   fmt::format("{} = {} in element {} is out of range", name, *bad,
                               (bad - values.begin()) / slice_points_per_element + 1),
                   fmt::format("{:g} to {:g} {}", range.lowest, range.highest, range.unit));
}

/// The nearest medium with a positive strain energy, which needs  A > N  and  F² < C (A - N).
///
/// An averaged crust has points where A is close to 2 L. There eta = F / (A - 2 L) is large, and a small change of the
/// speeds, or an interpolation, takes F far.
Material made_stable(Material m) {
  constexpr double margin = 0.999;
  m.vsh = std::min(m.vsh, margin * m.vph);
  const double most = margin * m.vpv * std::sqrt(m.vph * m.vph - m.vsh * m.vsh);
  const double f = std::abs(m.eta * (m.vph * m.vph - 2 * m.vsv * m.vsv));
  if (f > most) m.eta *= most / f;
  return m;
}

}  // namespace

/// The files' values at a place in the undeformed planet.
class GllModel::OtherMesh {
 public:
  OtherMesh(const GllModel& files, double footprint)
      : fields_(files.slices_.slices(),
                [&files](int slice) {
                  return FieldPart{files.slices_.read_mesh(files.folder_, slice, files.shape_.reference().radius()),
                                   files.read_slice(slice)};
                }),
        planet_(files.shape_),
        footprint_(footprint) {
    if (fields_.is_empty())
      throw InputError({files.folder_.string()}, "holds no elements", "the slice files of a mesh");
  }

  /// Nothing beyond the other mesh. Two meshes never quite agree on the height of the surface or of an interface.
  [[nodiscard]] std::optional<Sample> at(const MapPoint& place, double radius) const {
    constexpr double surface_tolerance = 15, interface_tolerance = 2;  // km
    const Shell& shell = planet_.reference().shells()[planet_.reference().shell_at(radius)];
    const double margin = std::min(interface_tolerance, (shell.top - shell.bottom) / 4);
    const double rise = planet_.deformed_radius(place.up, radius, footprint_) - radius;
    const double inside = std::clamp(radius, shell.bottom + margin, shell.top - margin);
    const PartedFields::Found found =
        fields_.find((radius + rise) * place.up, (inside + rise) * place.up, {}, surface_tolerance);
    if (found.site.miss > surface_tolerance) return std::nullopt;
    Sample sample{};
    for (std::size_t f = 0; f < fields_.fields(); ++f) sample[f] = fields_.value(found, f);
    return sample;
  }

 private:
  PartedFields fields_;
  const EarthModel& planet_;
  double footprint_;
};

bool is_gll_root(std::string_view root) {
  return root == "gll" || root == "gll_tiso" || root == "gll_iso" || root == "gll_qmu" || root == "gll_azi";
}

GllModel::GllModel(const std::filesystem::path& run_directory, std::string_view root, EarthModel shape)
    : shape_(std::move(shape)),
      folder_((run_directory / "DATA/GLL").lexically_normal()),
      azimuthal_(root == "gll_azi"),
      has_mesh_(count_slices(folder_, slice_mesh_name) > 0),
      fields_(model_fields(reads_anisotropy(folder_, root), root == "gll_qmu")),
      names_(fields_.names),
      slices_(folder_, names_.front(), gll_region) {
  if (azimuthal_) names_.insert(names_.end(), {"Gc_prime", "Gs_prime", "mu0"});
  Diagnostics diagnostics;
  for (const std::string& name : names_) {
    try {
      slices_.check_sizes(folder_, name);
    } catch (const InputError& error) {
      diagnostics.error(error);
    }
  }
  diagnostics.throw_errors();
}

Overlay GllModel::overlay(const std::shared_ptr<const GllModel>& model, RadialRange mantle) {
  using enum Overlay::Anisotropy;
  const auto sample = [model](const MapPoint& place, double radius) {
    return model->other_mesh_ ? model->other_mesh_->at(place, radius) : std::nullopt;
  };
  Overlay overlay{.range = mantle, .anisotropy = model->fields_.anisotropic ? radial : removed, .covers_crust = true};
  overlay.apply = [=](const MapPoint& place, double radius, Material& material) {
    if (const std::optional<Sample> here = sample(place, radius)) {
      material = made_stable(model->material_from(*here, material.q_mu));
    } else if (!model->fields_.anisotropic) {
      material = voigt_average(material);
    }
  };
  if (!model->azimuthal_) return overlay;
  overlay.anisotropy = general;
  overlay.extra_stiffness = [=](const MapPoint& place, double radius) {
    return model->stiffness_from(sample(place, radius).value_or(Sample{}));
  };
  return overlay;
}

std::vector<std::filesystem::path> GllModel::files() const {
  std::vector<std::filesystem::path> files;
  for (const int slice : slices_.own_slices()) {
    for (const std::string& name : names_) files.push_back(slices_.files(folder_, slice).path(name));
    if (has_mesh_) files.push_back(slices_.files(folder_, slice).path(slice_mesh_name));
  }
  return files;
}

Material GllModel::material_from(const Sample& sample, double own_q) const {
  Material material = fields_.material([&](std::size_t f) { return sample[f]; });
  if (fields_.members.back() != &Material::q_mu) material.q_mu = own_q;
  return material;
}

/// C55, C44 = L +- Gc  and  C45 = -Gs,  with  G = mu0 G'.
Stiffness GllModel::stiffness_from(const Sample& sample) const {
  const double* own = &sample[fields_.names.size()];
  const double cosine = own[0] * own[2], sine = own[1] * own[2];
  Stiffness extra{};
  extra[voigt_55] = cosine, extra[voigt_44] = -cosine, extra[voigt_45] = -sine;
  return extra;
}

std::vector<FieldValues> GllModel::read_slice(int slice) const {
  const SliceFiles files = slices_.files(folder_, slice);
  std::vector<FieldValues> fields;
  for (const std::string& name : names_) {
    fields.push_back(read_slice_values(files, name, slices_.elements(slice)));
    check_model_values(files.path(name), name, fields.back());
  }
  return fields;
}

std::string GllModel::difference_from(const Lattice& lattice, const EarthModel& earth) const {
  constexpr double same_place = 0.01;  // km
  for (const int slice : slices_.own_slices()) {
    const Partition part(lattice, slice, slices_.slices());
    const std::vector<int> elements = mantle_elements(lattice, part);
    if (elements.size() != slices_.elements(slice)) {
      return fmt::format("slice {} of {} has {} elements, and that of this mesh has {}", slice, slices_.slices(),
                         slices_.elements(slice), elements.size());
    }
    if (!has_mesh_ || elements.empty()) continue;
    const FieldMesh mesh = slices_.read_mesh(folder_, slice, earth.reference().radius());
    for (const std::size_t index : {std::size_t{0}, elements.size() / 2, elements.size() - 1}) {
      const Vec3 corner = deformed_shape(lattice, part.elements[elements[index]], earth).at({-1, -1, -1}).position;
      if (norm(corner - mesh.position(index * slice_points_per_element)) > same_place)
        return "their points lie elsewhere";
    }
  }
  return {};
}

std::string GllModel::fit_to(const MeshSpec& spec, const EarthModel& earth) {
  const Lattice lattice(spec, design_layering(spec, earth));
  const std::string difference = difference_from(lattice, earth);
  const std::string note =
      fmt::format("Crust and mantle: {} from {} slices in DATA/GLL", fmt::join(names_, ", "), slices_.slices());
  if (difference.empty()) return note + ", point for point";
  if (!has_mesh_) {
    throw InputError({folder_.string()}, "holds the files of another mesh: " + difference,
                     "files that SAVE_MESH_FILES wrote for this mesh, or those of any other with its "
                     "proc*_reg1_solver_data.bin beside them");
  }
  other_mesh_ = std::make_shared<const OtherMesh>(*this, node_spacing(lattice));
  return note + ", by position, since they are of another mesh; beyond it, the base model";
}

void GllModel::replace_element(std::span<const FieldValues> fields, int slice, std::size_t index, const Mesh& mesh,
                               std::size_t element, MeshModel& model) const {
  const GllBasis& own = gll_basis(mesh.layer_of(element).radial_degree);
  LayerModel& layer = model.layers[mesh.element(element).layer];
  for (int level = 0; level < own.size; ++level) {
    const PointValues weights = gll_basis(highest_degree).values_at(own.points[level]);
    for (int line = 0; line < 25; ++line) {
      Sample sample{};
      for (std::size_t f = 0; f < fields.size(); ++f) {
        for (int k = 0; k < 5; ++k)
          sample[f] += weights[k] * fields[f][index * slice_points_per_element + 25 * k + line];
      }
      const std::size_t at = model.offset(mesh, element) + 25 * level + line;
      const double loss = layer.points[at].loss;
      const Material read = material_from(sample, loss > 0 ? 1 / loss : 0), stable = made_stable(read);
      if (!mesh.layer_of(element).averaged && (stable.vsh != read.vsh || stable.eta != read.eta)) {
        throw InputError(
            {slices_.files(folder_, slice).path("*").string()},
            fmt::format("element {} has no stable medium: vpv = {:g}, vph = {:g}, vsv = {:g}, vsh = {:g}, eta = {:g}",
                        index + 1, read.vpv, read.vph, read.vsv, read.vsh, read.eta),
            "speeds and eta with a positive strain energy: A > N and F² < C (A - N)");
      }
      layer.points[at] = point_model(stable);
      if (!azimuthal_) continue;
      const Stiffness extra = stiffness_from(sample);
      std::ranges::copy(extra, layer.extra[at].begin());
    }
  }
}

void GllModel::replace_values(const Mesh& mesh, MeshModel& model) const {
  if (other_mesh_) return;
  // Both the slices and the ranks' parts are runs of the elements' common order.
  const std::int64_t first = mesh.partition.first_element, size = std::ssize(mesh.partition.elements);
  for (const int slice : slices_.own_slices()) {
    const Partition part(mesh.lattice, slice, slices_.slices());
    if (part.first_element >= first + size) break;
    if (part.first_element + std::ssize(part.elements) <= first) continue;
    const std::vector<int> elements = mantle_elements(mesh.lattice, part);
    const std::vector<FieldValues> fields = read_slice(slice);
    parallel_for(elements.size(), [&](std::size_t index) {
      const std::int64_t element = part.first_element + elements[index] - first;
      if (element >= 0 && element < size) replace_element(fields, slice, index, mesh, element, model);
    });
  }
}

MeshModel sample_run_model(const RunDirectory& run, const Mesh& mesh) {
  MeshModel model = sample_model(mesh, run.model.earth);
  if (run.model.gll) run.model.gll->replace_values(mesh, model);
  return model;
}

}  // namespace lehmann
