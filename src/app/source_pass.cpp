#include "app/source_pass.hpp"

#include <optional>

#include "app/adjoint_pass.hpp"
#include "base/progress.hpp"
#include "base/stopwatch.hpp"
#include "formats/source_derivatives.hpp"
#include "formats/sources.hpp"

namespace lehmann {

SourcePass::SourcePass(const RunDirectory& run, AdjointInput input, const Discretization& problem, Device& device,
                       Wavefield& field, const Simulation& forward, const Communicator& ranks)
    : run_(run),
      input_(std::move(input)),
      problem_(problem),
      adjoint_(device, field, forward, problem_, ranks, run.sources, run.output_grid) {
  Diagnostics already_reported;
  if (!ranks.is_root()) input_ = read_adjoint_input(run_, own_stations(forward), already_reported);
}

double SourcePass::complete(SolverLog* log, Checkpoints& checkpoints) {
  std::optional<Progress> progress;
  if (log != nullptr) progress.emplace("Adjoint ", steps());
  const Stopwatch loop;
  const auto report = [&](int done) {
    if (log == nullptr) return;
    log->report_adjoint(static_cast<double>(done) / steps(), loop.seconds());
    progress->update(done);
  };
  adjoint_.run(input_.sources, report, checkpoints);
  const double seconds = loop.seconds();

  PulseRules rules;
  rules.set_durations(run_.parameters, run_.mesh, run_.model.earth, run_.peer_grid.interval);
  const std::vector<TimeFunction> slopes = width_slopes(run_.event, run_.parameters, rules);
  for (std::size_t s = 0; s < slopes.size(); ++s) {
    SourceSensitivity sensitivity = adjoint_.sensitivity(s, slopes[s]);
    if (log != nullptr) write_source_derivatives(run_, s, std::move(sensitivity));
  }
  return seconds;
}

}  // namespace lehmann
