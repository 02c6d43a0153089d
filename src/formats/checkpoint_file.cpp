#include "formats/checkpoint_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "formats/kernel_output.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

constexpr std::string_view checkpoint_title = "Lehmann checkpoint, format ", checkpoint_version = "1";
constexpr std::string_view array_prefix = "array ", setting_prefix = "setting ";
constexpr std::uint64_t title_bytes = 64, word_bytes = sizeof(std::uint32_t), longest_index = 64 << 20;

/// The file's last bytes. The checksum is of all before them.
struct CheckpointEnd {
  std::uint64_t index_start, checksum;
};

/// The sum of each word times an odd hash of its place, modulo 2^64. Parts add up in any order, so it does not matter
/// how the ranks share a file out, and a part that was never written adds nothing. The hash is SplitMix64's: Steele,
/// Lea & Flood (2014), OOPSLA, 453-472.
std::uint64_t placed_checksum(std::uint64_t offset, std::span<const std::byte> part) {
  const std::size_t words = part.size() / word_bytes;
  std::uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum) if (words > 1 << 16)
  for (std::size_t i = 0; i < words; ++i) {
    std::uint64_t hash = (offset / word_bytes + i + 1) * 0x9E3779B97F4A7C15U;
    hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9U;
    hash = (hash ^ hash >> 27) * 0x94D049BB133111EBU;
    std::uint32_t word = 0;
    std::memcpy(&word, &part[i * word_bytes], word_bytes);
    sum += word * ((hash ^ hash >> 31) | 1);
  }
  return sum;
}

/// Modulo 2^64. Halves add up exactly in double precision.
std::uint64_t sum_of_checksums(std::uint64_t own, const Communicator& ranks) {
  std::array<double, 2> halves{static_cast<double>(own >> 32), static_cast<double>(own & 0xFFFFFFFFU)};
  ranks.sum(halves);
  return (static_cast<std::uint64_t>(halves[0]) << 32) + static_cast<std::uint64_t>(halves[1]);
}

std::string padded_text(std::string text, std::size_t multiple) {
  text.resize((text.size() + multiple - 1) / multiple * multiple, '\n');
  return text;
}

class CheckpointWriter final : public ArrayStore {
 public:
  CheckpointWriter(const std::filesystem::path& path, const Communicator& ranks) : ranks_(ranks), file_(path, ranks) {}

  [[nodiscard]] bool is_loading() const override { return false; }
  [[nodiscard]] bool lacks(const std::string& /*name*/) const override { return false; }
  void select(const std::string& name, std::uint64_t bytes) override {
    start_ = std::exchange(end_, end_ + bytes);
    index_[std::string(array_prefix) + name] = fmt::format("{} {}", start_, bytes);
  }
  void transfer(std::uint64_t offset, std::span<std::byte> part) override { write(start_ + offset, part); }

  void commit(const CheckpointHead& head) {
    index_["time step"] = fmt::format("{}", head.time_step);
    index_["done"] = fmt::format("{}", head.done);
    index_["seconds"] = fmt::format("{}", head.seconds);
    for (const auto& [name, value] : head.recipe) index_[std::string(setting_prefix) + name] = value;
    const std::string title = padded_text(fmt::format("{}{}", checkpoint_title, checkpoint_version), title_bytes);
    const std::string index = padded_text(recipe_text(index_), word_bytes);
    if (ranks_.is_root()) write(0, std::as_bytes(std::span(title))), write(end_, std::as_bytes(std::span(index)));
    const CheckpointEnd end{end_, sum_of_checksums(checksum_, ranks_)};
    if (ranks_.is_root()) file_.write_at(end_ + index.size(), std::as_bytes(std::span(&end, 1)));
    file_.commit();
  }

 private:
  void write(std::uint64_t offset, std::span<const std::byte> part) {
    checksum_ += placed_checksum(offset, part);
    file_.write_at(offset, part);
  }

  Communicator ranks_;
  SharedOutputFile file_;
  FileRecipe index_;
  std::uint64_t start_ = 0, end_ = title_bytes, checksum_ = 0;
};

std::string text_at(const InputFile& file, std::uint64_t offset, std::uint64_t bytes) {
  std::string text(bytes, '\0');
  file.read_at(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

/// Of this rank's share of the first `words`.
std::uint64_t checksum_of_share(const InputFile& file, std::uint64_t words, const Communicator& ranks) {
  constexpr std::uint64_t piece = 1 << 20;
  const std::uint64_t end = words * (ranks.rank() + 1) / ranks.size();
  std::uint64_t sum = 0;
  LargeVector<std::byte> bytes;
  for (std::uint64_t word = words * ranks.rank() / ranks.size(); word < end; word += piece) {
    bytes.resize(std::min(piece, end - word) * word_bytes);
    file.read_at(word * word_bytes, bytes);
    sum += placed_checksum(word * word_bytes, bytes);
  }
  return sum;
}

}  // namespace

std::filesystem::path checkpoint_path(const RunDirectory& run) { return kernel_folder(run) / "checkpoint.bin"; }

void write_checkpoint(const std::filesystem::path& path, const CheckpointHead& head, const Communicator& ranks,
                      const std::function<void(ArrayStore&)>& save) {
  CheckpointWriter writer(path, ranks);
  save(writer);
  writer.commit(head);
}

StoredCheckpoint::StoredCheckpoint(const std::filesystem::path& path, const Communicator& ranks) : path_(path) {
  CheckpointEnd end{};
  std::uint64_t length = 0, share = 0;
  Diagnostics faults;
  try {
    const InputFile& file = file_.emplace(path);
    if (file.size() < title_bytes + sizeof end) throw refusal("is cut short");
    const std::string title = text_at(file, 0, title_bytes), line = title.substr(0, title.find('\n'));
    if (!line.starts_with(checkpoint_title)) throw refusal("is damaged, or is not a checkpoint");
    if (const std::string version = line.substr(checkpoint_title.size()); version != checkpoint_version) {
      throw refusal(fmt::format("has format {}, and this program reads {}", in_quotes(version), checkpoint_version));
    }
    length = file.size() - sizeof end;
    file.read_at(length, std::as_writable_bytes(std::span(&end, 1)));
    if (length % word_bytes != 0 || end.index_start > length || length - end.index_start > longest_index) {
      throw refusal("is cut short or damaged");
    }
    share = checksum_of_share(file, length / word_bytes, ranks);
  } catch (const InputError& error) {
    faults.error(error);  // the other ranks may be waiting for this one's share
  }
  const bool has_fault = ranks.max(static_cast<double>(faults.errors().size())) > 0;
  const std::uint64_t checksum = sum_of_checksums(share, ranks);
  faults.throw_errors();
  if (has_fault) return;
  if (checksum != end.checksum) throw refusal("is cut short or damaged: it does not match its checksum");
  read_index(text_at(*file_, end.index_start, length - end.index_start));
}

InputError StoredCheckpoint::refusal(const std::string& fault) const {
  return {{path_.string()}, fault, "a checkpoint of this input; or remove it, to run from the start"};
}

void StoredCheckpoint::read_index(std::string_view text) {
  const auto number = [&](std::string_view word) {
    const std::optional<double> value = parse_number(word);
    if (!value || *value < 0 || *value > 1e18) throw refusal("has a damaged index");
    return *value;
  };
  FileRecipe index = parse_recipe(text);
  head_ = {number(index["time step"]), number(index["done"]), number(index["seconds"])};
  if (head_.time_step == 0) throw refusal("has a damaged index");
  for (const auto& [name, value] : index) {
    if (name.starts_with(setting_prefix)) head_.recipe[name.substr(setting_prefix.size())] = value;
    if (!name.starts_with(array_prefix)) continue;
    const std::size_t blank = value.find(' ');
    arrays_[name.substr(array_prefix.size())] = {static_cast<std::uint64_t>(number(value.substr(0, blank))),
                                                 static_cast<std::uint64_t>(number(value.substr(blank + 1)))};
  }
}

void StoredCheckpoint::select(const std::string& name, std::uint64_t bytes) {
  const auto found = arrays_.find(name);
  if (found == arrays_.end() || found->second.bytes != bytes) {
    throw refusal(fmt::format("does not fit this run: it has no {} bytes of \"{}\"", bytes, name));
  }
  start_ = found->second.start;
}

}  // namespace lehmann
