/// What a user meant by a word that is not known.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace lehmann {

/// The place of the known word that `word` is likely a misspelling of, in any letter case. Nothing if none is near.
std::optional<std::size_t> nearest_word(std::string_view word, std::span<const std::string> known);

/// ": is it run?", to end a message about an unknown word. Empty if none is near.
std::string suggestion(std::string_view word, std::span<const std::string> known);

}  // namespace lehmann
