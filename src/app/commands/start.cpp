/// The commands that come before a run. One rank does their work.
#include <fmt/format.h>

#include <cmath>

#include "app/reports.hpp"
#include "app/run_arguments.hpp"
#include "formats/example.hpp"
#include "formats/layout.hpp"

namespace lehmann {
namespace {

void init_command(const Arguments& arguments) {
  const std::filesystem::path directory = arguments.text("DIR");
  arguments.on_root([&] {
    write_example_run_directory(directory);
    fmt::print("Wrote {}. Edit its files, or go on with `lehmann run`.\n", (directory / "DATA").string());
  });
}

void check_command(const Arguments& arguments) {
  arguments.on_root([&] {
    const double planned = arguments.text("--ranks").empty() ? 0 : arguments.number("--ranks", 1, 1e6);
    if (planned != std::floor(planned)) throw arguments.refusal("--ranks", "a whole number");
    check_run(run_request(arguments), arguments.ranks, static_cast<int>(planned));
  });
}

void layout_command(const Arguments& arguments) {
  const Request request = run_request(arguments);
  arguments.on_root(
      [&] { fmt::print("{}", layout_geojson(read_run_directory(request.directory, request.overrides))); });
}

void devices_command(const Arguments& arguments) { arguments.on_root(list_devices); }

const Registration start_registration(
    Section::start,
    {{"init", "Write a short, commented run directory that works", {{"DIR", "Where to write it"}}, init_command},
     {"check", "List every input error; print the valid periods, memory and expected time",
      run_parameters({{.name = "--ranks",
                       .help = "Build some parts of a job on so many GPUs, and predict its scaling",
                       .fallback = "",
                       .value_name = "N"}}),
      check_command},
     {"layout", "Print where the sources, stations and chunks lie, as GeoJSON", run_parameters(), layout_command},
     {"devices", "List the devices that can compute", {}, devices_command}});

}  // namespace
}  // namespace lehmann
