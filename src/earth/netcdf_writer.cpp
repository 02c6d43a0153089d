#include "earth/netcdf_writer.hpp"

#include <cmath>
#include <stdexcept>
#include <utility>

#ifdef LEHMANN_HAVE_NETCDF
#include <netcdf.h>
#endif

namespace lehmann {

#ifdef LEHMANN_HAVE_NETCDF

bool NetcdfWriter::is_available() { return true; }

NetcdfWriter::NetcdfWriter(const std::filesystem::path& path, const std::vector<NetcdfAxis>& axes,
                           const std::vector<std::string>& fields)
    : pending_(path) {
  const auto set_text = [&](int variable, const char* name, const std::string& text) {
    check(nc_put_att_text(id_, variable, name, text.size(), text.data()));
  };
  check(nc_create(pending_.temporary_path().c_str(), NC_CLOBBER | NC_64BIT_OFFSET, &id_));
  check(nc_set_fill(id_, NC_NOFILL, nullptr));
  set_text(NC_GLOBAL, "Conventions", "CF-1.8");
  std::vector<int> dimensions(axes.size()), coordinates(axes.size());
  for (std::size_t a = 0; a < axes.size(); ++a) {
    check(nc_def_dim(id_, axes[a].name.c_str(), axes[a].values.size(), &dimensions[a]));
    check(nc_def_var(id_, axes[a].name.c_str(), NC_DOUBLE, 1, &dimensions[a], &coordinates[a]));
    set_text(coordinates[a], "units", axes[a].units);
    if (axes[a].points_down) set_text(coordinates[a], "positive", "down");
  }
  for (const std::string& field : fields) {
    constexpr float missing = NAN;
    int variable = 0;
    check(nc_def_var(id_, field.c_str(), NC_FLOAT, static_cast<int>(axes.size()), dimensions.data(), &variable));
    check(nc_put_att_float(id_, variable, "_FillValue", NC_FLOAT, 1, &missing));
  }
  check(nc_enddef(id_));
  for (std::size_t a = 0; a < axes.size(); ++a) check(nc_put_var_double(id_, coordinates[a], axes[a].values.data()));
}

NetcdfWriter::~NetcdfWriter() {
  if (id_ >= 0) nc_abort(id_);
}

void NetcdfWriter::write(const std::string& field, std::span<const float> values) {
  int variable = 0;
  check(nc_inq_varid(id_, field.c_str(), &variable));
  check(nc_put_var_float(id_, variable, values.data()));
}

void NetcdfWriter::commit() {
  check(nc_close(std::exchange(id_, -1)));
  pending_.commit();
}

void NetcdfWriter::check(int status) {
  if (status == NC_NOERR) return;
  if (id_ >= 0) nc_abort(std::exchange(id_, -1));
  throw std::runtime_error("cannot write " + pending_.path().string() + ": " + nc_strerror(status));
}

#else

bool NetcdfWriter::is_available() { return false; }
NetcdfWriter::NetcdfWriter(const std::filesystem::path& path, const std::vector<NetcdfAxis>& /*axes*/,
                           const std::vector<std::string>& /*fields*/)
    : pending_(path) {
  throw std::runtime_error("cannot write " + path.string() + ": this build of Lehmann has no netCDF");
}
NetcdfWriter::~NetcdfWriter() = default;
void NetcdfWriter::write(const std::string& /*field*/, std::span<const float> /*values*/) {}
void NetcdfWriter::commit() {}

#endif

}  // namespace lehmann
