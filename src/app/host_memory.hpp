/// The host's memory as Linux reports it, within the caps of a batch system, a container or ulimit. Sizes are in bytes.
#pragma once

#include <filesystem>
#include <string>

namespace lehmann {

/// What this process holds now.
double resident_bytes();
/// The most that it has held so far.
double peak_resident_bytes();

struct MemoryCap {
  double bytes;
  double room;         ///< What is not yet in use.
  std::string holder;  ///< For messages.
};

/// For all ranks of this node: its memory, or less if a control group of version 1 or 2 says so. Tests give another
/// `root`.
MemoryCap node_memory(const std::filesystem::path& root = "/");
/// For this process: what `ulimit -v` and `ulimit -d` leave, less what it has mapped without using. It may be infinite.
MemoryCap process_memory();

}  // namespace lehmann
