/// The forces of one pack of elements. A source file defines LANES and ADD_FORCES and includes this once.
#pragma once

#include "cpu/packed_elements.hpp"

namespace lehmann {
namespace {

using Scalar = float;
using Real = float __attribute__((vector_size(4 * LANES), may_alias));
using Quad = float __attribute__((vector_size(16), may_alias));
#define POINTWISE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 32")
POINTWISE Real reciprocal(Real x) { return 1 / x; }
#include "physics/tensors.h"
// The physics uses the tensors.
#include "physics/element_point.h"
// This uses only Real.
#include "cpu/line_derivative.hpp"

// A point's record is four floats. Four vectors of records, transposed within each group of four lanes, are the
// vectors of x, y, z and w, and the other way round.
#if LANES == 4
#define EACH_GROUP(pattern) pattern(0)
POINTWISE Real join(const Quad* records, const int* at) { return records[at[0]]; }
#elif LANES == 8
#define EACH_GROUP(pattern) pattern(0), pattern(4)
POINTWISE Real join(const Quad* records, const int* at) {
  return __builtin_shufflevector(records[at[0]], records[at[4]], 0, 1, 2, 3, 4, 5, 6, 7);
}
#else
#define EACH_GROUP(pattern) pattern(0), pattern(4), pattern(8), pattern(12)
POINTWISE Real join(const Quad* records, const int* at) {
  const Real low = _mm512_insertf32x4(_mm512_castps128_ps512(records[at[0]]), records[at[4]], 1);
  return _mm512_insertf32x4(_mm512_insertf32x4(low, records[at[8]], 2), records[at[12]], 3);
}
#endif
#define LOW_SINGLES(g) g, (g) + LANES, (g) + 1, (g) + LANES + 1
#define HIGH_SINGLES(g) (g) + 2, (g) + LANES + 2, (g) + 3, (g) + LANES + 3
#define LOW_PAIRS(g) g, (g) + 1, (g) + LANES, (g) + LANES + 1
#define HIGH_PAIRS(g) (g) + 2, (g) + 3, (g) + LANES + 2, (g) + LANES + 3
#define SHUFFLE(a, b, pattern) __builtin_shufflevector(a, b, EACH_GROUP(pattern))

POINTWISE void transpose(Real (&v)[4]) {
  const Real a = SHUFFLE(v[0], v[1], LOW_SINGLES), b = SHUFFLE(v[0], v[1], HIGH_SINGLES);
  const Real c = SHUFFLE(v[2], v[3], LOW_SINGLES), d = SHUFFLE(v[2], v[3], HIGH_SINGLES);
  v[0] = SHUFFLE(a, c, LOW_PAIRS), v[1] = SHUFFLE(a, c, HIGH_PAIRS);
  v[2] = SHUFFLE(b, d, LOW_PAIRS), v[3] = SHUFFLE(b, d, HIGH_PAIRS);
}

template <int Components>
POINTWISE Vector load_vector(const Real* values) {
  return Components == 3 ? Vector{values[0], values[1], values[2]} : Vector{values[0], Real{}, Real{}};
}

template <int Components>
POINTWISE void store_vector(Vector vector, Real* values) {
  values[0] = vector.x;
  if constexpr (Components == 3) values[1] = vector.y, values[2] = vector.z;
}

/// The arrays of one pack. Each level's field gives way to its force, and its derivatives to its
/// fluxes, so that all of it stays in the first-level cache.
template <Medium medium>
class PackWork {
 public:
  PackWork(const Pack& pack, const StepConstants& step, const Float4* displacement, Float4* momentum)
      : pack_(pack), tables_(*pack.tables), step_(step), displacement_(displacement), momentum_(momentum) {}

  void add_forces() {
    const int levels = tables_.levels;
    levels == 5 ? gather<5>() : levels == 4 ? gather<4>() : gather<3>();
    trace_lines();
    const auto gradient = gradient_along<5>(tables_.across_derivative);
    const auto divergence = divergence_along<5>(tables_.across_derivative, tables_.across_weights);
    for (int k = 0; k < levels; ++k) {
      differentiate_across(gradient, field_[k]);
      respond_on_level(k);
      diverge_across(divergence, field_[k]);
    }
    levels == 5 ? scatter<5>() : levels == 4 ? scatter<4>() : scatter<3>();
  }

 private:
  static constexpr int components = COMPONENTS(medium);
  using Level = Real[25][components];

  /// The field, and its vertical derivative.
  template <int levels>
  void gather() {
    const auto* displacement = reinterpret_cast<const Quad*>(displacement_);
    const auto gradient = gradient_along<levels>(tables_.upward_derivative);
    const int* points = pack_.points;
    for (int line = 0; line < 25; ++line) {
      UNROLL for (int k = 0; k < levels; ++k) {
        Real parts[4];
        UNROLL for (int q = 0; q < 4; ++q) parts[q] = join(displacement, &points[(25 * k + line) * LANES + q]);
        transpose(parts);
        UNROLL for (int c = 0; c < components; ++c) field_[k][line][c] = parts[c];
      }
      UNROLL for (int c = 0; c < components; ++c) {
        gradient([&](int k) { return field_[k][line][c]; }, [&](int k, Real slope) { upward_[k][line][c] = slope; });
      }
    }
  }

  /// Called for each point in turn, so that the requests hide behind the arithmetic. The last four points of a row
  /// mostly lie together, in one or two cache lines.
  __attribute__((always_inline)) void prefetch(int i, int row) const {
    if (i == 2) return;
    const Float4* field = i < 2 ? momentum_ : displacement_;
    const int* points = (i < 2 ? pack_.points : pack_.next_points) + (5 * row + (i % 3 == 0 ? 1 : 4)) * LANES;
    UNROLL for (int lane = 0; lane < LANES; ++lane) __builtin_prefetch(&field[points[lane]], 0, 2);
  }

  void trace_lines() {
    const auto* values = reinterpret_cast<const Real*>(pack_.shape);
    ElementShape shape;
    for (Vector& coefficient : shape.coefficient) coefficient = load_vector<3>(values), values += 3;
    relaxation_ = relaxation_of(step_, load_vector<3>(values));
    for (int line = 0; line < 25; ++line) {
      lines_[line] = line_through(shape, Real{} + tables_.across[line % 5], Real{} + tables_.across[line / 5]);
    }
  }

  void differentiate_across(const LineDerivative<5>& gradient, const Level& field) {
    for (int m = 0; m < 5; ++m) {
      UNROLL for (int c = 0; c < components; ++c) {
        gradient([&](int i) { return field[5 * m + i][c]; }, [&](int i, Real slope) { by_xi_[5 * m + i][c] = slope; });
        gradient([&](int j) { return field[5 * j + m][c]; }, [&](int j, Real slope) { by_eta_[5 * j + m][c] = slope; });
      }
    }
  }

  void respond_on_level(int k) {
    for (int j = 0; j < 5; ++j) {
      for (int i = 0; i < 5; ++i) {
        const int slot = tables_.memory_slot[25 * k + 5 * j + i];
        prefetch(i, 5 * k + j);
        slot < 0 ? respond_at<false>(i, j, k, 0) : respond_at<true>(i, j, k, slot);
      }
    }
  }

  template <bool remembers>
  __attribute__((always_inline)) void respond_at(int i, int j, int k, std::ptrdiff_t slot) {
    constexpr std::ptrdiff_t material_values = 4L * MATERIAL_ROWS(medium), memory_values = MEMORY_VALUES(medium);
    const int line = 5 * j + i;
    const Deformation at =
        deformation_at(lines_[line], Real{} + tables_.upward[k],
                       {load_vector<components>(by_xi_[line]), load_vector<components>(by_eta_[line]),
                        load_vector<components>(upward_[k][line])});
    SymTensor added{};
    if constexpr (remembers) {
      Real* stored = reinterpret_cast<Real*>(pack_.memory) + slot * memory_values;
      PointMemory memory{};
      UNROLL for (int m = 0; m < memory_values; ++m) memory.value[m] = stored[m];
      const Real defect = medium == FLUID ? Real{} : reinterpret_cast<const Real*>(pack_.defects)[slot];
      const Recollection recollection = recollect(medium, at, memory, defect, relaxation_, step_);
      UNROLL for (int m = 0; m < memory_values; ++m) stored[m] = recollection.memory.value[m];
      added = recollection.added;
    }
    const Real* values = reinterpret_cast<const Real*>(pack_.material) + (25 * k + line) * material_values;
    PointMaterial material{};
    UNROLL for (int m = 0; m < material_values; ++m) material.value[m] = values[m];
    const PointResponse response = respond(medium, at, load_vector<components>(field_[k][line]), material, added);
    store_vector<components>(response.flux.xi, by_xi_[line]);
    store_vector<components>(response.flux.eta, by_eta_[line]);
    store_vector<components>(response.flux.zeta, upward_[k][line]);
    store_vector<components>(response.body, field_[k][line]);
  }

  /// Leaves the level's force, but for its sign, its weights and the vertical flux.
  void diverge_across(const LineDerivative<5>& divergence, Level& force) {
    for (int m = 0; m < 5; ++m) {
      UNROLL for (int c = 0; c < components; ++c) {
        divergence([&](int i) { return by_xi_[5 * m + i][c]; }, [&](int i, Real term) { force[5 * m + i][c] += term; });
        divergence([&](int j) { return by_eta_[5 * j + m][c]; },
                   [&](int j, Real term) { force[5 * j + m][c] += term; });
      }
    }
  }

  template <int levels>
  void scatter() {
    auto* momentum = reinterpret_cast<Quad*>(momentum_);
    const auto divergence = divergence_along<levels>(tables_.upward_derivative, tables_.upward_weights);
    Real records[25 * levels][4];
    for (int line = 0; line < 25; ++line) {
      UNROLL for (int c = 0; c < components; ++c) {
        divergence([&](int k) { return upward_[k][line][c]; }, [&](int k, Real term) { field_[k][line][c] += term; });
      }
      const float area = tables_.across_weights[line % 5] * tables_.across_weights[line / 5];
      UNROLL for (int k = 0; k < levels; ++k) {
        const float weight = area * tables_.upward_weights[k];
        Real parts[4] = {};
        UNROLL for (int c = 0; c < components; ++c) parts[c] = weight * field_[k][line][c];
        transpose(parts);
        UNROLL for (int q = 0; q < 4; ++q) records[25 * k + line][q] = parts[q];
      }
    }
    // Element by element: the lanes' points lie a power of two apart, and would contend for the same cache sets.
    for (int lane = 0, filled = pack_.filled; lane < filled; ++lane) {
      const Quad* forces = reinterpret_cast<const Quad*>(records) + lane % 4 * (LANES / 4) + lane / 4;
      const int* points = pack_.points + lane;
      for (std::ptrdiff_t p = 0; p < 25L * levels; ++p) momentum[points[p * LANES]] -= forces[p * LANES];
    }
  }

  const Pack& pack_;
  const PackTables& tables_;
  const StepConstants step_;
  const Float4* displacement_;
  Float4* momentum_;
  Relaxation relaxation_;
  Line lines_[25];
  Level field_[5], upward_[5], by_xi_, by_eta_;
};

}  // namespace

void ADD_FORCES(const Pack& pack, const StepConstants& step, const Float4* displacement, Float4* momentum) {
  switch (pack.tables->medium) {
    case FLUID:
      return PackWork<FLUID>(pack, step, displacement, momentum).add_forces();
    case ISOTROPIC:
      return PackWork<ISOTROPIC>(pack, step, displacement, momentum).add_forces();
    case RADIAL:
      return PackWork<RADIAL>(pack, step, displacement, momentum).add_forces();
    case GENERAL:
      return PackWork<GENERAL>(pack, step, displacement, momentum).add_forces();
  }
}

}  // namespace lehmann
