#include "formats/noise_field_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "formats/kernel_output.hpp"
#include "formats/noise_distribution.hpp"
#include "io/shared_file.hpp"

namespace lehmann {
namespace {

constexpr std::string_view generating_format = "Lehmann generating field, format 1";
constexpr std::size_t longest_noise_recipe = std::size_t{64} << 20;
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
  [[nodiscard]] std::size_t checksum_offset(std::size_t face) const {
    return sizeof *this + recipe_bytes + face * sizeof checksum;
  }
  [[nodiscard]] std::size_t frames_offset(std::size_t face) const {
    return checksum_offset(faces) + face * sampling.count * sizeof(FaceFrame);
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

GeneratingHeader read_generating_header(const RunDirectory& run) {
  if (!is_regular_file(generating_field_path(run))) throw generating_refusal(run, "does not exist");
  const InputFile file(generating_field_path(run));
  const auto damage = [&] {
    return generating_refusal(run, fmt::format("is cut short or damaged, or is not a \"{}\"", generating_format));
  };
  GeneratingHeader header{};
  if (file.size() < sizeof header) throw damage();
  file.read_at(0, std::as_writable_bytes(std::span(&header, 1)));
  if (!bytes_of(header.format).starts_with(std::string(generating_format) + '\0') ||
      header.recipe_bytes > std::min(longest_noise_recipe, file.size() - sizeof header)) {
    throw damage();
  }
  std::string recipe(header.recipe_bytes, '\0');
  file.read_at(sizeof header, std::as_writable_bytes(std::span(recipe)));
  if (header.checksum != header.checksum_with(recipe) || file.size() != header.frames_offset(header.faces))
    throw damage();
  const std::vector<std::string> changes = recipe_changes(parse_recipe(recipe), generating_recipe(run));
  if (!changes.empty()) throw generating_refusal(run, fmt::format("is stale: {}", fmt::join(changes, "; ")));
  return header;
}

}  // namespace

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
  recipe.erase(run.parameters.text("SOURCE_TIME_FUNCTION_FILE"));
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
  std::ranges::copy(generating_format, header.format.begin());
  header.checksum = header.checksum_with(recipe);
  SharedOutputFile file(generating_field_path(run), ranks);
  if (ranks.is_root()) {
    file.write_at(0, std::as_bytes(std::span(&header, 1)));
    file.write_at(sizeof header, std::as_bytes(std::span(recipe)));
  }
  const std::size_t frames = field.sampling.count;
  const auto frames_of = [&](std::size_t face) { return std::span(field.frames).subspan(face * frames, frames); };
  std::vector<std::int64_t> checksums(share.count);
  parallel_for(share.count, [&](std::size_t f) { checksums[f] = header.face_checksum(share.first + f, frames_of(f)); });
  file.write_at(header.checksum_offset(share.first), std::as_bytes(std::span(checksums)));
  file.write_at(header.frames_offset(share.first), std::as_bytes(std::span(field.frames)));
  file.commit();
}

void check_generating_field(const RunDirectory& run) { read_generating_header(run); }

GeneratingField read_generating_field(const RunDirectory& run, const SurfaceShare& share) {
  const GeneratingHeader header = read_generating_header(run);
  const std::size_t frames = header.sampling.count;
  GeneratingField field{header.sampling, LargeVector<FaceFrame>(share.count * frames)};
  std::vector<std::int64_t> checksums(share.count);
  const InputFile file(generating_field_path(run));
  file.read_at(header.checksum_offset(share.first), std::as_writable_bytes(std::span(checksums)));
  file.read_at(header.frames_offset(share.first), std::as_writable_bytes(std::span(field.frames)));
  parallel_for(share.count, [&](std::size_t face) {
    const std::span own = std::span(field.frames).subspan(face * frames, frames);
    if (checksums[face] == header.face_checksum(share.first + face, own)) return;
    throw generating_refusal(run, "is damaged: its values do not match their checksums");
  });
  return field;
}

}  // namespace lehmann
