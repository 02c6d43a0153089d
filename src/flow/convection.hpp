/// Convection in time: each step carries the heat forward, and then finds the flow that it drives.
#pragma once

#include "flow/heat.hpp"
#include "flow/stokes.hpp"

namespace lehmann::flow {

struct Statistics {
  int step = 0;
  double time = 0;
  double vrms = 0, mean_temperature = 0;
  /// The heat flow through each boundary, over what conduction alone would carry between their mean temperatures.
  double nusselt_top = 0, nusselt_bottom = 0;
  StokesEffort effort;
};

/// A rough count of the bytes that all ranks together need on their devices.
double memory_needed(const Problem& problem);
/// The most of that which one rank can take, since kernels count a field's numbers in an int.
inline constexpr double most_memory = 2e11;

/// Every rank takes part in every call.
class Convection {
 public:
  /// The device has to stay in place.
  Convection(Problem problem, Device& device, const Communicator& ranks);
  Convection(const Convection&) = delete;
  Convection& operator=(const Convection&) = delete;

  /// Finds the flow for the present temperature, as step 0. Like `advance`, it throws NoConvergence.
  void start();
  /// In place of `start`: goes on after these steps, with a temperature and states of the flow that `set_fields` sets.
  void resume(std::vector<Statistics> history, const std::function<void()>& set_fields);
  void advance();

  /// From step 0 to the present one.
  [[nodiscard]] const std::vector<Statistics>& history() const { return history_; }

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const ShellMesh& mesh() const { return mesh_; }
  [[nodiscard]] Heat& heat() { return heat_; }
  [[nodiscard]] Stokes& stokes() { return stokes_; }

 private:
  void solve_and_record(double time, double ahead);

  Problem problem_;
  ShellMesh mesh_;
  Heat heat_;
  Stokes stokes_;
  std::vector<Statistics> history_;
};

}  // namespace lehmann::flow
