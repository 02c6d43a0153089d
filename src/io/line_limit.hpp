/// A limit on a text file's lines, which take more memory than its bytes if they are short.
#pragma once

#include <algorithm>
#include <string>

#include "io/text.hpp"

namespace lehmann {

/// `read_file`, for a text that may have one line for every 32 of `most_bytes`.
inline std::string read_limited_text(const std::filesystem::path& path, std::size_t most_bytes) {
  std::string text = read_file(path, most_bytes);
  const auto count = [&](char end) { return static_cast<std::size_t>(std::ranges::count(text, end)); };
  const std::size_t lines = std::max(count('\n'), count('\r')), most_lines = most_bytes / 32;
  if (lines <= most_lines) return text;
  throw InputError({path.string()}, "has " + std::to_string(lines) + " lines", "at most " + std::to_string(most_lines));
}

}  // namespace lehmann
