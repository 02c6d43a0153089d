/// SPECFEM3D_GLOBE's post-processing programs: their arguments, folders and names, in terms of `lehmann field`.
#include <fmt/format.h>

#include <algorithm>

#include "app/field_operations.hpp"
#include "earth/radial_model.hpp"
#include "fields/model_update.hpp"
#include "formats/fields.hpp"
#include "formats/model_fields.hpp"

namespace lehmann {
namespace {

using FieldWords = std::vector<std::pair<std::string, std::string>>;

FieldRequest with_words(FieldRequest request, const FieldWords& words) {
  for (const auto& [name, word] : words) request.words[name] = {word};
  return request;
}

void run_field_command(const std::string& name, FieldRequest request) {
  find_command("field " + name)->run_with_defaults(std::move(request));
}

/// A program that is a command with some of its words fixed.
auto same_as(const char* command, const FieldWords& words) {
  return [=](const FieldRequest& request) { run_field_command(command, with_words(request, words)); };
}

/// The sum over the folders that a file lists, which are inside `parent`.
void sum_listed(FieldRequest request, const std::string& list, const std::filesystem::path& parent) {
  request.words["IN"] = request.checked([&] {
    const std::string text = read_text_file(list, longest_slice_list);
    std::vector<std::string> folders;
    for (const Line& line : content_lines(text)) folders.push_back(parent / line.text);
    if (folders.empty()) throw InputError({list}, "lists nothing", "a folder on each line");
    return folders;
  });
  run_field_command("sum", std::move(request));
}

/// The last argument is a GPU flag. Workflows give one to the Laplacian smoother too, which expects a power there.
void smooth_as_peer(const FieldRequest& request, const std::string& filter) {
  const std::string& last = request.text("LAST");
  FieldWords words{{"--filter", filter}, {"--suffix", "_smooth"}};
  request.in_step([&] {
    const std::string flag = lower_case(last.substr(last.starts_with('.') ? 1 : 0));
    if (filter == "laplacian" && parse_number(last)) {
      words.emplace_back("--growth", last);
    } else if (flag.starts_with('f')) {
      words.emplace_back("--backend", "cpu");
    } else if (!last.empty() && !flag.starts_with('t')) {
      throw request.refusal("LAST", filter == "laplacian" ? "a power, .true. or .false." : ".true. or .false.");
    }
  });
  run_field_command("smooth", with_words(request, words));
}

/// The one asked for, or else all that the folder has of NAMES.
std::vector<std::string> regions_asked_for(const FieldRequest& request, const std::string& folder) {
  return request.checked([&] {
    if (request.choice("REGION", {"0", "1", "2", "3"}) > 0) return std::vector{request.text("REGION")};
    std::vector<std::string> regions;
    for (int region = 1; region <= 3; ++region) {
      const SliceFiles first{request.text(folder), 0, static_cast<SliceRegion>(region)};
      if (exists(first.path(request.names().front()))) {
        regions.push_back(std::to_string(region));
      } else if (request.ranks.is_root()) {
        fmt::print("Region {} has no files of {}.\n", region, request.text("NAMES"));
      }
    }
    return regions.empty() ? std::vector<std::string>{"1"} : regions;  // whose missing file is then named
  });
}

void export_as_peer(const FieldRequest& request, std::string_view extension) {
  const std::size_t resolution = request.checked([&] { return request.choice("RESOLUTION", {"0", "1", "2"}); });
  for (const std::string& region : regions_asked_for(request, "IN")) {
    const std::filesystem::path folder = request.text("OUT");
    run_field_command(
        "export",
        with_words(request, {{"FILE", folder / fmt::format("reg_{}_{}.{}", region, request.text("NAMES"), extension)},
                             {"--points", std::array{"corners", "all", "half"}[resolution]},
                             {"--slices", request.text("SLICES")},
                             {"--mesh", request.text("MESH")},
                             {"--radius", "1"},
                             {"--region", region}}));
  }
}

/// first + sign second, and that divided by the second.
void combine_two(const FieldRequest& request, float sign, const std::string& suffix) {
  FieldResults results(request, request.text("OUT"));
  for (const std::string& region : regions_asked_for(request, "FIRST")) {
    request.in_step([&] {
      LoadedFields first(with_words(request, {{"--region", region}}), request.text("FIRST"), request.names());
      LoadedFields second(first.share, request.text("SECOND"), first.names);
      for (std::size_t f = 0; f < first.names.size(); ++f) {
        for (std::size_t i = 0; i < first.values[f].size(); ++i) {
          float &combined = first.values[f][i], &relative = second.values[f][i];
          combined += sign * relative;
          if (relative != 0) relative = combined / relative;
        }
        first.names[f] += suffix;
        second.names[f] += suffix + "_relative";
      }
      first.move_to(results);
      second.move_to(results);
    });
  }
  results.write();
}

/// The kernels of compression, vsv, vsh and perhaps eta. An isotropic gradient has one for both shear speeds.
std::vector<std::string> kernels_of_update(const std::string& folder, bool anisotropic) {
  const bool has_bulk = count_slices(folder, "bulk_c_kernel_smooth") > 0;
  std::vector<std::string> names{"alpha", "beta", "beta"};
  if (has_bulk) names = {"bulk_c", "bulk_beta", "bulk_beta"};
  if (anisotropic) names = {"bulk_c", "bulk_betav", "bulk_betah", "eta"};
  for (std::string& name : names) name += "_kernel_smooth";
  return names;
}

/// Takes from the gradient g a part of the last direction of search d, by Polak and Ribière's rule:
///
///     new d = -g + max(0, (g - old g).g / (old g . old g)) old d
///
/// Returns the new direction. If the folder OLD has no direction, the last step is taken to have gone along -old g.
LoadedFields conjugate(const FieldRequest& request, LoadedFields& gradient) {
  const std::string& folder = request.text("OLD");
  const std::vector<std::string> names{"dbulk_c", "dbetav", "dbetah", "deta"};
  const LoadedFields old = request.checked([&] { return LoadedFields(gradient.share, folder, gradient.names); });
  const bool has_direction = count_slices(folder, names.front()) > 0;
  LoadedFields direction =
      has_direction ? request.checked([&] { return LoadedFields(old.share, folder, names); }) : old;
  std::array<double, 2> sums{};
  for (std::size_t f = 0; f < names.size(); ++f) {
    for (std::size_t i = 0; i < old.values[f].size(); ++i) {
      const double now = gradient.values[f][i], before = old.values[f][i];
      sums = {sums[0] + (now - before) * now, sums[1] + before * before};
    }
  }
  request.ranks.sum(sums);
  request.in_step([&] {
    if (sums[1] == 0) throw request.refusal("OLD", "kernels that are not all zero");
  });
  const double share = std::max(0.0, sums[0] / sums[1]);
  if (request.ranks.is_root()) fmt::print("The last direction's share is {:.6g}.\n", share);
  for (std::size_t f = 0; f < names.size(); ++f) {
    for (std::size_t i = 0; i < old.values[f].size(); ++i) {
      gradient.values[f][i] -= static_cast<float>((has_direction ? share : -share) * direction.values[f][i]);
      direction.values[f][i] = -gradient.values[f][i];
    }
  }
  direction.names = names;
  return direction;
}

/// With a parameter OLD, it steps along the conjugate gradient, and leaves that beside the kernels.
void add_to_model(const FieldRequest& request, bool anisotropic_model, bool anisotropic_gradient) {
  constexpr double shallowest = 50, deepest = 100;  // km: where the step is measured, clear of sources and stations
  const FieldRequest named = with_words(request, {{"--suffix", "_new"}});
  FieldResults results(named, request.text("OUT"));
  const double step = request.checked([&] { return request.number("STEP", -1, 1); });
  const ModelFields layout = model_fields(anisotropic_model);
  LoadedFields model = request.checked([&] { return LoadedFields(request, "INPUT_MODEL", layout.names); });
  LoadedFields gradient = request.checked([&] {
    return LoadedFields(model.share, request.text("KERNELS"),
                        kernels_of_update(request.text("KERNELS"), anisotropic_gradient));
  });
  const FieldMesh mesh = request.checked([&] { return model.share.read_mesh("topo", earth_radius); });
  std::optional<FieldResults> direction;
  if (request.words.contains("OLD"))
    conjugate(request, gradient).move_to(direction.emplace(request, request.text("KERNELS")));
  const auto largest_of = [&](int f) {
    return largest_between(mesh, gradient.values[f], earth_radius - deepest, earth_radius - shallowest);
  };
  const double largest = request.ranks.max(std::max(largest_of(1), largest_of(2)));
  request.in_step([&] {
    if (largest == 0) throw request.refusal("KERNELS", "shear kernels that are not all zero at 50 to 100 km depth");
  });
  const bool is_of_bulk_speed = gradient.names.front().starts_with("bulk");
  for (std::size_t i = 0; i < mesh.numbers.size(); ++i) {
    const auto change = [&](std::size_t f) {
      return f < gradient.values.size() ? -step / largest * gradient.values[f][i] : 0;
    };
    const Material old = layout.material([&](std::size_t f) { return model.values[f][i]; });
    const Material next = changed(old, {change(0), is_of_bulk_speed, change(1), change(2), change(3)});
    for (std::size_t f = 0; f < model.values.size(); ++f)
      model.values[f][i] = static_cast<float>(next.*layout.members[f]);
  }
  model.move_to(results);
  results.write();
  if (direction) direction->write();
}

std::vector<Command> describe_peer_programs() {
  using Asked = const FieldRequest&;
  const Parameter names{"NAMES", "The fields, separated by commas"};
  const Parameter in{"IN", "The folder of their slice files"}, out{"OUT", "The folder to write to"};
  const Parameter region{"REGION", "1, 2 or 3; 0 for all that have files", "0"};
  const std::vector<Parameter> smoothing{
      {"HORIZONTAL", "The horizontal width in km"},
      {"VERTICAL", "The vertical width in km"},
      names,
      in,
      out,
      {"LAST", ".false. to stay on the CPU; for the Laplacian form also the power by which the widths grow", ""}};
  const std::vector<Parameter> picture{{"SLICES", "A file with a slice's number on each line, or all"},
                                       names,
                                       {"MESH", "The folder of solver_data.bin"},
                                       in,
                                       out,
                                       {"RESOLUTION", "0 for the corners, 1 for all points, 2 for every other"},
                                       region};
  const std::vector<Parameter> pair{names, {"FIRST", "One folder"}, {"SECOND", "The other"}, out, region};
  const std::vector<Parameter> update{{"STEP", "The largest change of ln vs at 50 to 100 km depth"},
                                      {"KERNELS", "The folder of the smoothed kernels", "INPUT_GRADIENT"},
                                      {"OUT", out.help, "OUTPUT_MODEL"}};
  std::vector<Parameter> conjugate_update = update;
  conjugate_update.push_back({"OLD", "The folder of the last step's kernels and direction", "KERNELS/OUTPUT_SUM.old"});
  return {
      {"xcombine_sem",
       "Add up fields",
       {names, {"LIST", "A file with a folder on each line"}, out},
       [](Asked request) { sum_listed(request, request.text("LIST"), {}); }},
      {"xsum_kernels",
       "Add up the kernels of the folders of INPUT_KERNELS in kernels_list.txt, into OUTPUT_SUM",
       {},
       [](Asked request) {
         sum_listed(with_words(request, {{"NAMES", "bulk_c_kernel,bulk_betav_kernel,bulk_betah_kernel,eta_kernel"},
                                         {"OUT", "OUTPUT_SUM"}}),
                    "kernels_list.txt", "INPUT_KERNELS");
       }},
      {"xclip_sem",
       "Limit fields to a range",
       {{"MIN", "The least value"}, {"MAX", "The largest value"}, names, in, out},
       same_as("clip", {{"--suffix", "_clip"}})},
      {"xsmooth_sem", "Smooth with a Gaussian", smoothing, [](Asked request) { smooth_as_peer(request, "gaussian"); }},
      {"xsmooth_laplacian_sem", "Smooth with two passes of a Helmholtz filter", smoothing,
       [](Asked request) { smooth_as_peer(request, "laplacian"); }},
      {"xcombine_vol_data_vtk", "Write reg_R_NAME.vtk", picture, [](Asked request) { export_as_peer(request, "vtk"); }},
      {"xcombine_vol_data_vtu", "Write reg_R_NAME.vtu", picture, [](Asked request) { export_as_peer(request, "vtu"); }},
      {"xinterpolate_model",
       "Carry a radially anisotropic model to another mesh",
       {{"OLD_MESH", "The folder of its solver_data.bin"},
        in,
        {"NEW_MESH", "The folder of the other mesh's"},
        out,
        {"MIDPOINT_SEARCH", "No effect: an interface is always kept", ""},
        {"OLD_CHUNKS", "No effect: the files tell", ""}},
       same_as("interpolate", {{"NAMES", fmt::format("{}", fmt::join(model_fields(true).names, ","))}})},
      {"xadd_model_iso", "Update an isotropic INPUT_MODEL", update,
       [](Asked request) { add_to_model(request, false, false); }},
      {"xadd_model_tiso", "Update a radially anisotropic INPUT_MODEL", update,
       [](Asked request) { add_to_model(request, true, true); }},
      {"xadd_model_tiso_cg", "Update a radially anisotropic INPUT_MODEL by conjugate gradients", conjugate_update,
       [](Asked request) { add_to_model(request, true, true); }},
      {"xadd_model_tiso_iso", "Update a radially anisotropic INPUT_MODEL by an isotropic gradient", update,
       [](Asked request) { add_to_model(request, true, false); }},
      {"xaddition_sem", "Add two fields", pair, [](Asked request) { combine_two(request, 1, "_add"); }},
      {"xdifference_sem", "Subtract the second field from the first", pair,
       [](Asked request) { combine_two(request, -1, "_diff"); }},
  };
}

const Registration peer_registration(Section::peer_programs, describe_peer_programs());

}  // namespace
}  // namespace lehmann
