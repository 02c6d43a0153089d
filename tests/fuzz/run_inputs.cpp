/// The text files of a run directory, through all that `lehmann check` makes of them.
#include "formats/event_choice.hpp"
#include "formats/fields.hpp"
#include "formats/layout.hpp"
#include "formats/quakeml.hpp"
#include "formats/recipe.hpp"
#include "mesher/partition.hpp"
#include "readers.hpp"

namespace lehmann::fuzz {
namespace {

const std::string real_inputs = "../shared/real-inputs/*/";

/// Also uses it as the solver and the writers do.
void use(const RunDirectory& run) {
  for (const Source& source : run.sources) source.history.value((source.history.begin + source.history.end) / 2);
  for (const Station& station : run.stations) station_line(station);
  quakeml(run.event);
  layout_geojson(run);
}

/// Reads the run with this file in place of the one that it has.
Reader run_file(const std::string& file, const std::vector<std::string>& patterns,
                const std::vector<std::string>& overrides = {}) {
  const std::vector<std::string> texts = seeds(patterns);
  return {texts, existing_file(put(file, texts.at(0)), [=] { use(example_run(overrides)); }).read};
}

/// Nearly all of a real Par_file is comment, where a change does nothing.
std::string without_comments(const std::string& text) {
  std::string bare;
  for (const Line& line : content_lines(text)) bare.append(line.text.substr(0, line.text.find('#'))) += '\n';
  return bare;
}

}  // namespace

Target par_file_target() {
  std::vector<std::string> texts = seeds({"DATA/Par_file"});
  for (const std::string& text : seeds({real_inputs + "DATA/Par_file"})) {
    // Those models are not there, and would end every reading early.
    texts.push_back(without_comments(text));
    texts.back().replace(texts.back().find("\nMODEL "), 7, "\n#");
  }
  for (const KeyGroup& group : key_groups()) {
    std::string& text = texts.emplace_back();
    for (const Key& key : group.keys) text.append(key.name) += " = " + to_string(key.default_value) + "\n";
  }
  put("DATA/FORCESOLUTION", seeds({"tests/fuzz/seeds/FORCESOLUTION"}).at(0));
  put("DATA/STATIONS_ADJOINT", contents("DATA/STATIONS"));
  return {{texts, [](const std::string& bytes) {
             put("DATA/Par_file", confined(bytes));
             const RunDirectory run = read_run_directory(".");
             use(run);
             recipe_text(result_recipe(run));
             elements_by_layer(Lattice(run.mesh, design_layering(run.mesh, run.model.earth)));
           }}};
}

Target source_target() {
  const std::vector<std::string> events{"DATA/CMTSOLUTION", real_inputs + "DATA/CMTSOLUTION",
                                        "tests/fuzz/seeds/event*"};
  std::vector<std::string> catalogues = seeds(events);
  catalogues.push_back(quakeml(example_run().event));
  return {run_file("DATA/CMTSOLUTION", events),
          run_file("catalogue", events, {"EVENT_FILE=catalogue", "EVENT_NUMBER=1"}),
          run_file("DATA/FORCESOLUTION", {"tests/fuzz/seeds/FORCESOLUTION", real_inputs + "DATA/FORCESOLUTION"},
                   {"USE_FORCE_POINT_SOURCE=.true."}),
          run_file("history", {"tests/fuzz/seeds/trace"}, {"SOURCE_TIME_FUNCTION_FILE=history"}),
          {catalogues, [](const std::string& bytes) {
             Diagnostics diagnostics;
             for (const ListedEvent& event : list_events(bytes, "catalogue")) event.read(diagnostics);
           }}};
}

Target station_target() {
  return {run_file("DATA/STATIONS", {"DATA/STATIONS", real_inputs + "DATA/STATIONS*", "tests/fuzz/seeds/stations*"})};
}

Target noise_target() {
  const std::vector<std::string> keys{"NOISE_TOMOGRAPHY=2", "RECORD_LENGTH_IN_MINUTES=5"};
  const auto noise_file = [&](const std::string& name, const std::string& seed) {
    const std::string file = "NOISE_TOMOGRAPHY/" + name;
    return run_file(file, {"tests/fuzz/seeds/" + seed, real_inputs + file}, keys);
  };
  return {noise_file("S_squared", "trace"), noise_file("irec_main_noise", "number"), noise_file("nu_main", "direction"),
          noise_file("use_external_noise_distribution", "number")};
}

}  // namespace lehmann::fuzz
