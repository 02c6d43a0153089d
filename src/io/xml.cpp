#include "io/xml.hpp"

#include <fmt/format.h>

#include <cwchar>
#include <locale>

namespace lehmann {
namespace {

constexpr char32_t replacement_character = 0xFFFD;

/// Takes one character from the front of a UTF-8 text.
char32_t take_character(std::string_view& text) {
  static const auto& decoder = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const auto* begin = reinterpret_cast<const char8_t*>(text.data());
  const char8_t* next = begin;
  char32_t character = replacement_character;
  char32_t* written = nullptr;
  std::mbstate_t state{};
  decoder.in(state, begin, begin + text.size(), next, &character, &character + 1, written);
  text.remove_prefix(next == begin ? 1 : next - begin);
  return character;
}

bool is_xml_character(char32_t c) {
  return c == '\t' || c == '\n' || (c >= ' ' && c < 0xD800) || (c >= 0xE000 && c <= 0xFFFD) || c >= 0x10000;
}

}  // namespace

std::string xml_escaped(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const char32_t c = take_character(text);
    if (c >= ' ' && c <= '~' && !std::u32string_view(U"<>&\"'").contains(c)) {
      escaped += static_cast<char>(c);
    } else {
      escaped += fmt::format("&#{};", static_cast<unsigned>(is_xml_character(c) ? c : replacement_character));
    }
  }
  return escaped;
}

}  // namespace lehmann
