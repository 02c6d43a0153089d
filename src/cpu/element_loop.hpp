/// The forces of one pack of elements. A source file defines LANES and ADD_FORCES and includes this once.
#pragma once

#include <cstdint>

#include "cpu/packed_elements.hpp"

namespace lehmann {
namespace {

using Scalar = float;
using Real = float __attribute__((vector_size(4 * LANES), may_alias));
#define POINTWISE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 32")
#define ROLLED _Pragma("GCC unroll 1")
#define STAGE __attribute__((noinline))  // apart, each has all the registers
POINTWISE Real reciprocal(Real x) { return 1 / x; }
#include "physics/tensors.h"
// The physics uses the tensors.
#include "physics/element_point.h"
// These use only Real.
#include "cpu/lane_records.hpp"
#include "cpu/line_derivative.hpp"

template <int Components>
POINTWISE Vector load_vector(const Real* values) {
  return Components == 3 ? Vector{values[0], values[1], values[2]} : Vector{values[0], Real{}, Real{}};
}

template <int Components>
POINTWISE void store_vector(Vector vector, Real* values) {
  values[0] = vector.x;
  if constexpr (Components == 3) values[1] = vector.y, values[2] = vector.z;
}

/// The arrays of one pack, which is worked through in slabs of constant eta. The field gives way to its force, and its
/// derivatives to its fluxes, so that little leaves the first-level cache.
template <Medium medium>
class PackWork {
 public:
  PackWork(const Pack& pack, const Pack& next, const StepConstants& step, const Float4* displacement, Float4* momentum)
      : pack_(pack),
        next_(next),
        tables_(*pack.tables),
        levels_(tables_.levels),
        step_(step),
        displacement_(displacement),
        momentum_(momentum),
        gradient_(tables_.across.gradient),
        divergence_(tables_.across.divergence) {}

  void add_forces() {
    const ElementShape& shape = *reinterpret_cast<const ElementShape*>(pack_.shape);
    relaxation_ = relaxation_of(step_, load_vector<3>(reinterpret_cast<const Real*>(&shape + 1)));
    prefetch<5 * rows_ahead>(next_.points, 0);
    gather();
    for (int j = 0; j < 5; ++j) {
      trace(shape, j);
      levels_ == 5 ? work_on_slab<5>(j) : levels_ == 4 ? work_on_slab<4>(j) : work_on_slab<3>(j);
    }
    scatter();
  }

 private:
  static constexpr int components = COMPONENTS(medium), material_values = 4 * MATERIAL_ROWS(medium),
                       memory_values = MEMORY_VALUES(medium);
  static constexpr int rows_ahead = 2, memories_ahead = 8;  ///< How far the requests for data lead the work.
  using SlabValues = Real[5][5][components];                ///< [k][i]

  /// The field, and its derivative by eta.
  STAGE void gather() {
    const unsigned* points = pack_.points;
    const Float4* const displacement = displacement_;
    for (int k = 0; k < levels_; ++k) {
      for (int i = 0; i < 5; ++i) {
        UNROLL for (int j = 0; j < 5; ++j) {
          Real parts[4];
          UNROLL for (int q = 0; q < 4; ++q) parts[q] =
              join(displacement, &points[(5 * (levels_ * j + k) + i) * LANES + q]);
          transpose(parts);
          UNROLL for (int c = 0; c < components; ++c) field_[j][k][i][c] = parts[c];
        }
        UNROLL for (int c = 0; c < components; ++c) {
          gradient_([&](int j) { return field_[j][k][i][c]; }, [&](int j, Real slope) { by_eta_[j][k][i][c] = slope; });
        }
      }
    }
  }

  STAGE void trace(const ElementShape& shape, int j) {
    const Slab slab = slab_at(shape, Real{} + tables_.across.points[j]);
    for (int i = 0; i < 5; ++i) lines_[i] = line_in(slab, Real{} + tables_.across.points[i]);
  }

  template <int levels>
  void work_on_slab(int j) {
    differentiate<levels>(j);
    for (int k = 0; k < levels; ++k) respond_in_row(j, k);
    diverge<levels>(j);
  }

  template <int levels>
  STAGE void differentiate(int j) {
    const LineDerivative<levels> upward(tables_.upward.gradient);
    const SlabValues& field = field_[j];
    for (int k = 0; k < levels; ++k) {
      UNROLL for (int c = 0; c < components; ++c) {
        gradient_([&](int i) { return field[k][i][c]; }, [&](int i, Real slope) { by_xi_[k][i][c] = slope; });
      }
    }
    for (int i = 0; i < 5; ++i) {
      UNROLL for (int c = 0; c < components; ++c) {
        upward([&](int k) { return field[k][i][c]; }, [&](int k, Real slope) { by_zeta_[k][i][c] = slope; });
      }
    }
  }

  /// A point's arithmetic is a chain too long for the processor to overlap with the next, so a row takes it in parts.
  /// The requests for data stand between them, to hide behind it.
  STAGE void respond_in_row(int j, int k) {
    const std::ptrdiff_t row = levels_ * j + k;
    const Real zeta = Real{} + tables_.upward.points[k];
    Geometry geometry[5];
    ROLLED for (int i = 0; i < 5; ++i) {
      geometry[i] = geometry_at(lines_[i], zeta);
      prefetch<material_values>(pack_.material, (5 * (row + rows_ahead) + i) * material_values);
    }
    prefetch_row(momentum_, pack_.points + 5 * row * LANES);

    Deformation deformation[5];  // of which a medium sets and reads one member
    ROLLED for (int i = 0; i < 5; ++i) {
      const Deformation found =
          deformation_at(geometry[i], {load_vector<components>(by_xi_[k][i]), load_vector<components>(by_eta_[j][k][i]),
                                       load_vector<components>(by_zeta_[k][i])});
      if (medium == FLUID) deformation[i].gradient = found.gradient;
      if (medium != FLUID) deformation[i].strain = found.strain;
    }
    prefetch_next_pack(row);

    SymTensor stress[5];
    ROLLED for (int i = 0; i < 5; ++i) {
      const std::ptrdiff_t point = 5 * row + i;
      stress[i] = tables_.remembers[point] ? stress_at<true>(point, geometry[i], deformation[i], field_[j][k][i])
                                           : stress_at<false>(point, geometry[i], deformation[i], field_[j][k][i]);
    }
    if (row < 5L * next_.tables->levels) prefetch_row(displacement_, next_.points + 5 * row * LANES);

    ROLLED for (int i = 0; i < 5; ++i) {
      const Triad flux = flux_of(geometry[i], stress[i]);
      store_vector<components>(flux.xi, by_xi_[k][i]);
      store_vector<components>(flux.eta, by_eta_[j][k][i]);
      store_vector<components>(flux.zeta, by_zeta_[k][i]);
    }
  }

  /// Leaves the body force in place of the `field`.
  template <bool remembers>
  __attribute__((always_inline)) SymTensor stress_at(std::ptrdiff_t point, const Geometry& geometry,
                                                     const Deformation& deformation, Real* field) {
    const SymTensor added = remembers ? recollect_next(deformation) : SymTensor{};
    const Real* values = reinterpret_cast<const Real*>(pack_.material) + point * material_values;
    PointMaterial material{};
    UNROLL for (int m = 0; m < material_values; ++m) material.value[m] = values[m];
    const PointResponse response =
        respond(medium, geometry, load_vector<components>(field), deformation, material, added);
    store_vector<components>(response.body, field);
    return response.stress;
  }

  /// Over all rows, that is its numbers and its shape, and the beginnings of its other arrays.
  __attribute__((always_inline)) void prefetch_next_pack(std::ptrdiff_t row) const {
    prefetch<5>(next_.points, 5 * (row + rows_ahead));
    prefetch<3>(next_.shape, 3 * row);
    prefetch<2>(next_.material, 2 * row);
    prefetch<4>(next_.memory, 4 * row);
    prefetch<1>(next_.defects, row);
  }

  /// For the next of the points that have memory.
  __attribute__((always_inline)) SymTensor recollect_next(const Deformation& deformation) {
    const std::ptrdiff_t slot = slot_++;
    prefetch<memory_values>(pack_.memory, (slot + memories_ahead) * memory_values);
    Real* stored = reinterpret_cast<Real*>(pack_.memory) + slot * memory_values;
    PointMemory memory{};
    UNROLL for (int m = 0; m < memory_values; ++m) memory.value[m] = stored[m];
    const Real defect = medium == FLUID ? Real{} : reinterpret_cast<const Real*>(pack_.defects)[slot];
    const Recollection recollection = recollect(medium, deformation, memory, defect, relaxation_, step_);
    UNROLL for (int m = 0; m < memory_values; ++m) stored[m] = recollection.memory.value[m];
    return recollection.added;
  }

  /// Leaves the slab's force, but for its sign, its weights and the flux along eta.
  template <int levels>
  STAGE void diverge(int j) {
    const LineDerivative<levels> upward(tables_.upward.divergence);
    SlabValues& force = field_[j];
    for (int k = 0; k < levels; ++k) {
      UNROLL for (int c = 0; c < components; ++c) {
        divergence_([&](int i) { return by_xi_[k][i][c]; }, [&](int i, Real term) { force[k][i][c] += term; });
      }
    }
    for (int i = 0; i < 5; ++i) {
      UNROLL for (int c = 0; c < components; ++c) {
        upward([&](int k) { return by_zeta_[k][i][c]; }, [&](int k, Real term) { force[k][i][c] += term; });
      }
    }
  }

  STAGE void scatter() {
    const std::ptrdiff_t levels = levels_;
    Float4* const momentum = momentum_;
    for (int k = 0; k < levels; ++k) {
      Real records[25][4];
      for (int i = 0; i < 5; ++i) {
        Real force[5][components];
        UNROLL for (int c = 0; c < components; ++c) {
          divergence_([&](int j) { return by_eta_[j][k][i][c]; },
                      [&](int j, Real term) { force[j][c] = field_[j][k][i][c] + term; });
        }
        const float area = -tables_.across.weights[i] * tables_.upward.weights[k];
        UNROLL for (int j = 0; j < 5; ++j) {
          const float weight = area * tables_.across.weights[j];
          Real parts[4] = {};
          UNROLL for (int c = 0; c < components; ++c) parts[c] = weight * force[j][c];
          transpose(parts);
          UNROLL for (int q = 0; q < 4; ++q) records[5 * j + i][q] = parts[q];
        }
      }
      // Element by element: the lanes' points lie a power of two apart, and would contend for the same cache sets.
      for (int lane = 0, filled = pack_.filled; lane < filled; ++lane) {
        const Quad* forces = reinterpret_cast<const Quad*>(records) + lane % 4 * (LANES / 4) + lane / 4;
        const unsigned* points = pack_.points + 5L * k * LANES + lane;
        UNROLL for (std::ptrdiff_t p = 0; p < 25; ++p) {
          record(momentum, points[(p / 5 * 5 * levels + p % 5) * LANES]) += forces[p * LANES];
        }
      }
    }
  }

  const Pack &pack_, &next_;
  const PackTables& tables_;
  const int levels_;
  const StepConstants step_;
  const Float4* displacement_;
  Float4* momentum_;
  const LineDerivative<5> gradient_, divergence_;
  std::ptrdiff_t slot_ = 0;
  Relaxation relaxation_;
  Line lines_[5];
  SlabValues field_[5], by_eta_[5], by_xi_, by_zeta_;
};

}  // namespace

void ADD_FORCES(const Pack& pack, const Pack& next, const StepConstants& step, const Float4* displacement,
                Float4* momentum) {
  switch (pack.tables->medium) {
    case FLUID:
      return PackWork<FLUID>(pack, next, step, displacement, momentum).add_forces();
    case ISOTROPIC:
      return PackWork<ISOTROPIC>(pack, next, step, displacement, momentum).add_forces();
    case RADIAL:
      return PackWork<RADIAL>(pack, next, step, displacement, momentum).add_forces();
    case GENERAL:
      return PackWork<GENERAL>(pack, next, step, displacement, momentum).add_forces();
  }
}

}  // namespace lehmann
