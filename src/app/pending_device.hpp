/// A device that is found and opened on another thread. A GPU's driver takes up to a second to start, which is about
/// what the model and the mesh take.
#pragma once

#include <future>
#include <memory>

#include "app/device_choice.hpp"
#include "app/request.hpp"
#include "base/communicator.hpp"
#include "physics/backend.hpp"

namespace lehmann {

class PendingDevice {
 public:
  PendingDevice(const Request& request, const Communicator& ranks);

  [[nodiscard]] bool is_ready() const;
  // These wait for the other thread, and throw InputError if no device is as asked for.
  [[nodiscard]] const DeviceChoice& choice() const { return opened_.get().choice; }
  [[nodiscard]] std::shared_ptr<Backend> backend() const;

 private:
  struct Opened {
    DeviceChoice choice;
    std::shared_ptr<Backend> backend;
  };
  std::shared_future<Opened> opened_;
};

}  // namespace lehmann
