/// Text for XML documents.
#pragma once

#include <string>
#include <string_view>

namespace lehmann {

/// Any bytes as the content of an element or of an attribute in double quotes. What XML cannot hold, such as control
/// characters and bytes that are not UTF-8, becomes the replacement character.
std::string xml_escaped(std::string_view text);

}  // namespace lehmann
