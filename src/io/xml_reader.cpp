#include "io/xml_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "io/text.hpp"

#ifdef LEHMANN_HAVE_EXPAT
#include <expat.h>
#endif

namespace lehmann {
namespace {

/// Where the first tag should be: after a byte-order mark and blank lines.
std::size_t start_of_document(std::string_view text) {
  return std::min(text.size(), text.find_first_not_of(" \t\r\n", text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
}

}  // namespace

const XmlElement* XmlElement::find(std::string_view path) const {
  const std::size_t slash = path.find('/');
  const auto found =
      std::ranges::find_if(children, [&](const XmlElement& child) { return child.name == path.substr(0, slash); });
  if (found == children.end()) return nullptr;
  return slash == std::string_view::npos ? &*found : found->find(path.substr(slash + 1));
}

std::vector<const XmlElement*> XmlElement::all(std::string_view child_name) const {
  std::vector<const XmlElement*> found;
  for (const XmlElement& child : children) {
    if (child.name == child_name) found.push_back(&child);
  }
  return found;
}

std::string_view XmlElement::text_of(std::string_view path) const {
  const XmlElement* element = find(path);
  return element != nullptr ? element->text : std::string_view();
}

std::string_view XmlElement::attribute(std::string_view attribute_name) const {
  for (const auto& [key, value] : attributes) {
    if (key == attribute_name) return value;
  }
  return {};
}

bool starts_as_xml(std::string_view text) { return text.substr(start_of_document(text)).starts_with('<'); }

#ifdef LEHMANN_HAVE_EXPAT

namespace {

constexpr char namespace_separator = ' ';

/// Takes Expat's events.
struct TreeBuilder {
  static constexpr std::size_t deepest = 32;

  XML_Parser parser;
  const XmlVocabulary& wanted;
  int lines_before;
  std::vector<XmlElement> open{1};  ///< The document, and the kept elements that have not yet ended.
  std::size_t dropped_depth = 0;

  [[nodiscard]] int line() const { return lines_before + static_cast<int>(XML_GetCurrentLineNumber(parser)); }

  void start(std::string_view full_name, const char** attributes) {
    const std::string_view name = full_name.substr(full_name.rfind(namespace_separator) + 1);
    const auto is_wanted = [&] {
      return (name == full_name || full_name.starts_with(wanted.namespace_start)) &&
             std::ranges::contains(wanted.names, name);
    };
    if (dropped_depth > 0 || open.size() > deepest || (open.size() > 1 && !is_wanted())) {
      ++dropped_depth;
      return;
    }
    open.push_back({.name = std::string(name), .line = line()});
    for (; *attributes != nullptr; attributes += 2) open.back().attributes.emplace_back(attributes[0], attributes[1]);
  }

  void add_text(std::string_view text) {
    const bool is_indentation = open.back().text.empty() && text.find_first_not_of(" \t\n") == std::string_view::npos;
    if (dropped_depth == 0 && !is_indentation) open.back().text += text;
  }

  void end() {
    if (dropped_depth > 0) {
      --dropped_depth;
      return;
    }
    XmlElement element = std::move(open.back());
    open.pop_back();
    std::replace(element.text.begin(), element.text.end(), '\n', ' ');
    element.text = std::string(trimmed(element.text));
    open.back().children.push_back(std::move(element));
  }
};

}  // namespace

XmlElement parse_xml(std::string_view text, const std::string& file, const XmlVocabulary& wanted) {
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(
      XML_ParserCreateNS(nullptr, namespace_separator), XML_ParserFree);
  if (!parser) throw std::bad_alloc();
  const std::size_t start = start_of_document(text);  // XML allows nothing before its declaration; editors do
  TreeBuilder builder{parser.get(), wanted, static_cast<int>(std::count(text.begin(), text.begin() + start, '\n'))};
  text.remove_prefix(start);

  XML_SetUserData(parser.get(), &builder);
  XML_SetElementHandler(
      parser.get(),
      [](void* tree, const char* name, const char** pairs) { static_cast<TreeBuilder*>(tree)->start(name, pairs); },
      [](void* tree, const char* /*name*/) { static_cast<TreeBuilder*>(tree)->end(); });
  XML_SetCharacterDataHandler(parser.get(), [](void* tree, const char* characters, int count) {
    static_cast<TreeBuilder*>(tree)->add_text({characters, static_cast<std::size_t>(count)});
  });
  do {  // in pieces, because Expat copies what it is given
    const std::string_view piece = text.substr(0, std::size_t{1} << 24);
    text.remove_prefix(piece.size());
    const int is_last = text.empty() ? 1 : 0;
    if (XML_Parse(parser.get(), piece.data(), static_cast<int>(piece.size()), is_last) == XML_STATUS_OK) continue;
    throw InputError({file, builder.line()},
                     fmt::format("the XML is broken at column {}: {}", XML_GetCurrentColumnNumber(parser.get()) + 1,
                                 XML_ErrorString(XML_GetErrorCode(parser.get()))),
                     "one whole, well-formed document");
  } while (!text.empty());
  return std::move(builder.open.front().children.front());
}

#else

XmlElement parse_xml(std::string_view /*text*/, const std::string& file, const XmlVocabulary& /*wanted*/) {
  throw InputError({file}, "is XML, and this program was built without Expat",
                   "one of the text formats, or a build on a machine with libexpat1-dev");
}

#endif

}  // namespace lehmann
