/// A wavefield's state in an archive.
///
/// Which points are on the rim depends on the ranks. A point there carries its last step's change d, and any other its
/// momentum p. With T = turn z_hat x  and the displacement u after the step, physics/field_kernels.h makes
///
///     dt² p / m = (1 - T) d + 2 T u
///
/// A point is saved as it is, so that the same ranks get the same bits, and is converted only if it changes sides.
#include "wave/state_archive.hpp"
#include "wave/wavefield.hpp"

namespace lehmann {
namespace {

/// A saved rate has this in w if it is a change, and 0 if it is a momentum.
constexpr float marks_change = 1;

Float4 converted_rate(Float4 rate, Float4 displacement, double time_step, double turn) {
  const Vec3 given{rate.x, rate.y, rate.z}, u{displacement.x, displacement.y, displacement.z};
  const auto turned = [turn](Vec3 a) { return Vec3{-turn * a.y, turn * a.x, 0}; };
  const double mobility = time_step * time_step * displacement.w;
  Vec3 result;
  if (rate.w == marks_change) {
    result = (given - turned(given) + 2 * turned(u)) / mobility;
  } else {
    const Vec3 right = mobility * given - 2 * turned(u), solved = (right + turned(right)) / (1 + turn * turn);
    result = {solved.x, solved.y, right.z};
  }
  return {static_cast<float>(result.x), static_cast<float>(result.y), static_cast<float>(result.z), 0};
}

}  // namespace

void Wavefield::archive(StateArchive& archive) {
  archive.points("displacement", displacement_, 3 * sizeof(float));
  archive.is_loading() ? load_rates(archive) : save_rates(archive);
  std::vector<ElementRows> groups;
  groups.reserve(memory_sets_.size());
  for (const MemorySet& memory : memory_sets_) {
    groups.push_back(
        {memory.elements, memory.width,
         [&](std::size_t first, std::span<float> to) { memory.forces->read_memory(memory.set, first, to); },
         [&](std::size_t first, std::span<const float> from) {
           memory.forces->write_memory(memory.set, first, from);
         }});
  }
  archive.elements("memory variables", groups);
}

void Wavefield::save_rates(StateArchive& archive) const {
  LargeVector<Float4> rates = momentum_.downloaded();
  increment_.download(std::span(rates).first(runs_.rim_end));
  for (int p = 0; p < runs_.end; ++p) {
    if (p >= runs_.solid_rim_end && p < runs_.rim_end) rates[p].y = 0;  // a pressure, which each step finds anew
    rates[p].w = p < runs_.rim_end ? marks_change : 0;
  }
  archive.points("rate", std::as_writable_bytes(std::span(rates)), sizeof(Float4));
}

void Wavefield::load_rates(StateArchive& archive) {
  LargeVector<Float4> rates(runs_.end);
  archive.points("rate", std::as_writable_bytes(std::span(rates)), sizeof(Float4));
  const LargeVector<Float4> displacement = displacement_.downloaded();
  for (const bool fluid : {false, true}) {
    for (const auto [first, count] : runs_.of_medium(fluid)) {
      for (int p = first; p < first + count; ++p) {
        if ((rates[p].w == marks_change) != (p < runs_.rim_end)) {
          rates[p] = converted_rate(rates[p], displacement[p], time_step_, fluid ? 0 : rotation_rate() * time_step_);
        }
        rates[p].w = 0;
      }
    }
  }
  increment_.upload(std::span(rates).first(runs_.rim_end));
  momentum_.zero();
  momentum_.upload(std::span(rates).subspan(runs_.rim_end), runs_.rim_end);
}

}  // namespace lehmann
