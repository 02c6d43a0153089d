/// The published radial models that are tables. Each file in data/ names its source.
#include "earth/radial_model.hpp"
#include "earth/radial_table.hpp"

namespace lehmann {
namespace embedded {
extern const std::string_view ak135f_table, model_1066a_table, stw105_table;
}

namespace {

RadialModel built_in_table(const std::string& name, std::string_view table) {
  ModelText text(name, std::string(table));
  return read_radial_table(text, name).model;
}

}  // namespace

RadialModel ak135f() { return built_in_table("ak135-f", embedded::ak135f_table); }
RadialModel model_1066a() { return built_in_table("1066a", embedded::model_1066a_table); }
RadialModel stw105() { return built_in_table("STW105", embedded::stw105_table); }

}  // namespace lehmann
