/// A rank's velocities and stresses on its device, and the halves of a step.
#pragma once

#include <memory>
#include <vector>

#include "fdtd/plan.hpp"
#include "runtime/messages.hpp"

namespace lehmann::fdtd {

/// The kernels for `float` or `double`.
template <class Real>
const KernelLibrary& kernels_for();

template <class Real>
class Wavefield {
 public:
  /// At rest. It refers to both.
  Wavefield(Device& device, const Plan& plan);

  /// The tiles at the slab's ends come last, so that the others hide the messages of `share`.
  void advance(Half half);
  void add_sources(Half half, int step);
  /// Starts to send what the other half will read on other ranks.
  void share(Half half);
  /// Waits for that. `advance` does so by itself.
  void receive();

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const DeviceBuffer<Real>& fields() const { return fields_; }

 private:
  struct SourcesOnDevice {
    DeviceBuffer<long> nodes, functions;
    DeviceBuffer<int> first_terms;
    DeviceBuffer<Real> weights;
  };
  /// The planes that the ranks swap after one half.
  struct Halo {
    std::unique_ptr<Messages> messages;
    DeviceBuffer<long> sent, received;  ///< Where each piece starts in the fields.
  };

  void upload_labels();
  [[nodiscard]] Halo make_halo(Half half) const;
  void move_planes(std::string_view kernel, const DeviceBuffer<long>& starts, const auto& from, const auto& to);
  void sweep(Half half, bool needs_halo);

  Device& device_;
  const Plan& plan_;
  DeviceBuffer<Real> fields_, pool_, materials_, samples_;
  DeviceBuffer<Label> labels_;
  std::array<DeviceBuffer<Real>, 2> edges_;  ///< For each half, as are the halos.
  std::array<Halo, 2> halos_;
  Halo* under_way_ = nullptr;
  std::vector<DeviceBuffer<Tile>> tiles_;  ///< As in the plan, as are the sources.
  std::vector<SourcesOnDevice> sources_;
};

}  // namespace lehmann::fdtd
