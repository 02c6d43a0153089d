/// The files of a mantle flow, as docs/flow.md describes them. Every rank takes part in writing each.
#pragma once

#include "flow/convection.hpp"
#include "formats/citcoms_input.hpp"

namespace lehmann {

/// The present step's pictures, with movies of all such steps so far, and its geoid.
void write_flow_step(const FlowInput& input, flow::Convection& convection);

/// Vrms, the mean temperature and the Nusselt numbers of every step.
void write_flow_history(const FlowInput& input, const flow::Convection& convection);

/// The temperature's anomalies as those of vs, in a file for MODEL = PPM.
void write_flow_as_model(const std::filesystem::path& path, const FlowInput& input, flow::Convection& convection);

}  // namespace lehmann
