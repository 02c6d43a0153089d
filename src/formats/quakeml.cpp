#include "formats/quakeml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "io/text.hpp"
#include "io/xml.hpp"

namespace lehmann {
namespace {

std::string identifier_stem(const Event& event) {
  std::string name = percent_encoded(event.name.empty() ? "unnamed" : event.name, "_-.");
  std::ranges::replace(name, '%', '~');  // the schema has no percent sign
  return "smi:local/" + name;
}

std::string quantity(std::string_view name, double value) {
  return fmt::format("<{0}><value>{1:.12g}</value></{0}>\n", name, value);
}

std::string description(std::string_view text, std::string_view type) {
  return fmt::format("<description><text>{}</text><type>{}</type></description>\n", xml_escaped(text), type);
}

std::string origin(const std::string& identifier, std::string_view type, Instant time, const Focus& location) {
  return fmt::format("<origin publicID=\"{}\">\n<time><value>{}</value></time>\n{}{}{}<type>{}</type>\n</origin>\n",
                     identifier, time.iso(), quantity("latitude", location.latitude),
                     quantity("longitude", std::remainder(location.longitude, 360)),
                     quantity("depth", location.depth / metre), type);
}

std::string magnitude(const std::string& identifier, std::string_view type, double value, const std::string& origin) {
  return fmt::format("<magnitude publicID=\"{}\">\n{}<type>{}</type>\n<originID>{}</originID>\n</magnitude>\n",
                     identifier, quantity("mag", value), type, origin);
}

/// The focal mechanism and the moment magnitude, both marked as preferred.
std::string mechanism(const std::string& stem, const PointSource& source, const std::string& origin) {
  constexpr std::array names = {"Mrr", "Mtt", "Mpp", "Mrt", "Mrp", "Mtp"};
  std::string tensor;
  for (std::size_t i = 0; i < names.size(); ++i) tensor += quantity(names[i], source.moment[i] * dyne_centimetre);
  const std::string magnitude_identifier = stem + "/magnitude#moment_mag";
  return fmt::format(R"(<preferredMagnitudeID>{1}</preferredMagnitudeID>
<preferredFocalMechanismID>{0}/focal_mechanism</preferredFocalMechanismID>
<focalMechanism publicID="{0}/focal_mechanism">
<momentTensor publicID="{0}/momenttensor">
<derivedOriginID>{2}</derivedOriginID>
<momentMagnitudeID>{1}</momentMagnitudeID>
{3}<tensor>
{4}</tensor>
<sourceTimeFunction><type>triangle</type><duration>{5}</duration></sourceTimeFunction>
</momentTensor>
</focalMechanism>
)",
                     stem, magnitude_identifier, origin, quantity("scalarMoment", source.size()), tensor,
                     2 * source.half_duration) +
         magnitude(magnitude_identifier, "Mwc", std::round(100 * moment_magnitude(source.size())) / 100, origin);
}

}  // namespace

std::string quakeml_identifier(const Event& event) { return identifier_stem(event) + "/event"; }

std::string quakeml(const Event& event) {
  const std::string stem = identifier_stem(event), centroid_origin = stem + "/origin#cmtorigin";
  const PointSource centroid = event.centroid();
  std::string body = fmt::format("<preferredOriginID>{}</preferredOriginID>\n<type>{}</type>\n", centroid_origin,
                                 event.is_force ? "other event" : "earthquake");
  body += description(event.name, "earthquake name");
  body += origin(centroid_origin, "centroid", event.time_zero(), centroid.location);
  if (!event.is_force && centroid.size() > 0) body += mechanism(stem, centroid, centroid_origin);
  if (const auto& hypocentre = event.hypocentre) {
    const std::string reference_origin = stem + "/origin#reforigin";
    if (!hypocentre->region.empty()) body += description(hypocentre->region, "region name");
    body += origin(reference_origin, "hypocenter", hypocentre->time, hypocentre->location);
    body += magnitude(stem + "/magnitude#mb", "mb", hypocentre->body_wave_magnitude, reference_origin);
    body += magnitude(stem + "/magnitude#MS", "MS", hypocentre->surface_wave_magnitude, reference_origin);
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<q:quakeml xmlns="http://quakeml.org/xmlns/bed/1.2" xmlns:q="http://quakeml.org/xmlns/quakeml/1.2">
<eventParameters publicID="{}/catalog">
<event publicID="{}">
{}</event>
</eventParameters>
</q:quakeml>
)",
                     stem, quakeml_identifier(event), body);
}

}  // namespace lehmann
