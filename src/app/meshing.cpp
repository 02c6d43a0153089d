#include "app/meshing.hpp"

#include <fmt/format.h>

#include <optional>

#include "app/failures.hpp"
#include "app/input.hpp"
#include "app/needs.hpp"
#include "app/reports.hpp"
#include "base/progress.hpp"
#include "formats/gll_model.hpp"
#include "formats/logs.hpp"
#include "formats/mesh_file.hpp"
#include "formats/mesh_output.hpp"
#include "formats/side_files.hpp"
#include "wave/simulation.hpp"

namespace lehmann {

MeshPart::MeshPart(const RunDirectory& run, MeshSource source, const Communicator& ranks)
    : mesh(run.mesh, run.model.earth, rim_for(run.physics), ranks.rank(), ranks.size()),
      model(source == MeshSource::built ? sample_run_model(run, mesh) : read_mesh_file(run, mesh, ranks)) {}

void make_mesh(const Request& request, const Communicator& ranks) {
  const Stopwatch watch;
  std::optional<RunDirectory> run;
  together(ranks, [&] {
    run.emplace(read_input(request));
    // The solver may have a GPU, or other machines.
    Needs needs = estimate_needs(*run, ranks.size());
    needs.only_meshes = true;
    require_room(*run, needs, {}, ranks);
  });
  if (ranks.is_root()) introduce(*run);
  std::optional<MeshPart> part;
  together(ranks, [&] { part.emplace(*run, MeshSource::built, ranks); });

  std::optional<MesherLog> log;
  if (ranks.is_root()) log.emplace(*run, ranks.size());
  write_mesh_file(*run, part->mesh, part->model, ranks);
  if (run->parameters.flag("SAVE_MESH_FILES")) {
    write_mesh_picture(*run, part->mesh, part->model, ranks);
    write_slices(*run, part->mesh, part->model, ranks);
  }
  ranks.barrier();
  if (!log) return;
  write_addressing(*run);
  log->finish(part->mesh.partition.total_elements, watch.seconds());
  fmt::print("Done     in {}; the {} elements are in {}\n", duration_text(watch.seconds()),
             part->mesh.partition.total_elements, mesh_file_path(*run).string());
}

}  // namespace lehmann
