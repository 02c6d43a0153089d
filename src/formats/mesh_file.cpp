#include "formats/mesh_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/parallel.hpp"
#include "formats/recipe.hpp"
#include "io/hdf5.hpp"

namespace lehmann {
namespace {

constexpr std::int64_t mesh_format_version = 1;
constexpr const char* mesh_remedy = "a mesh that `lehmann mesh` (xmeshfem3D) has made from this input";

/// A dataset, and where this rank's rows lie in it.
struct MeshTable {
  std::string name;
  std::size_t columns, first_row, rows_in_file;
};

/// An array of records, seen as the numbers that they are made of.
template <class Number, class Records>
auto numbers_in(Records& records) {
  using Viewed = std::conditional_t<std::is_const_v<Records>, const Number, Number>;
  return std::span(reinterpret_cast<Viewed*>(records.data()), bytes_of(records).size() / sizeof(Number));
}

/// Calls `visit(table, numbers)` for each dataset, in the same order on all ranks. They all take part.
template <class Model, class Checksums, class Visit>
void for_each_mesh_table(const Mesh& mesh, Model& model, Checksums& checksums, const Communicator& ranks, Visit visit) {
  const std::size_t layers = model.layers.size();
  std::vector<double> counts(ranks.size() * layers);
  for (std::size_t i = 0; i < layers; ++i) {
    counts[ranks.rank() * layers + i] = static_cast<double>(model.layers[i].elements.size());
  }
  ranks.sum(counts);

  const std::size_t first = mesh.partition.first_element, total = mesh.partition.total_elements;
  visit(MeshTable{"shapes", sizeof(Shape) / sizeof(double), first, total}, numbers_in<double>(model.shapes));
  visit(MeshTable{"checksums", 1, first, total}, std::span(checksums));
  for (std::size_t i = 0; i < layers; ++i) {
    std::size_t before = 0, rows = 0;
    for (int rank = 0; rank < ranks.size(); ++rank) {
      if (rank == ranks.rank()) before = rows;
      rows += static_cast<std::size_t>(counts[rank * layers + i]);
    }
    auto& layer = model.layers[i];
    if (layer.uniform) before = 0, rows = 1;
    const auto table = [&](std::string_view name, std::size_t point_bytes) {
      return MeshTable{fmt::format("{}_{:03}", name, i),
                       mesh.lattice.layers()[i].points() * point_bytes / sizeof(float), before, rows};
    };
    visit(table("medium", sizeof(PointModel)), numbers_in<float>(layer.points));
    if (layer.symmetry == Symmetry::general) {
      visit(table("stiffness", sizeof(ExtraStiffness)), numbers_in<float>(layer.extra));
    }
  }
}

/// One for each element, so that a rank can check just what it reads.
std::vector<std::int64_t> element_checksums(const Mesh& mesh, const MeshModel& model) {
  std::vector<Checksum> of_uniform;
  of_uniform.reserve(model.layers.size());
  for (const LayerModel& layer : model.layers) {
    of_uniform.push_back(layer.uniform ? Checksum().add(bytes_of(layer.points)) : Checksum());
  }
  std::vector<std::int64_t> checksums(mesh.size());
  parallel_for(mesh.size(), [&](std::size_t e) {
    const LayerModel& layer = model.layers[mesh.element(e).layer];
    const std::span<const PointModel> points = model.points(mesh, e);
    Checksum checksum = of_uniform[mesh.element(e).layer];
    if (!layer.uniform) checksum.add(bytes_of(points));
    if (!layer.extra.empty())
      checksum.add(bytes_of(std::span(layer.extra).subspan(model.offset(mesh, e), points.size())));
    checksums[e] = checksum.add(bytes_of(model.shapes[e].coefficients)).value();
  });
  return checksums;
}

/// An event of several may do without a copy of its own.
std::filesystem::path stored_mesh_path(const RunDirectory& run) {
  if (run.path == run.shared_path) return mesh_file_path(run);
  for (const std::filesystem::path& folder : {run.path, run.shared_path / "run0001", run.shared_path}) {
    const std::filesystem::path path = folder / run.parameters.text("LOCAL_PATH") / mesh_file_path(run).filename();
    if (exists(path)) return path.lexically_normal();
  }
  return mesh_file_path(run);
}

}  // namespace

std::filesystem::path mesh_folder(const RunDirectory& run) {
  return (run.path / run.parameters.text("LOCAL_PATH")).lexically_normal();
}

std::filesystem::path mesh_file_path(const RunDirectory& run) { return mesh_folder(run) / "mesh.h5"; }

void write_mesh_file(const RunDirectory& run, const Mesh& mesh, const MeshModel& model, const Communicator& ranks) {
  std::optional<hdf5::NewFile> file;
  if (ranks.is_root()) {
    create_directories(mesh_folder(run));
    file.emplace(mesh_file_path(run));
    file->root().set_integer("format_version", mesh_format_version);
    file->root().set_text("recipe", recipe_text(mesh_recipe(run)));
  }
  const std::vector<std::int64_t> checksums = element_checksums(mesh, model);
  for_each_mesh_table(
      mesh, model, checksums, ranks, [&]<class Number>(const MeshTable& table, std::span<const Number> own) {
        if (!ranks.is_root()) {
          ranks.send(0, std::as_bytes(std::span(&table.first_row, 1)));
          return ranks.send(0, std::as_bytes(own));
        }
        const hdf5::Dataset dataset =
            file->root().create_dataset(table.name, hdf5::type_of<Number>(), {table.rows_in_file, table.columns});
        dataset.write_rows(table.first_row, own);
        for (int rank = 1; rank < ranks.size(); ++rank) {
          const std::vector<std::byte> first_row = ranks.receive(rank), rows = ranks.receive(rank);
          dataset.write_rows(numbers_in<std::size_t>(first_row).front(), numbers_in<Number>(rows));
        }
      });
  if (file) file->commit();
}

void check_mesh_file(const RunDirectory& run) {
  const std::filesystem::path path = stored_mesh_path(run);
  if (!exists(path)) throw InputError({path.string()}, "does not exist", mesh_remedy);
  const hdf5::Group file = hdf5::open_file(path);
  if (const std::int64_t version = file.integer("format_version"); version != mesh_format_version) {
    throw InputError({path.string()},
                     fmt::format("has format version {}, and this program reads {}", version, mesh_format_version),
                     mesh_remedy);
  }
  const std::vector<std::string> changes = recipe_changes(parse_recipe(file.text("recipe")), mesh_recipe(run));
  if (!changes.empty()) {
    throw InputError({path.string()}, fmt::format("is stale: {}", fmt::join(changes, "; ")), mesh_remedy);
  }
}

MeshModel read_mesh_file(const RunDirectory& run, const Mesh& mesh, const Communicator& ranks) {
  const std::filesystem::path path = stored_mesh_path(run);
  const auto damage = [&](const std::string& what) {
    return InputError({path.string()}, "is damaged: " + what, mesh_remedy);
  };
  MeshModel model(mesh, run.model.earth);
  std::vector<std::int64_t> checksums(mesh.size());
  std::optional<hdf5::Group> file;
  for_each_mesh_table(mesh, model, checksums, ranks, [&]<class Number>(const MeshTable& table, std::span<Number> own) {
    if (!file) file = hdf5::open_file(path);  // only now, when a failure leaves no other rank waiting
    const hdf5::Dataset dataset = file->dataset(table.name);
    if (dataset.shape() != hdf5::Shape{table.rows_in_file, table.columns})
      throw damage(table.name + " has the wrong size");
    const std::vector<Number> rows = dataset.read_rows<Number>(table.first_row, own.size() / table.columns);
    std::copy(rows.begin(), rows.end(), own.begin());
  });
  if (checksums != element_checksums(mesh, model)) throw damage("its values do not match their checksums");
  return model;
}

}  // namespace lehmann
