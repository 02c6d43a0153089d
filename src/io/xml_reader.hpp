/// XML documents as trees whose elements know their lines. Expat does the parsing.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lehmann {

struct XmlElement {
  std::string name;  ///< Without its namespace.
  std::string text;  ///< Trimmed, in UTF-8.
  int line = 0;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::vector<XmlElement> children;

  /// The first descendant along a path such as "depth/value". Null if there is none.
  [[nodiscard]] const XmlElement* find(std::string_view path) const;
  /// The children of this name.
  [[nodiscard]] std::vector<const XmlElement*> all(std::string_view child_name) const;
  // These are empty if there is no such thing.
  [[nodiscard]] std::string_view text_of(std::string_view path) const;
  [[nodiscard]] std::string_view attribute(std::string_view attribute_name) const;
};

/// What a reader wants of a document. Every other element is dropped with all that it holds, which is most of a file.
struct XmlVocabulary {
  std::string_view namespace_start;  ///< An element may also have no namespace.
  std::span<const std::string_view> names;
};

/// Whether the first thing in a text is a tag.
bool starts_as_xml(std::string_view text);

/// The root, whatever its name. Throws InputError, which calls the text `file`, unless it is well formed. No external
/// entity is read.
XmlElement parse_xml(std::string_view text, const std::string& file, const XmlVocabulary& wanted);

}  // namespace lehmann
