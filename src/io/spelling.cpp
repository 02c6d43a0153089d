#include "io/spelling.hpp"

#include "io/text.hpp"

namespace lehmann {

std::optional<std::size_t> nearest_word(std::string_view word, std::span<const std::string> known) {
  constexpr std::size_t longest_word = 64;
  if (word.size() > longest_word) return std::nullopt;
  const std::string wanted = lower_case(word);
  std::optional<std::size_t> nearest;
  std::size_t least = word.size() < 6 ? 2 : 3;  // two slips turn a short word into any other
  for (std::size_t i = 0; i < known.size(); ++i) {
    const std::size_t distance = edit_distance(wanted, lower_case(known[i]));
    if (distance < least) least = distance, nearest = i;
  }
  return nearest;
}

std::string suggestion(std::string_view word, std::span<const std::string> known) {
  const std::optional<std::size_t> nearest = nearest_word(word, known);
  return nearest ? ": is it " + known[*nearest] + '?' : "";
}

}  // namespace lehmann
