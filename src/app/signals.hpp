/// What a batch system can ask of a running job: a checkpoint with SIGUSR1, and to stop with SIGTERM.
#pragma once

namespace lehmann {

// Until these are called, each signal ends the process at once. Opening an OpenCL device may undo them, since some
// compilers bring handlers of their own.
/// A file that passes the size limit then fails as on a full disk.
void ignore_file_size_signal();
void catch_checkpoint_signal();
void catch_stop_signal();

/// Whether SIGUSR1 has come since the last call.
bool take_checkpoint_signal();
bool has_stop_signal();

/// Since the process started.
double process_seconds();

}  // namespace lehmann
