/// The files of PRINT_SOURCE_TIME_FUNCTION.
#pragma once

#include "formats/run_directory.hpp"

namespace lehmann {

/// plot_source_time_function.txt and plot_source_spectrum.txt in the output folder, which has to exist. Several
/// sources are given as one: the mean of their functions, weighted by size.
void write_source_plots(const RunDirectory& run);

}  // namespace lehmann
