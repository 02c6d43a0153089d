/// `lehmann field sample`
#include <fmt/format.h>

#include "app/field_operations.hpp"
#include "base/units.hpp"
#include "fields/sampling.hpp"
#include "formats/fields.hpp"

namespace lehmann {
namespace {

std::vector<MapPlace> read_map_places(const std::string& file) {
  const std::string text = read_text_file(file, std::size_t{1} << 30);
  Diagnostics diagnostics;
  std::vector<MapPlace> places;
  for (const Line& line : content_lines(text)) {
    const std::vector<std::string_view> columns = split_columns(line.text, 3);
    const Place place{file, line.number};
    if (columns.size() != 3) {
      diagnostics.error(place, fmt::format("{} has {} columns", in_quotes(line.text), columns.size()),
                        "latitude, longitude and depth in km");
      continue;
    }
    const auto read = [&](const Field& field, int at) {
      return field.read(columns[at], place, "a place", diagnostics);
    };
    places.push_back({direction_at(read(latitude_field, 0) * degree, read(longitude_field, 1) * degree),
                      read({"depth", "km", 0, 1e5}, 2)});
  }
  diagnostics.throw_errors();
  return places;
}

void print_samples(const FieldRequest& request) {
  request.on_root([&] {
    const std::vector<MapPlace> places = read_map_places(request.text("PLACES"));
    const SliceShare share(request.text("IN"), request.names().front(), SliceRegion::crust_and_mantle);
    const LoadedFields fields(share, request.text("IN"), request.names());
    const FieldMesh mesh = share.read_mesh(request.mesh_folder(request.text("IN")), request.radius());
    if (mesh.elements() == 0) throw request.refusal("IN", "fields of a mesh that has elements");
    const std::vector<FieldValues> samples = sample_fields(mesh, fields.values, places);
    for (std::size_t i = 0; i < places.size(); ++i) {
      for (const FieldValues& field : samples) fmt::print("{}{}", field[i], &field == &samples.back() ? '\n' : ' ');
    }
  });
}

const Registration sample_registration(
    Section::tools,
    {{"field sample",
      "Print the values in crust and mantle at a list of places",
      {{"NAMES", "The fields, separated by commas"},
       {"IN", "The folder of their slice files"},
       {"PLACES", "A file with geocentric latitude, longitude and depth in km on each line"},
       {"--mesh", "The folder of solver_data.bin (default: that of the fields, or LOCAL_PATH)", ""},
       {"--radius", "The planet's radius in km", "6371"}},
      print_samples,
      "Each place gets a line, with nan if it is outside the mesh. Depth counts from the local surface."}});

}  // namespace
}  // namespace lehmann
