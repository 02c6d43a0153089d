/// SPECFEM3D_GLOBE's logs, with the lines that users' scripts look for. Only the root rank writes them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "formats/run_directory.hpp"

namespace lehmann {

/// A log that others read while it grows. Unlike our other files it is written in place, and it replaces the last
/// run's at once, so that an old closing line never vouches for a new run.
class RunLog {
 public:
  /// Adds lines, each after a blank as Fortran writes them.
  void note(std::string_view lines) const;

 protected:
  /// Starts with the run's warnings and notes, and the keys without effect.
  RunLog(const RunDirectory& run, std::string_view file, int ranks);
  [[nodiscard]] const RunDirectory& run() const { return run_; }

 private:
  const RunDirectory& run_;
  std::filesystem::path path_;
};

/// OUTPUT_FILES/output_mesher.txt. `run` has to outlive it.
class MesherLog : public RunLog {
 public:
  MesherLog(const RunDirectory& run, int ranks);
  void finish(std::int64_t elements, double seconds) const;
};

/// The latest step of `run.peer_grid` that is reported by this time [s]; 0 before the first. Any rank may ask.
int report_step(const RunDirectory& run, double time);

/// OUTPUT_FILES/output_solver.txt and the timestamp files. They count the steps of `run.peer_grid`, not the solver's.
class SolverLog : public RunLog {
 public:
  SolverLog(const RunDirectory& run, int ranks);

  struct Setup {
    double time_step = 0;  ///< The solver's own [s].
    std::int64_t steps = 0;
    double source_error = 0, receiver_error = 0;  ///< The largest distances from the places asked for [km].
  };
  void start_loop(const Setup& setup) const;

  /// Whether a report is due once the solver has reached this time [s]: at step 5, every NTSTEP_BETWEEN_OUTPUT_INFO
  /// steps, and at the last.
  [[nodiscard]] bool is_due(double time) const { return report_step(run(), time) > reported_step_; }
  /// Reports the latest step that is due, if any is. `displacement` is the largest [m], `seconds` the loop's so far.
  void report(double time, double displacement, double seconds);

  /// The reports then start again. `done` is the part of the adjoint loop that is behind it, from 0 to 1.
  void start_adjoint_loop(std::int64_t steps);
  void report_adjoint(double done, double seconds);

  /// Writes the sign of success: call it when all output is in place.
  void finish(double seconds) const;

 private:
  void write_report(std::string_view loop, const std::string& state, double seconds) const;

  int reported_step_ = 0;
};

/// OUTPUT_FILES/error_messageNNNNNN.txt, from any rank. It does not throw: the failure at hand matters more.
void write_error_message(const std::filesystem::path& run_directory, int rank, std::string_view message) noexcept;

}  // namespace lehmann
