#include "formats/model_names.hpp"

#include "io/text.hpp"

namespace lehmann {

std::optional<NamedModel> load_model(const ModelRequest& request, Diagnostics& diagnostics) {
  const std::string name = lower_case(request.name);
  const PremOptions options{.anisotropic = name.starts_with("1d_transversely"),
                            .one_crust = name.ends_with("_onecrust")};
  if (name.find("isotropic_prem") == std::string::npos) {
    diagnostics.error(request.place, "MODEL = " + request.name + " is not supported");
    return std::nullopt;
  }
  NamedModel model{.earth = EarthModel(prem(options))};
  model.crust_kind = options.one_crust ? CrustKind::one_layer : CrustKind::layered;
  model.cutoff_depths.assign(nominal_cutoff_depths.begin(), nominal_cutoff_depths.end());
  model.radially_anisotropic = options.anisotropic;
  return model;
}

}  // namespace lehmann
