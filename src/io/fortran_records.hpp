/// Fortran's sequential unformatted files. A record is its length in bytes as an int32, the bytes, and the length
/// again, all in the machine's byte order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/output_file.hpp"

namespace lehmann {

inline constexpr std::size_t longest_record = 2'147'483'639;  ///< gfortran splits longer ones.
inline constexpr std::size_t record_marker_bytes = sizeof(std::int32_t);

/// What stands before and after a record of so many bytes. Throws std::length_error above `longest_record`.
std::string record_marker(std::size_t bytes);

void append_record(OutputFile& file, std::string_view bytes);
void append_record(std::string& buffer, std::string_view bytes);

/// The records in the `bytes` of a file, which messages call `file`. Throws InputError if one is damaged.
std::vector<std::string_view> split_records(std::string_view bytes, const std::string& file);

}  // namespace lehmann
