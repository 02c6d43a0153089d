#include "base/errors.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lehmann {
namespace {

std::string describe(const Place& place, std::string_view kind, const std::string& message,
                     const std::string& allowed) {
  std::string text = place.file;
  if (place.line > 0) text += fmt::format(":{}", place.line);
  text += fmt::format("{}{}: {}", text.empty() ? "" : ": ", kind, message);
  if (!allowed.empty()) text += "\n    allowed: " + allowed;
  return text;
}

}  // namespace

InputError::InputError(const Place& place, const std::string& message, const std::string& allowed)
    : std::runtime_error(describe(place, "error", message, allowed)) {}

void Diagnostics::error(const Place& place, const std::string& message, const std::string& allowed) {
  // A large file of the wrong kind would take minutes, and many times its size in memory.
  constexpr std::size_t most_sought = 100'000;
  errors_.push_back(describe(place, "error", message, allowed));
  if (errors_.size() == most_sought) throw_errors();
}

void Diagnostics::error(const InputError& caught) { errors_.emplace_back(caught.what()); }

void Diagnostics::warning(const Place& place, const std::string& message) {
  warnings_.push_back(describe(place, "warning", message, {}));
}

void Diagnostics::throw_errors() const {
  if (errors_.empty()) return;
  constexpr std::size_t most = 200;
  const std::size_t shown = std::min(errors_.size(), most);
  std::string text = fmt::format("{}", fmt::join(errors_.data(), errors_.data() + shown, "\n"));
  if (shown < errors_.size()) text += fmt::format("\nand {} more errors", errors_.size() - shown);
  throw InputError(text);
}

}  // namespace lehmann
