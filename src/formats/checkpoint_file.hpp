/// The file of a checkpoint. docs/cluster.md has its layout.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "formats/recipe.hpp"
#include "io/shared_file.hpp"
#include "wave/state_archive.hpp"

namespace lehmann {

/// In LOCAL_TMP_PATH.
std::filesystem::path checkpoint_path(const RunDirectory& run);

/// What a checkpoint says of itself.
struct CheckpointHead {
  double time_step = 0;  ///< [s]
  double done = 0;       ///< The part of its loop that lies behind it.
  double seconds = 0;    ///< That this took, in all jobs so far.
  FileRecipe recipe;     ///< Only the root rank's is written.
};

/// All ranks take part, and throw JointFailure if it cannot be written. An older checkpoint then stays as it is.
void write_checkpoint(const std::filesystem::path& path, const CheckpointHead& head, const Communicator& ranks,
                      const std::function<void(ArrayStore&)>& save);

/// A checkpoint that has been found whole.
class StoredCheckpoint final : public ArrayStore {
 public:
  /// All ranks take part, and each checks its share of the file. Throws InputError, not always on all of them, if the
  /// file is damaged or of another format.
  StoredCheckpoint(const std::filesystem::path& path, const Communicator& ranks);

  [[nodiscard]] const CheckpointHead& head() const { return head_; }
  [[nodiscard]] InputError refusal(const std::string& fault) const;

  [[nodiscard]] bool is_loading() const override { return true; }
  [[nodiscard]] bool lacks(const std::string& name) const override { return !arrays_.contains(name); }
  void select(const std::string& name, std::uint64_t bytes) override;
  void transfer(std::uint64_t offset, std::span<std::byte> part) override { file_->read_at(start_ + offset, part); }

 private:
  struct Extent {
    std::uint64_t start, bytes;
  };
  void read_index(std::string_view text);

  std::filesystem::path path_;
  std::optional<InputFile> file_;
  CheckpointHead head_;
  std::map<std::string, Extent> arrays_;
  std::uint64_t start_ = 0;  ///< Of the selected array.
};

}  // namespace lehmann
