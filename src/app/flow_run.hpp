/// A mantle flow from its input file to its output, for the command and for Python.
#pragma once

#include <memory>

#include "base/stopwatch.hpp"
#include "flow/convection.hpp"
#include "formats/citcoms_input.hpp"

namespace lehmann {

struct FlowRequest {
  std::filesystem::path file;  ///< Empty if the overrides are all the input.
  std::string backend = "auto";
  std::vector<std::string> overrides;  ///< KEY=VALUE
};

/// Every rank takes part in every call.
class FlowRun {
 public:
  /// Reads the input and builds the mesh. Throws InputError.
  FlowRun(const FlowRequest& request, const Communicator& ranks);

  [[nodiscard]] const FlowInput& input() const { return input_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  /// The device and the mesh, for the user.
  [[nodiscard]] std::string description() const;
  [[nodiscard]] flow::Convection& convection() { return *convection_; }

  /// Finds the first flow, or takes up the checkpoint.
  void start();
  /// Starts, takes the steps that the input asks for, and writes its files. `observe` is told of each step.
  void run(const std::function<void(const flow::Statistics&)>& observe);

 private:
  void read_input(const FlowRequest& request);
  void open_device_with_room(const std::string& backend);
  void write_output(bool is_last);
  void write_record() const;

  Communicator ranks_;
  FlowInput input_;
  std::vector<std::string> warnings_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<flow::Convection> convection_;
  Stopwatch clock_;
  struct {
    double mesh = 0, first_solve = 0, steps = 0, output = 0;
  } seconds_;
  int steps_taken_ = 0;
};

}  // namespace lehmann
