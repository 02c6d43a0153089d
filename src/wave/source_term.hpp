/// The sources' forces on the points of the mesh, step by step.
#pragma once

#include <span>
#include <vector>

#include "wave/placement.hpp"
#include "wave/time_warp.hpp"

namespace lehmann {

/// Forces on some points, times a function of the step.
struct Excitation {
  Load load;
  History history;
};

/// This rank's part of each source. The forces are divided by `scale`, and the field then is too.
std::vector<Excitation> excitations_of(const Discretization& problem, std::span<const Source> sources,
                                       const TimeWarp& warp, double scale);

/// Forces on too many points for a table, which are worked out on the device. They come ready for the time scheme.
class SpreadSource {
 public:
  SpreadSource() = default;
  SpreadSource(const SpreadSource&) = delete;
  SpreadSource& operator=(const SpreadSource&) = delete;
  virtual ~SpreadSource() = default;

  /// The time [s] of step 0, which has to be the time warp's origin.
  [[nodiscard]] virtual double origin() const = 0;
  /// The forces [GPa km²] are divided by this, and so the field is too.
  [[nodiscard]] virtual double scale() const = 0;
  // As in SourceTerm.
  [[nodiscard]] virtual int first_step() const = 0;
  [[nodiscard]] virtual double bandwidth() const = 0;
  virtual void add(int step, DeviceBuffer<Float4>& momentum) = 0;
};

/// The host sums all sources into a table of forces for a block of steps at a time, and stops once they have all
/// settled. A step on the device thus costs the same for 10,000 sources as for one.
class SourceTerm {
 public:
  /// `spread`, if there is one, acts as well and has to outlive the term.
  SourceTerm(Device& device, std::vector<Excitation> excitations, SpreadSource* spread = nullptr);

  /// The first step at which any of this rank's sources acts, or the largest int if none does.
  [[nodiscard]] int first_step() const { return first_step_; }
  /// The frequency [rad a step] above which every source's rate has under 1% of its peak; it is at most `highest`.
  [[nodiscard]] double bandwidth(double highest) const;
  void add(int step, DeviceBuffer<Float4>& momentum);

 private:
  struct Term {
    History history;
    std::vector<float> forces;  ///< [point][3]
  };
  struct Cluster {
    std::vector<int> columns;  ///< Of its points in the table.
    std::vector<Term> terms;
  };
  void tabulate(int step);

  Device& device_;
  SpreadSource* spread_;
  std::vector<Cluster> clusters_;  ///< Of sources that act on the same points.
  int first_step_, settled_step_, rows_ = 0, table_step_ = 0;
  bool has_table_ = false;
  DeviceBuffer<int> points_;
  DeviceBuffer<Float4> table_;
};

}  // namespace lehmann
