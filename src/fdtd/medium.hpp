/// A model as the kernels see it: one table, in which the absorbing layer and the reflectors have rows of their own.
#pragma once

#include <span>
#include <vector>

#include "fdtd/problem.hpp"
#include "fdtd/records.hpp"

namespace lehmann::fdtd {

class Medium {
 public:
  using Row = std::array<double, MATERIAL_COLUMNS>;

  /// It refers to the model. Unless `is_prepared` it shows the labels as they were given: without the layer, the
  /// reflectors or the copies.
  Medium(const Model& model, double time_step, bool is_prepared = true);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] int copies() const { return is_prepared_ ? model_.copy_count() : 1; }
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

  /// The rows of a box's cells. Beyond the grid they repeat its outermost ones.
  void fill(int copy, const Box& box, std::span<Label> labels) const;
  /// The one row that serves for all of `part`, or MIXED.
  [[nodiscard]] Label common_row(const Volume<Label>& labels, const Box& part) const;
  /// Whether `test(row)` holds for any cell of `part`.
  template <class Test>
  [[nodiscard]] bool any_row(const Volume<Label>& labels, const Box& part, Test test) const {
    for (int i = part.first[0]; i < part.end[0]; ++i) {
      for (int j = part.first[1]; j < part.end[1]; ++j) {
        const Label* line = &labels[{i, j, part.first[2]}];
        if (std::any_of(line, line + part.size(2), [&](Label label) { return test(rows_[label]); })) return true;
      }
    }
    return false;
  }

 private:
  void fill_line(const Volume<Label>& from, int i, int j, int first_k, std::span<Label> line) const;

  const Model& model_;
  bool is_prepared_;
  Label layer_row_;  ///< It follows the materials. After it they come again, as reflectors.
  std::vector<Row> rows_;
};

inline bool is_solid_row(const Medium::Row& row) { return row[S_MODULUS] > 0; }

}  // namespace lehmann::fdtd
