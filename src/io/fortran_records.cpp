#include "io/fortran_records.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <stdexcept>

#include "base/errors.hpp"

namespace lehmann {

std::string record_marker(std::size_t bytes) {
  if (bytes > longest_record) {
    throw std::length_error(fmt::format("a Fortran record holds at most {} bytes, not {}", longest_record, bytes));
  }
  return std::string(bytes_of(std::array{static_cast<std::int32_t>(bytes)}));
}

void append_record(OutputFile& file, std::string_view bytes) {
  const std::string marker = record_marker(bytes.size());
  file.append(marker);
  file.append(bytes);
  file.append(marker);
}

void append_record(std::string& buffer, std::string_view bytes) {
  const std::string marker = record_marker(bytes.size());
  buffer.append(marker).append(bytes).append(marker);
}

std::vector<std::string_view> split_records(std::string_view bytes, const std::string& file) {
  std::vector<std::string_view> records;
  while (!bytes.empty()) {
    const std::string_view marker = bytes.substr(0, record_marker_bytes);
    std::uint32_t length = 0;
    std::memcpy(&length, marker.data(), marker.size());
    const std::size_t end = length + 2 * record_marker_bytes;
    if (end > bytes.size() || bytes.substr(end - record_marker_bytes, record_marker_bytes) != marker) {
      throw InputError({file}, fmt::format("record {} is cut short or damaged", records.size() + 1),
                       "Fortran records with 4-byte markers, in this machine's byte order");
    }
    records.push_back(bytes.substr(record_marker_bytes, length));
    bytes.remove_prefix(end);
  }
  return records;
}

}  // namespace lehmann
