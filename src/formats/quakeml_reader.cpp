/// The source of a QuakeML event. Its units are SI: depths in m, moments in N m.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/units.hpp"
#include "formats/source_files.hpp"
#include "formats/timestamp.hpp"
#include "io/xml_reader.hpp"

namespace lehmann {
namespace {

// clang-format off
constexpr std::string_view quakeml_names[] = {
  "eventParameters", "event", "description", "text", "type", "value", "preferredOriginID", "preferredFocalMechanismID",
  "origin", "time", "latitude", "longitude", "depth", "magnitude", "mag",
  "focalMechanism", "triggeringOriginID", "nodalPlanes", "nodalPlane1", "strike", "dip", "rake",
  "momentTensor", "derivedOriginID", "scalarMoment", "sourceTimeFunction", "duration",
  "tensor", "Mrr", "Mtt", "Mpp", "Mrt", "Mrp", "Mtp"};
// clang-format on

using Elements = std::vector<const XmlElement*>;

template <class Test>
const XmlElement* first_that(const Elements& elements, Test test) {
  const auto found = std::ranges::find_if(elements, [&](const XmlElement* one) { return test(*one); });
  return found == elements.end() ? nullptr : *found;
}

const XmlElement* with_identifier(const Elements& elements, std::string_view identifier) {
  return first_that(elements,
                    [&](auto& one) { return !identifier.empty() && one.attribute("publicID") == identifier; });
}

/// Types are compared in lower case, and by their start: Mww is an Mw.
const XmlElement* with_type(const Elements& elements, std::string_view type) {
  return first_that(elements, [&](auto& one) { return lower_case(one.text_of("type")).starts_with(type); });
}

const XmlElement* first_present(const Elements& candidates) {
  const auto found = std::ranges::find_if(candidates, [](auto* one) { return one != nullptr; });
  return found == candidates.end() ? nullptr : *found;
}

/// The earthquake's name; or else the last part of its identifier, such as us7000abcd.
std::string quakeml_name(const XmlElement& event) {
  if (const XmlElement* name = with_type(event.all("description"), "earthquake name")) {
    if (!name->text_of("text").empty()) return std::string(name->text_of("text"));
  }
  std::string_view identifier = event.attribute("publicID");
  constexpr std::string_view query = "eventid=", suffix = "/event";
  if (const std::size_t at = lower_case(identifier).find(query); at != std::string::npos) {
    identifier.remove_prefix(at + query.size());
    return std::string(identifier.substr(0, identifier.find('&')));
  }
  if (identifier.ends_with(suffix)) identifier.remove_suffix(suffix.size());
  return std::string(identifier.substr(identifier.rfind('/') + 1));
}

/// Mrr to Mtp of slip on a plane, for a scalar moment of 1 and angles in radians (Aki & Richards 2002, box 4.4).
std::array<double, 6> double_couple(double strike, double dip, double rake) {
  // On the axes up, south and east.
  const Vec3 along{0, -std::cos(strike), std::sin(strike)};
  const Vec3 normal{std::cos(dip), std::sin(dip) * std::sin(strike), std::sin(dip) * std::cos(strike)};
  const Vec3 slip = std::cos(rake) * along + std::sin(rake) * cross(normal, along);
  const auto moment = [&](int i, int j) { return normal[i] * slip[j] + normal[j] * slip[i]; };
  return {moment(0, 0), moment(1, 1), moment(2, 2), moment(0, 1), moment(0, 2), moment(1, 2)};
}

class QuakemlEvent {
 public:
  QuakemlEvent(const XmlElement& event, const std::string& file, Diagnostics& diagnostics)
      : event_(event), file_(file), diagnostics_(diagnostics), owner_("event " + in_quotes(quakeml_name(event))) {}

  Event read() {
    const std::size_t errors_before = diagnostics_.errors().size();
    const XmlElement* mechanism = chosen_mechanism();
    const Elements origins = event_.all("origin");
    if (mechanism == nullptr || origins.empty()) {
      diagnostics_.error({file_, event_.line},
                         fmt::format("{} has no {}", owner_, mechanism == nullptr ? "moment tensor" : "origin"),
                         "an origin, and a focalMechanism with a tensor, or with nodal planes and a moment or an Mw");
      return {};
    }
    const XmlElement* preferred = with_identifier(origins, event_.text_of("preferredOriginID"));
    const XmlElement& centroid =
        *first_present({with_identifier(origins, mechanism->text_of("momentTensor/derivedOriginID")),
                        with_type(origins, "centroid"), preferred, origins.front()});
    const XmlElement& start = *first_present({with_identifier(origins, mechanism->text_of("triggeringOriginID")),
                                              with_type(origins, "hypocenter"), preferred, &centroid});

    PointSource source = source_at(centroid);
    source.moment = moment_of(*mechanism);
    const Instant time = time_of(centroid);
    Event event{.name = quakeml_name(event_)};
    event.hypocentre = hypocentre_at(start, &start == &centroid ? time : time_of(start), source.location);
    source.time_shift = 1e-6 * static_cast<double>(time.microseconds - event.hypocentre->time.microseconds);
    if (diagnostics_.errors().size() > errors_before) return {};
    source.half_duration = half_duration_of(*mechanism, source);
    event.sources = {source};
    return event;
  }

 private:
  /// A tensor goes before nodal planes, and then the preferred before the others.
  [[nodiscard]] const XmlElement* chosen_mechanism() const {
    Elements mechanisms = event_.all("focalMechanism");
    if (const XmlElement* preferred = with_identifier(mechanisms, event_.text_of("preferredFocalMechanismID"))) {
      mechanisms.insert(mechanisms.begin(), preferred);
    }
    return first_present({first_that(mechanisms, [](auto& one) { return one.find("momentTensor/tensor") != nullptr; }),
                          first_that(mechanisms, [&](auto& one) {
                            return one.find("nodalPlanes/nodalPlane1") != nullptr &&
                                   (one.find("momentTensor/scalarMoment") != nullptr || magnitude("mw") != nullptr);
                          })});
  }

  [[nodiscard]] const XmlElement* magnitude(std::string_view type) const {
    return with_type(event_.all("magnitude"), type);
  }

  /// The value of the quantity that has the field's name.
  const XmlElement* value_of(const XmlElement& parent, std::string_view name) {
    const XmlElement* value = parent.find(fmt::format("{}/value", name));
    if (value == nullptr) {
      diagnostics_.error({file_, parent.line}, fmt::format("the {} of {} has no {}", parent.name, owner_, name),
                         fmt::format("<{0}><value>...</value></{0}>", name));
    }
    return value;
  }

  double quantity(const XmlElement& parent, const Field& field) {
    const XmlElement* value = value_of(parent, field.name);
    return value != nullptr ? field.read(value->text, {file_, value->line}, owner_, diagnostics_) : 0;
  }

  Instant time_of(const XmlElement& origin) {
    const XmlElement* value = value_of(origin, "time");
    if (value == nullptr) return {};
    const Instant time = read_timestamp(value->text, "time", {file_, value->line}, diagnostics_).value_or(Instant{});
    if (time.date().year < first_event_year || time.date().year > last_event_year) {
      diagnostics_.error({file_, value->line}, fmt::format("time = {} for {} is out of range", value->text, owner_),
                         fmt::format("the years {} to {}", first_event_year, last_event_year));
    }
    return time;
  }

  PointSource source_at(const XmlElement& origin) {
    const XmlElement* depth = origin.find("depth/value");
    return {.location = {quantity(origin, latitude_field), quantity(origin, longitude_field),
                         quantity(origin, {"depth", "m below the solid surface", 0}) * metre},
            .depth_line = depth != nullptr ? depth->line : origin.line};
  }

  /// It only goes into headers, so what it lacks is the centroid's.
  [[nodiscard]] Hypocentre hypocentre_at(const XmlElement& origin, Instant time, const Focus& centroid) const {
    const auto number = [](const XmlElement* parent, std::string_view path, double otherwise) {
      return parent != nullptr ? parse_number(parent->text_of(path)).value_or(otherwise) : otherwise;
    };
    const Elements descriptions = event_.all("description");
    const XmlElement* region = first_present({with_type(descriptions, "region"), with_type(descriptions, "flinn")});
    return {
        time,
        {number(&origin, "latitude/value", centroid.latitude), number(&origin, "longitude/value", centroid.longitude),
         number(&origin, "depth/value", centroid.depth / metre) * metre},
        number(magnitude("mb"), "mag/value", 0),
        number(magnitude("ms"), "mag/value", 0),
        std::string(region != nullptr ? region->text_of("text") : "")};
  }

  /// [dyne cm]
  std::array<double, 6> moment_of(const XmlElement& mechanism) {
    constexpr double largest = 1e33;  // N m
    std::array<double, 6> moment{};
    if (const XmlElement* tensor = mechanism.find("momentTensor/tensor")) {
      for (std::size_t i = 0; i < moment.size(); ++i) {
        moment[i] = quantity(*tensor, {moment_names[i], "N m", -largest, largest}) / dyne_centimetre;
      }
      return moment;
    }
    const XmlElement& plane = *mechanism.find("nodalPlanes/nodalPlane1");
    const double strike = quantity(plane, {"strike", "degrees", -360, 360});
    const double dip = quantity(plane, {"dip", "degrees", 0, 90}),
                 rake = quantity(plane, {"rake", "degrees", -360, 360});
    // QuakeML's agencies follow the IASPEI standard, log10(M0 / N m) = 1.5 Mw + 9.1.
    const double size = mechanism.find("momentTensor/scalarMoment") != nullptr
                            ? quantity(*mechanism.find("momentTensor"), {"scalarMoment", "N m", 0, largest})
                            : std::pow(10.0, 1.5 * quantity(*magnitude("mw"), {"mag", "", -10, 12}) + 9.1);
    diagnostics_.warning(
        {file_, plane.line},
        fmt::format("{} has no tensor: it is taken as {:.3g} N m of slip on this plane", owner_, size));
    moment = double_couple(strike * degree, dip * degree, rake * degree);
    for (double& component : moment) component *= size / dyne_centimetre;
    return moment;
  }

  double half_duration_of(const XmlElement& mechanism, const PointSource& source) {
    if (const XmlElement* duration = mechanism.find("momentTensor/sourceTimeFunction/duration")) {
      const Field whole{"duration", "s", 0, 2 * duration_field.highest};
      return whole.read(duration->text, {file_, duration->line}, owner_, diagnostics_) / 2;
    }
    const double usual = 1.05e-8 * std::cbrt(source.size() / dyne_centimetre);  // Ekström et al. (2012), equation 1
    diagnostics_.warning({file_, mechanism.line},
                         fmt::format("{} has no sourceTimeFunction: the half duration is taken as {:.3g} s, the Global "
                                     "CMT Project's for this moment",
                                     owner_, usual));
    return usual;
  }

  const XmlElement& event_;
  const std::string& file_;
  Diagnostics& diagnostics_;
  std::string owner_;
};

}  // namespace

std::vector<ListedEvent> list_quakeml_events(std::string_view text, const std::string& file) {
  const auto root = std::make_shared<const XmlElement>(parse_xml(text, file, {"http://quakeml.org/", quakeml_names}));
  if (root->name != "quakeml") {
    throw InputError({file, root->line}, fmt::format("is XML that starts with {}", in_quotes(root->name)),
                     "QuakeML, NDK or CMTSOLUTION");
  }
  std::vector<ListedEvent> events;
  for (const XmlElement* catalogue : root->all("eventParameters")) {
    for (const XmlElement* event : catalogue->all("event")) {
      events.push_back({quakeml_name(*event), event->line, [root, event, file](Diagnostics& diagnostics) {
                          return QuakemlEvent(*event, file, diagnostics).read();
                        }});
    }
  }
  return events;
}

}  // namespace lehmann
