#include "formats/noise_field_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <optional>

#include "base/parallel.hpp"
#include "formats/kernel_output.hpp"
#include "formats/noise_distribution.hpp"
#include "io/output_file.hpp"

namespace lehmann {
namespace {

constexpr std::string_view generating_format = "Lehmann generating field, format 1";
constexpr std::size_t longest_noise_recipe = std::size_t{64} << 20, noise_message_bytes = std::size_t{64} << 20;
// The entries of a recipe in which the generating field and the ensemble forward field differ.
constexpr const char *noise_field_entry = "the noise's field", *noise_distribution_entry = "the noise's distribution";

struct GeneratingHeader {
  std::array<char, 40> format;
  std::uint64_t faces, recipe_bytes;
  FrameSampling sampling;
  std::int64_t checksum;  ///< Of the other members and the recipe.

  [[nodiscard]] std::int64_t checksum_with(std::string_view recipe) const {
    return Checksum().add(bytes_of(std::span(this, 1)).substr(0, sizeof *this - sizeof checksum)).add(recipe).value();
  }
  /// It also vouches for the face's place, and for the file that it is in.
  [[nodiscard]] std::int64_t face_checksum(std::size_t face, std::span<const FaceFrame> frames) const {
    return Checksum()
        .add(bytes_of(std::array{checksum, static_cast<std::int64_t>(face)}))
        .add(bytes_of(frames))
        .value();
  }
  [[nodiscard]] std::size_t face_bytes() const { return sampling.count * sizeof(FaceFrame) + sizeof checksum; }
  [[nodiscard]] std::size_t offset_of(std::size_t face) const {
    return sizeof *this + recipe_bytes + face * face_bytes();
  }
};
static_assert(sizeof(GeneratingHeader) == 112 && sizeof(FaceFrame) == 156);

/// Scripts move and delete it by SPECFEM3D_GLOBE's name.
std::filesystem::path generating_field_path(const RunDirectory& run) {
  return kernel_folder(run) / "proc000000_noise_surface_movie.bin";
}

FileRecipe generating_recipe(const RunDirectory& run) {
  FileRecipe recipe = forward_recipe(run);
  recipe.erase(noise_field_entry);
  recipe.erase(noise_distribution_entry);
  return recipe;
}

InputError generating_refusal(const RunDirectory& run, const std::string& fault) {
  return {{generating_field_path(run).string()},
          fault,
          "the file that a run of this input leaves with NOISE_TOMOGRAPHY = 1"};
}

template <class Range>
bool read_into(std::ifstream& file, Range&& values) {
  const auto bytes = std::as_writable_bytes(std::span(values));
  return static_cast<bool>(
      file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(bytes.size())));
}

GeneratingHeader read_generating_header(const RunDirectory& run, std::ifstream& file) {
  const std::filesystem::path path = generating_field_path(run);
  if (!is_regular_file(path)) throw generating_refusal(run, "does not exist");
  file.open(path, std::ios::binary);
  if (!file) throw generating_refusal(run, "cannot be read");
  GeneratingHeader header{};
  bool is_whole = read_into(file, std::span(&header, 1)) && header.recipe_bytes <= longest_noise_recipe &&
                  bytes_of(header.format).starts_with(std::string(generating_format) + '\0');
  std::string recipe(is_whole ? header.recipe_bytes : 0, '\0');
  is_whole = is_whole && read_into(file, recipe) && header.checksum == header.checksum_with(recipe);
  if (!is_whole || file_size(path) != header.offset_of(header.faces)) {
    throw generating_refusal(run, fmt::format("is cut short or damaged, or is not a \"{}\"", generating_format));
  }
  const std::vector<std::string> changes = recipe_changes(parse_recipe(recipe), generating_recipe(run));
  if (!changes.empty()) throw generating_refusal(run, fmt::format("is stale: {}", fmt::join(changes, "; ")));
  return header;
}

}  // namespace

SurfaceShare::SurfaceShare(const Mesh& mesh, const Communicator& ranks) : count(mesh.surface.size()) {
  std::vector<double> counts(ranks.size());
  counts[ranks.rank()] = static_cast<double>(count);
  ranks.sum(counts);
  first = static_cast<std::size_t>(std::accumulate(counts.begin(), counts.begin() + ranks.rank(), 0.0));
  total = static_cast<std::size_t>(std::accumulate(counts.begin(), counts.end(), 0.0));
}

std::size_t surface_faces(const RunDirectory& run) {
  const Lattice lattice(run.mesh, design_layering(run.mesh, run.model.earth));
  std::size_t faces = 0;
  for (int chunk = 0; chunk < run.mesh.chunks; ++chunk) {
    faces += static_cast<std::size_t>(lattice.chunk_width(chunk)[0]) * lattice.chunk_width(chunk)[1];
  }
  return faces;
}

double generating_field_bytes(const RunDirectory& run) {
  if (!run.noise) return 0;
  const double frames = run.noise->duration / noise_frame_interval(run.noise->bandwidth, run.physics.shortest_period);
  return static_cast<double>(surface_faces(run)) * frames * sizeof(FaceFrame);
}

void adapt_recipe_to_noise(const RunDirectory& run, FileRecipe& recipe) {
  for (const KeyGroup& group : key_groups()) {
    if (group.title != "Source") continue;
    for (const Key& key : group.keys) recipe.erase(std::string(key.name));
  }
  recipe.erase("HDUR_MOVIE");
  recipe.erase(source_file("", run.parameters));

  const NoiseInput& noise = run.noise.value();
  const auto [latitude, longitude, depth] = run.event.sources.front().location;
  const auto [north, east, up] = noise.main_direction;
  recipe["the main station"] = fmt::format("at {} {} and {} km deep", latitude, longitude, depth);
  recipe["NOISE_TOMOGRAPHY/nu_main"] = fmt::format("{} {} {}", north, east, up);
  recipe["NOISE_TOMOGRAPHY/S_squared"] = noise.spectrum_checksum;
  recipe[noise_field_entry] = noise.is_generating ? "that of step 1" : "that of step 2";
  if (noise.has_distribution) recipe[noise_distribution_entry] = noise_distribution_checksum(run).text();
}

void write_generating_field(const RunDirectory& run, const GeneratingField& field, const SurfaceShare& share,
                            const Communicator& ranks) {
  const std::string recipe = recipe_text(generating_recipe(run));
  GeneratingHeader header{{}, share.total, recipe.size(), field.sampling, 0};
  std::copy(generating_format.begin(), generating_format.end(), header.format.begin());
  header.checksum = header.checksum_with(recipe);
  std::optional<OutputFile> file;
  if (ranks.is_root()) {
    create_directories(kernel_folder(run));
    file.emplace(generating_field_path(run));
    file->append(bytes_of(std::span(&header, 1)));
    file->append(recipe);
  }

  const std::size_t frames = field.sampling.count;
  std::vector<std::int64_t> checksums(share.count);
  const auto frames_of = [&](std::size_t face) { return std::span(field.frames).subspan(face * frames, frames); };
  parallel_for(share.count, [&](std::size_t f) { checksums[f] = header.face_checksum(share.first + f, frames_of(f)); });
  std::string piece;
  for (std::size_t face = 0; face < share.count; ++face) {
    piece.append(bytes_of(frames_of(face))).append(bytes_of(std::array{checksums[face]}));
    if (piece.size() < noise_message_bytes && face + 1 < share.count) continue;
    file ? file->append(piece) : ranks.send(0, std::as_bytes(std::span(piece)));
    piece.clear();
  }
  if (!file) return ranks.send(0, {});  // which ends its pieces
  for (int rank = 1; rank < ranks.size(); ++rank) {
    for (std::vector<std::byte> message; !(message = ranks.receive(rank)).empty();) file->append(bytes_of(message));
  }
  file->commit();
}

void check_generating_field(const RunDirectory& run) {
  std::ifstream file;
  read_generating_header(run, file);
}

GeneratingField read_generating_field(const RunDirectory& run, const SurfaceShare& share) {
  std::ifstream file;
  const GeneratingHeader header = read_generating_header(run, file);
  const std::size_t frames = header.sampling.count;
  GeneratingField field{header.sampling, LargeVector<FaceFrame>(share.count * frames)};
  const auto frames_of = [&](std::size_t face) { return std::span(field.frames).subspan(face * frames, frames); };
  std::vector<std::int64_t> checksums(share.count);
  file.seekg(static_cast<std::streamoff>(header.offset_of(share.first)));
  for (std::size_t face = 0; face < share.count; ++face) {
    if (!read_into(file, frames_of(face)) || !read_into(file, std::span(&checksums[face], 1))) {
      throw generating_refusal(run, "is cut short");
    }
  }
  parallel_for(share.count, [&](std::size_t face) {
    if (checksums[face] == header.face_checksum(share.first + face, frames_of(face))) return;
    throw generating_refusal(run, "is damaged: its values do not match their checksums");
  });
  return field;
}

}  // namespace lehmann
