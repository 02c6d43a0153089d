#include "app/pending_device.hpp"

#include "cpu/cpu_backend.hpp"
#include "formats/run_directory.hpp"
#include "gpu/devices.hpp"

namespace lehmann {

PendingDevice::PendingDevice(const Request& request, const Communicator& ranks) {
  Diagnostics reported_with_the_rest;
  const auto open = [parameters =
                         read_parameters(request.directory, request.overrides, reported_with_the_rest, request.given),
                     backend = request.backend, place = NodePlace{ranks.rank_on_node(), ranks.ranks_on_node()}] {
    Opened opened{choose_device(backend, parameters, place, find_devices)};
    const Stages compared = compared_stages(parameters);
    if (!opened.choice.device) return opened;
    opened.backend = open_device(*opened.choice.device);
    if (compared.any()) opened.backend = compared_with_cpu(opened.backend, compared);
    if (parameters.flag("CHECK_DEVICE_CALLS")) opened.backend->check_every_call();
    return opened;
  };
  opened_ = std::async(std::launch::async, open).share();
}

bool PendingDevice::is_ready() const { return opened_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

// The CPU is opened here, because OpenMP's number of threads is set for this thread alone.
std::shared_ptr<Backend> PendingDevice::backend() const { return choice().device ? opened_.get().backend : open_cpu(); }

}  // namespace lehmann
