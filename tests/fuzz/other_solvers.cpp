/// The inputs of the finite differences and of the mantle flow.
#include <algorithm>

#include "fdtd/plan.hpp"
#include "flow/radial_grid.hpp"
#include "formats/citcoms_input.hpp"
#include "formats/fdtd_case.hpp"
#include "io/text.hpp"
#include "readers.hpp"

namespace lehmann::fuzz {
namespace {

/// The bytes of a case are HDF5's to parse. Ours is what it holds, which lines of `NAME EXTENTS... : VALUES...`
/// describe. Numbers are repeated until the array is full.
NamedArguments described_arguments(const std::string& description) {
  constexpr double most_values = 1 << 16;
  NamedArguments arguments;
  for (const Line& line : split_lines(description)) {
    const std::vector<std::string_view> words = split_words(line.text);
    const auto colon = std::ranges::find(words, ":");
    if (colon == words.begin() || words.end() - colon < 2) continue;
    NamedArgument argument;
    double size = 1;
    for (auto word = words.begin() + 1; word != colon; ++word) {
      const double extent = std::clamp(parse_number(*word).value_or(1), 0.0, most_values / size);
      argument.shape.push_back(static_cast<std::size_t>(extent));
      size *= std::max(extent, 1.0);
    }
    std::vector<double> values;
    for (auto word = colon + 1; word != words.end(); ++word) values.push_back(std::atof(std::string(*word).c_str()));
    if (std::isupper(static_cast<unsigned char>(colon[1].front())) != 0) {
      argument.texts.assign(colon + 1, words.end());
    } else {
      argument.read = [values](const hdf5::Shape& /*start*/, const hdf5::Shape& /*count*/, std::span<double> box) {
        for (std::size_t i = 0; i < box.size(); ++i) box[i] = values[i % values.size()];
      };
    }
    arguments.given[std::string(words[0])] = std::move(argument);
  }
  return arguments;
}

void read_flow(const std::string& text) {
  Diagnostics diagnostics;
  const flow::Problem problem = read_citcoms_input(text, "input", {}, diagnostics).problem;
  diagnostics.throw_errors();
  const flow::RadialGrid radial(problem.domain, problem.rheology);
  const Vec3 up = direction_at(0.1, 3.2);
  std::vector<double> line(radial.rows());
  if (problem.temperature) problem.temperature(up, radial, line);
  if (problem.top.velocity) problem.top.velocity(up, 0);
}

}  // namespace

Target fdtd_target() {
  return {{seeds({"tests/fuzz/seeds/fdtd*"}), [](const std::string& bytes) {
             NamedArguments arguments = described_arguments(bytes);
             const Communicator alone;
             const fdtd::Problem problem = read_fdtd_problem(arguments, alone, [](const auto& stage) { stage(); });
             static_cast<void>(fdtd::Plan(problem, alone).memory(sizeof(float)));
           }}};
}

Target flow_target() {
  const std::vector<std::string> inputs = seeds({"tests/fuzz/seeds/flow*", "../shared/cases/flow-*/*.input"});
  put("nodes", "nsd= 1\n1 1\n2 1.5\n3 2\nnsd= 2\n1 3\n2 3.2\n3 3.5\nnsd= 3\n1 0.55\n2 0.7\n3 0.8\n4 0.9\n5 1\n");
  put("plates0", "1 2\n1 2\n1 2\n0 0\n0 0\n0 0\n-1 3\n-1 3\n-1 3\n");
  const auto read_region = [text = inputs.at(0)] { read_flow(text); };
  return {{inputs, [](const std::string& bytes) { read_flow(confined(bytes)); }},
          existing_file("nodes", read_region),
          existing_file("plates0", read_region)};
}

}  // namespace lehmann::fuzz
