/// What a batch system can ask of a running job: a checkpoint with SIGUSR1, and to stop with SIGTERM.
#pragma once

namespace lehmann {

/// Until these are called, each signal ends the process at once.
void catch_checkpoint_signal();
void catch_stop_signal();

/// Whether SIGUSR1 has come since the last call.
bool take_checkpoint_signal();
bool has_stop_signal();

/// Since the process started.
double process_seconds();

}  // namespace lehmann
