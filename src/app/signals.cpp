#include "app/signals.hpp"

#include <atomic>
#include <csignal>

#include "base/stopwatch.hpp"

namespace lehmann {
namespace {

// A signal's handler can reach nothing else.
std::atomic<bool> checkpoint_signal, stop_signal;
const Stopwatch process_watch;  // NOLINT(cert-err58-cpp)

void catch_signal(int number) {
  struct sigaction action{};
  action.sa_handler = [](int caught) { (caught == SIGTERM ? stop_signal : checkpoint_signal) = true; };
  action.sa_flags = SA_RESTART;
  sigaction(number, &action, nullptr);
}

}  // namespace

void ignore_file_size_signal() { static_cast<void>(std::signal(SIGXFSZ, SIG_IGN)); }
void catch_checkpoint_signal() { catch_signal(SIGUSR1); }
void catch_stop_signal() { catch_signal(SIGTERM); }
bool take_checkpoint_signal() { return checkpoint_signal.exchange(false); }
bool has_stop_signal() { return stop_signal; }
double process_seconds() { return process_watch.seconds(); }

}  // namespace lehmann
