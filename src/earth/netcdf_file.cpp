#include "earth/netcdf_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <numeric>

#include "base/errors.hpp"
#include "io/text.hpp"

#ifdef LEHMANN_HAVE_NETCDF
#include <netcdf.h>
#endif

namespace lehmann {

bool is_netcdf(const std::filesystem::path& path) {
  std::string start(4, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return (start.starts_with("CDF") && start[3] >= 1 && start[3] <= 5) || start == "\x89HDF";
}

void NetcdfFile::fail(const std::string& message, const std::string& allowed) const {
  throw InputError({path_}, message, allowed);
}

#ifdef LEHMANN_HAVE_NETCDF

namespace {

using NetcdfName = std::array<char, NC_MAX_NAME + 1>;

/// Empty if the attribute is not text.
std::string text_attribute(int file, int variable, const char* name) {
  nc_type type = NC_NAT;
  std::size_t length = 0;
  if (nc_inq_att(file, variable, name, &type, &length) != NC_NOERR) return {};
  std::string text;
  if (type == NC_CHAR) {
    text.resize(length);
    nc_get_att_text(file, variable, name, text.data());
    text.resize(std::min(length, text.find('\0')));
  } else if (char* stored = nullptr;
             type == NC_STRING && length == 1 && nc_get_att_string(file, variable, name, &stored) == NC_NOERR) {
    if (stored != nullptr) text = stored;
    nc_free_string(1, &stored);
  }
  return lower_case(trimmed(text));
}

/// Some files spell their numbers as text.
std::vector<double> number_attribute(int file, int variable, const char* name) {
  if (const auto spelled = parse_number(text_attribute(file, variable, name))) return {*spelled};
  std::size_t length = 0;
  if (nc_inq_attlen(file, variable, name, &length) != NC_NOERR) return {};
  std::vector<double> values(length);
  if (nc_get_att_double(file, variable, name, values.data()) != NC_NOERR) return {};
  return values;
}

}  // namespace

// An absolute path keeps the library from taking a name for a URL.
NetcdfFile::NetcdfFile(const std::filesystem::path& path) : path_(path.string()) {
  check(nc_open(std::filesystem::absolute(path).lexically_normal().c_str(), NC_NOWRITE, &id_));
}

NetcdfFile::~NetcdfFile() { nc_close(id_); }

void NetcdfFile::check(int status) const {
  if (status != NC_NOERR) fail(std::string("cannot be read as netCDF: ") + nc_strerror(status));
}

std::string NetcdfFile::text(const char* attribute) const { return text_attribute(id_, NC_GLOBAL, attribute); }

std::vector<NetcdfVariable> NetcdfFile::variables() const {
  int count = 0;
  check(nc_inq_nvars(id_, &count));
  std::vector<NetcdfVariable> found;
  for (int id = 0; id < count; ++id) {
    NetcdfName name{};
    nc_type type = NC_NAT;
    int rank = 0, attributes = 0;
    check(nc_inq_var(id_, id, name.data(), &type, &rank, nullptr, &attributes));
    if (type == NC_CHAR || type >= NC_STRING) continue;
    NetcdfVariable variable{id, lower_case(name.data()), std::vector<int>(rank), std::vector<std::size_t>(rank)};
    check(nc_inq_vardimid(id_, id, variable.dimensions.data()));
    for (int i = 0; i < rank; ++i) check(nc_inq_dimlen(id_, variable.dimensions[i], &variable.lengths[i]));
    for (int i = 0; i < attributes; ++i) {
      check(nc_inq_attname(id_, id, i, name.data()));
      variable.texts[lower_case(name.data())] = text_attribute(id_, id, name.data());
    }
    found.push_back(std::move(variable));
  }
  return found;
}

std::vector<double> NetcdfFile::read(const NetcdfVariable& variable) const {
  std::vector<double> values(
      std::accumulate(variable.lengths.begin(), variable.lengths.end(), std::size_t{1}, std::multiplies()));
  check(nc_get_var_double(id_, variable.id, values.data()));

  const auto numbers = [&](const char* name) { return number_attribute(id_, variable.id, name); };
  const auto scale = numbers("scale_factor"), offset = numbers("add_offset");
  std::vector<double> marks = numbers("missing_value");
  for (const double mark : numbers("_FillValue")) marks.push_back(mark);
  for (double& value : values) {
    // A mark may be of another precision than the values. Those never written are near 1e37.
    const auto is_mark = [&](double mark) { return std::abs(value - mark) <= 1e-7 * std::abs(mark); };
    if (!(std::abs(value) < 1e30) || std::ranges::any_of(marks, is_mark)) value = NAN;
    if (!scale.empty()) value *= scale.front();
    if (!offset.empty()) value += offset.front();
  }
  return values;
}

#else

NetcdfFile::NetcdfFile(const std::filesystem::path& path) : path_(path.string()) {
  fail("is a netCDF file, but this build of Lehmann has no netCDF",
       "other formats, or install netCDF (libnetcdf-dev) and build again with -DLEHMANN_NETCDF=ON");
}
NetcdfFile::~NetcdfFile() = default;
std::string NetcdfFile::text(const char* /*attribute*/) const { return {}; }
std::vector<NetcdfVariable> NetcdfFile::variables() const { return {}; }
std::vector<double> NetcdfFile::read(const NetcdfVariable& /*variable*/) const { return {}; }

#endif

}  // namespace lehmann
