/// The work of each command of `lehmann field`. field_commands.cpp names their parameters. All ranks take part.
#pragma once

#include "app/field_request.hpp"

namespace lehmann {

void sum_fields(const FieldRequest& request);
void clip_fields(const FieldRequest& request);
void mask_fields(const FieldRequest& request);
void precondition_fields(const FieldRequest& request);
void print_inner_products(const FieldRequest& request);
void update_fields(const FieldRequest& request);
void smooth_fields(const FieldRequest& request);
void interpolate_fields(const FieldRequest& request);
void export_field_file(const FieldRequest& request);

/// The largest magnitude in the whole mesh, of which these are one rank's parts.
double largest_on_any_rank(const FieldRequest& request, std::span<const FieldValues> fields);

/// One rank's part of some fields of one folder.
struct LoadedFields {
  /// Throws InputError, and sends no messages.
  LoadedFields(const FieldRequest& request, const std::filesystem::path& folder, const std::vector<std::string>& list);
  /// They have to have the slices of `layout`.
  LoadedFields(SliceShare layout, const std::filesystem::path& folder, std::vector<std::string> list);

  SliceShare share;
  std::vector<std::string> names;
  std::vector<FieldValues> values;

  void move_to(FieldResults& results);
};

}  // namespace lehmann
