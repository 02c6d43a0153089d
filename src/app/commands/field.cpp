/// `lehmann field`: work on models and kernels. docs/fields.md has the methods.
#include "app/field_operations.hpp"

namespace lehmann {
namespace {

std::vector<Command> field_commands() {
  const Parameter names{"NAMES", "The fields, separated by commas, such as alpha_kernel,beta_kernel"};
  const Parameter in{"IN", "The folder of their slice files"}, out{"OUT", "The folder to write to"};
  const Parameter region{"--region", "1 crust and mantle, 2 outer core, 3 inner core", "1"};
  const Parameter suffix{"--suffix", "What to add to the names of the results", ""};
  const Parameter mesh{"--mesh", "The folder of solver_data.bin (default: that of the fields, or LOCAL_PATH)", ""};
  const Parameter radius{"--radius", "The planet's radius in km", "6371"};
  const Parameter from{"--from", "The folder of that field (default: IN)", ""};
  return {
      {"field", "Sum, smooth, update, interpolate and export models and kernels"},
      {"field sum",
       "Add up the fields of several folders",
       {names, out, {.name = "IN", .help = "The folders of the terms", .repeats = true}, region, suffix},
       sum_fields},
      {"field smooth",
       "Take a weighted mean of the volume around each point",
       {{"HORIZONTAL", "The horizontal width in km: a Gaussian's standard deviation, or the Laplacian's length"},
        {"VERTICAL", "The vertical width in km"},
        names,
        in,
        out,
        {"--filter", "gaussian or laplacian", "gaussian"},
        {"--growth", "The power of PREM's P speed by which the widths grow with depth", "0"},
        {"--backend", "auto, cpu, cuda or opencl", "auto"},
        mesh,
        radius,
        region,
        suffix},
       smooth_fields},
      {"field clip",
       "Limit the values to a range",
       {{"MIN", "The least value"}, {"MAX", "The largest value"}, names, in, out, region, suffix},
       clip_fields},
      {"field mask",
       "Multiply by another field",
       {names, in, out, {"--mask", "The factor's name", "mask_source"}, from, region, suffix},
       mask_fields},
      {"field precondition",
       "Divide by the approximate Hessian, scaled to a largest value of 1",
       {names,
        in,
        out,
        {"--hessian", "Its name", "hess_kernel"},
        from,
        {"--water-level", "What is added to it", "1e-3"},
        region,
        suffix},
       precondition_fields},
      {"field dot",
       "Print the integral over the volume, in km³, of the fields' products",
       {names,
        {"FIRST", "The folder of the first factors"},
        {"SECOND", "The folder of the second factors"},
        {"--with", "The names of the second factors (default: NAMES)", ""},
        mesh,
        radius,
        region},
       print_inner_products},
      {"field update",
       "Step a model against a gradient, as m exp(-length K)",
       {{"STEP", "The largest change of a logarithm, such as 0.02"},
        {"NAMES", "The model's fields, separated by commas"},
        {"MODEL", "Their folder"},
        {"KERNELS", "A kernel for each of them"},
        {"GRADIENT", "Their folder"},
        out,
        region,
        suffix},
       update_fields},
      {"field interpolate",
       "Carry fields to another mesh",
       {names,
        {"OLD_MESH", "The folder of their solver_data.bin"},
        in,
        {"NEW_MESH", "The folder of the other mesh's"},
        out,
        radius,
        region,
        suffix},
       interpolate_fields},
      {"field export",
       "Write one file for ParaView",
       {names,
        in,
        {"FILE", "A name that ends in .vtu, .vtk or .vtkhdf"},
        {"--points", "Which of an element's points to keep: all, half (every other) or corners", "half"},
        {"--slices", "A file with a slice's number on each line, or all", "all"},
        mesh,
        radius,
        region},
       export_field_file},
  };
}

const Registration field_registration(Section::tools, field_commands());

}  // namespace
}  // namespace lehmann
