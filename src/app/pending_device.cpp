#include "app/pending_device.hpp"

#include "cpu/cpu_backend.hpp"
#include "formats/run_directory.hpp"
#include "gpu/devices.hpp"

namespace lehmann {

PendingDevice::PendingDevice(const Request& request, const Communicator& ranks) {
  Diagnostics reported_with_the_rest;
  const auto open = [parameters = read_parameters(request.directory, request.overrides, reported_with_the_rest),
                     backend = request.backend, place = NodePlace{ranks.rank_on_node(), ranks.ranks_on_node()}] {
    Opened opened{choose_device(backend, parameters, place, find_devices)};
    if (opened.choice.device) opened.backend = open_device(*opened.choice.device);
    return opened;
  };
  opened_ = std::async(std::launch::async, open).share();
}

bool PendingDevice::is_ready() const { return opened_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

// The CPU is opened here, because OpenMP's number of threads is set for this thread alone.
std::shared_ptr<Backend> PendingDevice::backend() const { return choice().device ? opened_.get().backend : open_cpu(); }

}  // namespace lehmann
