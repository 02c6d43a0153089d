/// Several events in one job: NUMBER_OF_SIMULTANEOUS_RUNS, and `lehmann catalogue`.
#pragma once

#include <vector>

#include "app/meshing.hpp"
#include "formats/event_list.hpp"

namespace lehmann {

/// How a job shares out its events.
struct EventJob {
  EventList list;  ///< Empty for a plain run.
  int groups = 1;  ///< Of ranks, each with a mesh of its own.
  /// Whether events that are done count as done for ever, or only until the whole job is.
  bool is_catalogue = false;
};

/// The events in these folders and files, or without any those of NUMBER_OF_SIMULTANEOUS_RUNS. Throws InputError.
EventJob plan_events(const Request& request, const std::vector<std::string>& listed = {});
/// What `request` becomes for the mesh and the model, which no fault of an event's own files can spoil.
Request planet_request(Request request, const EventList& list, std::size_t event);
/// What it becomes for one of its events. Throws InputError.
Request event_request(Request request, const EventList& list, std::size_t event);

/// All ranks of the job take part. Each group builds its mesh once and runs its events in turn; one that is refused or
/// fails on all of the group's ranks is reported and left out. Returns the job's exit status.
int run_events(const Request& request, const EventJob& job, MeshSource source, const Communicator& world);

}  // namespace lehmann
