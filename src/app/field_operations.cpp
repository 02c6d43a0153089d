#include "app/field_operations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "app/device_choice.hpp"
#include "cpu/cpu_backend.hpp"
#include "earth/radial_model.hpp"
#include "fields/model_update.hpp"
#include "fields/parted_fields.hpp"
#include "fields/smoothing.hpp"
#include "formats/field_export.hpp"
#include "gpu/devices.hpp"

namespace lehmann {
namespace {

constexpr double largest_float = std::numeric_limits<float>::max();

LoadedFields input_fields(const FieldRequest& request, const std::string& folder = "IN") {
  return request.checked([&] { return LoadedFields(request, request.text(folder), request.names()); });
}

/// The one field that an option names, from the folder --from or else IN.
FieldValues factor_field(const FieldRequest& request, const SliceShare& share, const std::string& option) {
  return request.checked([&] {
    const std::vector<std::string> names = request.names(option);
    if (names.size() > 1) throw request.refusal(option, "one name");
    return share.read(request.text_or("--from", request.text("IN")), names.front());
  });
}

/// The widths grow as (vp / 6.85 km/s)^power in PREM, where that is above 1.
std::vector<double> stretch_with_speed(double power) {
  constexpr double reference_speed = 6.85;
  if (power == 0) return {1};
  const RadialModel model = prem({});
  std::vector<double> stretch(static_cast<std::size_t>(model.radius()));
  for (std::size_t km = 0; km < stretch.size(); ++km) {
    const double radius = static_cast<double>(km) + 0.5;
    const double speed = model.shells()[model.shell_at(radius)].at(radius).vpv;
    stretch[km] = std::max(1.0, std::pow(speed / reference_speed, power));
  }
  return stretch;
}

/// For each slice, whether its bounding box is within `reach` of one of this rank's. All ranks take part.
std::vector<bool> slices_within(double reach, const SliceShare& share, const FieldMesh& own,
                                const Communicator& ranks) {
  // The least coordinates, and the least of their negatives.
  std::vector<double> bounds(6 * static_cast<std::size_t>(share.slices()), largest_float);
  std::size_t index = 0;
  for (const int slice : share.own_slices()) {
    for (const std::size_t end = index + share.elements(slice) * FieldMesh::element_points; index < end; ++index) {
      const Vec3 position = own.position(index);
      for (int d = 0; d < 6; ++d) {
        bounds[6 * slice + d] = std::min(bounds[6 * slice + d], d < 3 ? position[d] : -position[d - 3]);
      }
    }
  }
  ranks.min(bounds);
  std::vector<bool> is_near(share.slices());
  for (int other = 0; other < share.slices(); ++other) {
    is_near[other] = std::ranges::any_of(share.own_slices(), [&](int slice) {
      double gap = 0;
      for (int d = 0; d < 6; ++d) gap = std::max(gap, bounds[6 * slice + d] + bounds[6 * other + (d + 3) % 6]);
      return gap <= reach;
    });
  }
  return is_near;
}

std::unique_ptr<Backend> smoothing_device(const FieldRequest& request) {
  const std::vector<std::string> backends{"auto", "cpu", "cuda", "opencl"};
  const DeviceChoice choice =
      choose_device(backends[request.choice("--backend", backends)], {},
                    {request.ranks.rank_on_node(), request.ranks.ranks_on_node()}, find_devices);
  return choice.device ? open_device(*choice.device) : open_cpu();
}

}  // namespace

LoadedFields::LoadedFields(const FieldRequest& request, const std::filesystem::path& folder,
                           const std::vector<std::string>& list)
    : LoadedFields(request.share(folder, list.front()), folder, list) {}

LoadedFields::LoadedFields(SliceShare layout, const std::filesystem::path& folder, std::vector<std::string> list)
    : share(std::move(layout)), names(std::move(list)) {
  for (const std::string& name : names) values.push_back(share.read(folder, name));
}

void LoadedFields::move_to(FieldResults& results) {
  for (std::size_t f = 0; f < names.size(); ++f) results.add(share, names[f], std::move(values[f]));
}

double largest_on_any_rank(const FieldRequest& request, std::span<const FieldValues> fields) {
  float largest = 0;
  for (const FieldValues& field : fields) largest = std::max(largest, largest_magnitude(field));
  return request.ranks.max(largest);
}

void sum_fields(const FieldRequest& request) {
  FieldResults results(request, request.text("OUT"));
  request.in_step([&] {
    const SliceShare share = request.share(request.text("IN"), request.names().front());
    for (const std::string& name : request.names()) {
      std::vector<double> sum;
      for (const std::string& folder : request.words.at("IN")) {
        const FieldValues term = share.read(folder, name);
        sum.resize(term.size());
        std::ranges::transform(sum, term, sum.begin(), std::plus());
      }
      results.add(share, name, {sum.begin(), sum.end()});
    }
  });
  results.write();
}

void clip_fields(const FieldRequest& request) {
  FieldResults results(request, request.text("OUT"));
  const auto [least, most] = request.checked([&] {
    const double lowest = request.number("MIN", -largest_float, largest_float);
    return std::pair<float, float>(lowest, request.number("MAX", lowest, largest_float));
  });
  LoadedFields fields = input_fields(request);
  for (FieldValues& field : fields.values) {
    for (float& value : field) value = std::clamp(value, least, most);
  }
  fields.move_to(results);
  results.write();
}

void mask_fields(const FieldRequest& request) {
  FieldResults results(request, request.text("OUT"));
  LoadedFields fields = input_fields(request);
  const FieldValues mask = factor_field(request, fields.share, "--mask");
  for (FieldValues& field : fields.values) {
    std::ranges::transform(field, mask, field.begin(), std::multiplies());
  }
  fields.move_to(results);
  results.write();
}

void precondition_fields(const FieldRequest& request) {
  FieldResults results(request, request.text("OUT"));
  const double water_level = request.checked([&] { return request.number("--water-level", 1e-12, 1); });
  LoadedFields fields = input_fields(request);
  const FieldValues hessian = factor_field(request, fields.share, "--hessian");
  const double largest = largest_on_any_rank(request, {&hessian, 1});
  request.in_step([&] {
    if (largest == 0) throw request.refusal("--hessian", "a field that is not zero everywhere");
  });
  for (FieldValues& field : fields.values) precondition(field, hessian, largest, water_level);
  fields.move_to(results);
  results.write();
}

void print_inner_products(const FieldRequest& request) {
  const LoadedFields first = input_fields(request, "FIRST");
  const LoadedFields second =
      request.checked([&] { return LoadedFields(first.share, request.text("SECOND"), request.partners("--with")); });
  const FieldValues volumes = request.checked([&] {
    return point_volumes(first.share.read_mesh(request.mesh_folder(request.text("FIRST")), request.radius()));
  });
  double sum = 0;
  for (std::size_t f = 0; f < first.values.size(); ++f)
    sum += inner_product(volumes, first.values[f], second.values[f]);
  sum = request.ranks.sum(sum);
  if (request.ranks.is_root()) fmt::print("{:.9e}\n", sum);
}

void update_fields(const FieldRequest& request) {
  FieldResults results(request, request.text("OUT"));
  const double step = request.checked([&] { return request.number("STEP", -1, 1); });
  LoadedFields model = input_fields(request, "MODEL");
  const LoadedFields gradient =
      request.checked([&] { return LoadedFields(model.share, request.text("GRADIENT"), request.partners("KERNELS")); });
  const double largest = largest_on_any_rank(request, gradient.values);
  request.in_step([&] {
    if (largest == 0) throw request.refusal("KERNELS", "fields that are not zero everywhere");
  });
  for (std::size_t f = 0; f < model.values.size(); ++f) descend(model.values[f], gradient.values[f], step / largest);
  if (request.ranks.is_root()) fmt::print("Step length {:.9e}\n", step / largest);
  model.move_to(results);
  results.write();
}

void smooth_fields(const FieldRequest& request) {
  constexpr double widest = 1e5;
  FieldResults results(request, request.text("OUT"));
  const Smoothing smoothing = request.checked([&] {
    return Smoothing{request.number("HORIZONTAL", 0, widest), request.number("VERTICAL", 0, widest),
                     request.choice("--filter", {"gaussian", "laplacian"}) == 1,
                     stretch_with_speed(request.number("--growth", 0, 4))};
  });
  const LoadedFields fields = input_fields(request);
  const SliceShare& share = fields.share;
  const std::filesystem::path mesh_folder = request.checked([&] { return request.mesh_folder(request.text("IN")); });
  const FieldMesh own = request.checked([&] { return share.read_mesh(mesh_folder, request.radius()); });
  const std::unique_ptr<Backend> device = request.checked([&] { return smoothing_device(request); });
  const std::vector<bool> is_near = slices_within(smoothing.reach(), share, own, request.ranks);
  for (std::size_t f = 0; f < fields.names.size(); ++f) {
    Smoother smoother(*device, smoothing, own, largest_on_any_rank(request, {&fields.values[f], 1}));
    // Slice by slice, so that the result does not depend on the number of ranks.
    for (int slice = 0; slice < share.slices(); ++slice) {
      if (!is_near[slice]) continue;
      smoother.add(share.read_mesh(mesh_folder, slice, request.radius()),
                   read_slice_values(share.files(request.text("IN"), slice), fields.names[f], share.elements(slice)));
    }
    results.add(share, fields.names[f], smoother.result());
  }
  results.write();
}

void interpolate_fields(const FieldRequest& request) {
  FieldResults results(request, request.text("OUT"));
  double miss = 0;
  request.in_step([&] {
    const SliceShare all(request.text("OLD_MESH"), slice_mesh_name, request.region());
    const SliceShare share = request.share(request.text("NEW_MESH"), slice_mesh_name);
    const std::vector<std::string> names = request.names();
    for (const std::string& name : names) all.check_sizes(request.text("IN"), name);
    const PartedFields old(static_cast<int>(all.own_slices().size()), [&](int part) {
      const int slice = all.own_slices()[part];
      FieldPart read{all.read_mesh(request.text("OLD_MESH"), slice, request.radius())};
      for (const std::string& name : names)
        read.fields.push_back(read_slice_values(all.files(request.text("IN"), slice), name, all.elements(slice)));
      return read;
    });
    if (old.is_empty()) throw request.refusal("OLD_MESH", "a mesh that has elements");
    Interpolated carried = interpolate(old, share.read_mesh(request.text("NEW_MESH"), request.radius()));
    for (std::size_t f = 0; f < names.size(); ++f) results.add(share, names[f], std::move(carried.fields[f]));
    miss = carried.largest_miss;
  });
  miss = request.ranks.max(miss);
  if (request.ranks.is_root() && miss > 0.1) {
    fmt::print("Points up to {:.4g} km outside the old mesh take its nearest values.\n", miss);
  }
  results.write();
}

void export_field_file(const FieldRequest& request) {
  request.in_step([&] {
    if (!request.ranks.is_root()) return;
    const std::filesystem::path file = request.text("FILE"), folder = absolute(file).parent_path();
    check_export_name(file);
    check_output_folder(folder);
    const int stride = 1 << request.choice("--points", {"all", "half", "corners"});
    SliceShare share(request.text("IN"), request.names().front(), request.region());
    if (request.text("--slices") != "all") share.keep_listed(request.text("--slices"));
    const LoadedFields fields(share, request.text("IN"), request.names());
    const FieldMesh mesh = share.read_mesh(request.mesh_folder(request.text("IN")), request.radius());
    create_directories(folder);
    export_fields(file, mesh, fields.names, fields.values, stride);
    fmt::print("Wrote {}\n", file.string());
  });
}

}  // namespace lehmann
