/// lehmann flow
#include <fmt/format.h>

#include <cstdio>

#include "app/command.hpp"
#include "app/flow_run.hpp"
#include "base/progress.hpp"

namespace lehmann {
namespace {

void print_flow_step(const flow::Statistics& s) {
  fmt::print("{:>8} {:>12.5e} {:>12.7g} {:>9.5f} {:>9.5f} {:>9.5f} {:>10}\n", s.step, s.time, s.vrms,
             s.mean_temperature, s.nusselt_top, s.nusselt_bottom, s.effort.iterations);
  std::fflush(stdout);
}

void flow_command(const Arguments& arguments) {
  const Stopwatch clock;
  const bool speaks = arguments.ranks.is_root();
  FlowRun run({arguments.text("INPUT"), arguments.text("--backend"), arguments.list("--set")}, arguments.ranks);
  const FlowInput& input = run.input();
  if (speaks) {
    for (const std::string& warning : run.warnings()) fmt::print(stderr, "{}\n", warning);
    fmt::print("{}\n{:>8} {:>12} {:>12} {:>9} {:>9} {:>9} {:>10}\n", run.description(), "step", "time", "Vrms",
               "mean T", "Nu top", "Nu bottom", "iterations");
  }
  int shown = -1;
  double shown_seconds = 0;
  run.run([&](const flow::Statistics& now) {
    if (!speaks || (shown >= 0 && now.step % input.output_spacing != 0 && clock.seconds() < shown_seconds + 2)) return;
    print_flow_step(now);
    shown = now.step, shown_seconds = clock.seconds();
  });
  const flow::Statistics& last = run.convection().history().back();
  if (speaks && shown != last.step) print_flow_step(last);
  if (speaks && last.step < input.last_step)
    fmt::print("cpu_limits_in_seconds has ended the run; restart=on goes on from here.\n");
  if (speaks) fmt::print("Wrote {} after {}.\n", (input.folder / "flow.json").string(), duration_text(clock.seconds()));
}

const Registration flow_registration(Section::other_solvers, {{"flow",
                                                               "Mantle flow and convection, from a CitcomS input file",
                                                               {{"INPUT", "The input file"},
                                                                backend_parameter("Where to compute", "auto"),
                                                                {.name = "--set",
                                                                 .help = "Overrides a key of the input file",
                                                                 .fallback = "",
                                                                 .repeats = true,
                                                                 .value_name = "KEY=VALUE"}},
                                                               flow_command}});

}  // namespace
}  // namespace lehmann
