#include "fdtd/medium.hpp"

#include <algorithm>
#include <limits>

namespace lehmann::fdtd {
namespace {

Medium::Row row_of(const Material& material, double step_over_spacing) {
  Medium::Row row{};
  row[BUOYANCY] = step_over_spacing / material.density;
  row[BLEND] = 0.5;
  row[IS_LIVE] = 1;
  row[P_MODULUS] = step_over_spacing * material.modulus(material.p);
  row[P_DEFECT] = row[P_MODULUS] * material.p.tau;
  row[S_MODULUS] = step_over_spacing * material.modulus(material.s);
  row[S_COMPLIANCE] = row[S_MODULUS] > 0 ? 1 / row[S_MODULUS] : std::numeric_limits<double>::infinity();
  row[S_TAU] = material.s.tau;
  return row;
}

}  // namespace

Medium::Medium(const Model& model, double time_step, bool is_prepared)
    : model_(model), is_prepared_(is_prepared), layer_row_(static_cast<Label>(model.materials.size())) {
  for (const Material& material : model.materials) rows_.push_back(row_of(material, time_step / model.spacing));
  Row layer = rows_.front();
  layer[BLEND] = layer[P_DEFECT] = layer[S_TAU] = 0;
  rows_.push_back(layer);
  if (model.reflectors.values.empty()) return;
  for (Label label = 0; label < layer_row_; ++label) {
    Row reflector = rows_[label];
    reflector[IS_LIVE] = 0;
    rows_.push_back(reflector);
  }
}

void Medium::fill(int copy, const Box& box, std::span<Label> labels) const {
  const Volume<Label>& from = is_prepared_ && !model_.copies.empty() ? model_.copies[copy] : model_.labels;
  for (int i = box.first[0]; i < box.end[0]; ++i) {
    for (int j = box.first[1]; j < box.end[1]; ++j) {
      fill_line(from, i, j, box.first[2], labels.subspan(box.offset({i, j, box.first[2]}), box.size(2)));
    }
  }
}

void Medium::fill_line(const Volume<Label>& from, int i, int j, int first_k, std::span<Label> line) const {
  const Box given = is_prepared_ ? model_.interior() : model_.grid();
  const bool extends = !is_prepared_ || model_.boundary.extends_materials;
  const auto nearest = [&](int axis, int index) { return std::clamp(index, given.first[axis], given.end[axis] - 1); };
  const bool crosses = nearest(0, i) == i && nearest(1, j) == j;
  if (!crosses && !extends) {
    std::ranges::fill(line, layer_row_);
    return;
  }

  const Label* source = &from[{nearest(0, i), nearest(1, j), 0}];
  const int length = static_cast<int>(line.size());
  const int first = std::clamp(given.first[2] - first_k, 0, length),
            end = std::clamp(given.end[2] - first_k, 0, length);
  const bool extends_up = extends || model_.boundary.has_free_surface;
  std::fill(line.begin(), line.begin() + first, extends ? source[given.first[2]] : layer_row_);
  for (int n = first; n < end; ++n) line[n] = source[first_k + n];
  std::fill(line.begin() + end, line.end(), extends_up ? source[given.end[2] - 1] : layer_row_);

  if (!is_prepared_ || !crosses || model_.reflectors.values.empty()) return;
  const std::uint8_t* reflects = &model_.reflectors[{i, j, 0}];
  for (int n = first; n < end; ++n) line[n] += reflects[first_k + n] != 0 ? layer_row_ + 1 : 0;
}

Label Medium::common_row(const Volume<Label>& labels, const Box& part) const {
  // Among cells of one density, a lossless material 0 is the same as the layer's.
  const Label as_layer = rows_[0][P_DEFECT] == 0 && rows_[0][S_TAU] == 0 ? 0 : layer_row_;
  const auto plain = [as_layer, layer = layer_row_](Label label) { return label == layer ? as_layer : label; };
  const Label common = plain(labels[part.first]);
  const int length = part.size(2);
  for (int i = part.first[0]; i < part.end[0]; ++i) {
    for (int j = part.first[1]; j < part.end[1]; ++j) {
      const Label* line = &labels[{i, j, part.first[2]}];
      Label differences = 0;
#pragma omp simd reduction(| : differences)
      for (int n = 0; n < length; ++n) differences |= plain(line[n]) ^ common;
      if (differences != 0) return MIXED;
    }
  }
  return common;
}

}  // namespace lehmann::fdtd
