#include "io/vtk.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <stdexcept>

#include "io/output_file.hpp"
#include "io/xml.hpp"

namespace lehmann::vtk {
namespace {

/// The start of a file, up to the opening of its one main element.
std::string opening(std::string_view type) {
  return fmt::format(
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"{0}\" version=\"1.0\" byte_order=\"{1}\" "
      "header_type=\"UInt64\">\n<{0}>\n",
      type, std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian");
}

std::string array_attributes(std::string_view type, std::string_view name, int components) {
  return fmt::format(R"(type="{}" Name="{}" NumberOfComponents="{}")", type, xml_escaped(name), components);
}

/// The arrays that follow the XML, each after its length in bytes.
class Appendix {
 public:
  /// Gives the element that refers to the array.
  std::string add(const std::string& attributes, std::string_view bytes) {
    std::string element = fmt::format("<DataArray {} format=\"appended\" offset=\"{}\"/>\n", attributes, length_);
    arrays_.push_back(bytes);
    length_ += sizeof(std::uint64_t) + bytes.size();
    return element;
  }

  void write(OutputFile& file) const {
    file.append("<AppendedData encoding=\"raw\">\n_");
    for (const std::string_view bytes : arrays_) {
      file.append(bytes_of(std::array<std::uint64_t, 1>{bytes.size()}));
      file.append(bytes);
    }
    file.append("\n</AppendedData>\n");
  }

 private:
  std::vector<std::string_view> arrays_;
  std::size_t length_ = 0;
};

}  // namespace

void write_grid(const std::filesystem::path& path, const Grid& grid) {
  constexpr std::uint8_t vtk_quad = 9, vtk_hexahedron = 12;
  const bool is_solid = grid.cell_kind == CellKind::hexahedron;
  const std::size_t corners = is_solid ? 8 : 4, points = grid.points.size() / 3, cells = grid.corners.size() / corners;
  bool sizes_agree = grid.points.size() == 3 * points && grid.corners.size() == corners * cells;
  for (const PointArray& array : grid.arrays) sizes_agree &= array.values.size() == array.components * points;
  if (!sizes_agree) throw std::invalid_argument("the arrays for " + path.string() + " do not fit its points and cells");

  const std::vector<std::uint8_t> types(cells, is_solid ? vtk_hexahedron : vtk_quad);
  std::vector<std::int64_t> ends(cells);
  for (std::size_t cell = 0; cell < cells; ++cell) ends[cell] = static_cast<std::int64_t>((cell + 1) * corners);

  Appendix appendix;
  std::string xml = opening("UnstructuredGrid");
  xml += fmt::format("<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n<Points>\n", points, cells);
  xml += appendix.add(array_attributes("Float32", "Points", 3), bytes_of(grid.points));
  xml += "</Points>\n<Cells>\n";
  xml += appendix.add(array_attributes("Int32", "connectivity", 1), bytes_of(grid.corners));
  xml += appendix.add(array_attributes("Int64", "offsets", 1), bytes_of(ends));
  xml += appendix.add(array_attributes("UInt8", "types", 1), bytes_of(types));
  xml += "</Cells>\n<PointData>\n";
  for (const PointArray& array : grid.arrays) {
    xml += appendix.add(array_attributes("Float32", array.name, array.components), bytes_of(array.values));
  }
  xml += "</PointData>\n</Piece>\n</UnstructuredGrid>\n";

  OutputFile file(path);
  file.append(xml);
  appendix.write(file);
  file.append("</VTKFile>\n");
  file.commit();
}

void write_pieces(const std::filesystem::path& path, const std::vector<std::string>& pieces,
                  const std::vector<PointArray>& arrays) {
  std::string xml = opening("PUnstructuredGrid");
  xml +=
      fmt::format("<PPoints>\n<PDataArray {}/>\n</PPoints>\n<PPointData>\n", array_attributes("Float32", "Points", 3));
  for (const PointArray& array : arrays) {
    xml += fmt::format("<PDataArray {}/>\n", array_attributes("Float32", array.name, array.components));
  }
  xml += "</PPointData>\n";
  for (const std::string& piece : pieces) xml += fmt::format("<Piece Source=\"{}\"/>\n", xml_escaped(piece));
  write_file(path, xml + "</PUnstructuredGrid>\n</VTKFile>\n");
}

void write_movie(const std::filesystem::path& path, const std::vector<Frame>& frames) {
  std::string xml = opening("Collection");
  for (const Frame& frame : frames) {
    xml += fmt::format("<DataSet timestep=\"{:.10g}\" file=\"{}\"/>\n", frame.time, xml_escaped(frame.file));
  }
  write_file(path, xml + "</Collection>\n</VTKFile>\n");
}

}  // namespace lehmann::vtk
