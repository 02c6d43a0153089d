/// The file that `lehmann fdtd` writes. docs/fdtd.md describes it.
#pragma once

#include <filesystem>
#include <optional>

#include "fdtd/simulation.hpp"
#include "io/hdf5.hpp"

namespace lehmann {

/// How a run went.
struct FdtdRecord {
  std::string device;
  double device_bytes = 0;  ///< Of all ranks.
  double loop_seconds = 0;
};

class FdtdResultFile {
 public:
  /// The root starts the file now, so that a place where it cannot be written costs no run. Throws InputError then.
  FdtdResultFile(const std::filesystem::path& path, const Communicator& ranks);

  /// Every rank takes part. The root holds one rank's slab of one volume at a time.
  template <class Real>
  void write(const fdtd::Plan& plan, fdtd::Simulation<Real>& simulation, const FdtdRecord& record,
             bool with_last_fields);

 private:
  std::optional<hdf5::NewFile> file_;
};

}  // namespace lehmann
