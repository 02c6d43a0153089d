/// The S362ANI family: Kustowski, Ekström & Dziewonski (2008), J. Geophys. Res. 113, B06306, and for S2.9EA Geophys. J.
/// Int. 174, 978-992. With an isotropic part I and an anisotropic part J,
///
///     d ln vsh = I + J/2,    d ln vsv = I - J/2,    d ln vp = 0.55 d ln vs in either direction.
///
/// The file lists its rows (DESC), its sets of spherical splines (HPAR), and each row's coefficients on a set (STRU).
#include <fmt/format.h>

#include <map>
#include <memory>

#include "earth/kustowski_basis.hpp"
#include "earth/model_text.hpp"
#include "earth/sphere_grid.hpp"

namespace lehmann {
namespace {

/// The three grids that a file fills, and their numbers of channels.
enum Target { upper_mantle, lower_mantle, discontinuities };
constexpr std::array<std::size_t, 3> target_channels{20, 20, 2};

/// What a row of coefficients stands for.
struct RowMeaning {
  Target target = upper_mantle;
  int field = 0, function = 0;
};

struct SphericalSpline {
  Vec3 centre;
  double latitude = 0, width = 0;
  std::array<std::vector<float>, 3> coefficients;  ///< For each target and channel; empty while all are zero.
};
using SplineSets = std::map<int, std::vector<SphericalSpline>>;

/// The number in the "12:" that follows a tag.
int read_label(ModelText& text) {
  const std::string_view word = text.word("a number");
  const auto label = parse_number(word.substr(0, word.find(':')));
  if (!label || *label < 1 || *label > 9999) text.fail(fmt::format("\"{:.40}\" is no label", word), "1: to 9999:");
  return static_cast<int>(*label);
}

/// The number that ends the line.
int read_last_number(ModelText& text, const Quantity& quantity) {
  while (split_words(text.rest()).size() > 1) text.word({});
  return text.whole_number(quantity);
}

/// Rows for P speeds, density and the like are not part of the published models, and have no meaning here.
std::optional<RowMeaning> read_row_meaning(ModelText& text) {
  static const std::map<std::string, RowMeaning> meanings{
      {"um (sh+sv)*0.5", {upper_mantle, 0}}, {"ea (sh+sv)*0.5", {upper_mantle, 0}},
      {"lm (sh+sv)*0.5", {lower_mantle, 0}}, {"um sh-sv", {upper_mantle, 1}},
      {"ea sh-sv", {upper_mantle, 1}},       {"lm sh-sv", {lower_mantle, 1}},
      {"topo 400", {discontinuities, 0}},    {"topo 670", {discontinuities, 1}}};
  const auto words = split_words(text.rest().substr(0, text.rest().find(',')));
  const auto known = meanings.find(lower_case(fmt::format("{}", fmt::join(words, " "))));
  if (known == meanings.end()) return std::nullopt;
  RowMeaning meaning = known->second;
  meaning.function = read_last_number(text, {"the radial function", 1, kustowski_functions}) - 1;
  return meaning;
}

std::vector<SphericalSpline> read_spline_set(ModelText& text) {
  std::vector<SphericalSpline> splines(read_last_number(text, {"the number of splines", 1, 1e5}));
  for (SphericalSpline& spline : splines) {
    text.expect_line("a spline");
    text.word("the spline's type");
    spline.latitude = degree * text.number({"latitude", -90, 90, "degrees"});
    spline.centre = direction_at(spline.latitude, degree * text.number({"longitude", -360, 360, "degrees"}));
    spline.width = degree * text.number({"width", 1, 90, "degrees"});
  }
  return splines;
}

void read_row(ModelText& text, const RowMeaning& meaning, std::vector<SphericalSpline>& splines) {
  const bool is_relief = meaning.target == discontinuities;
  const auto shares = as_b_splines(meaning.function);
  for (SphericalSpline& spline : splines) {
    const double value =
        text.streamed_number(is_relief ? Quantity{"a coefficient", -100, 100, "km"} : Quantity{"a coefficient", -1, 1});
    if (value == 0) continue;
    std::vector<float>& channels = spline.coefficients[meaning.target];
    channels.resize(target_channels[meaning.target]);
    for (std::size_t s = 0; 2 * s < channels.size(); ++s)
      channels[2 * s + meaning.field] += static_cast<float>(value * shares[s]);
  }
}

SplineSets read_spline_sets(const std::filesystem::path& path) {
  ModelText text(path);
  SplineSets sets;
  std::map<int, RowMeaning> unread_rows;
  int rows_read = 0;
  while (text.next_line()) {
    const std::string tag = lower_case(text.word("a tag"));
    if (tag != "desc" && tag != "hpar" && tag != "stru") continue;
    const int label = read_label(text);
    if (tag == "desc") {
      if (const auto meaning = read_row_meaning(text)) unread_rows[label] = *meaning;
    } else if (tag == "hpar") {
      if (lower_case(text.rest()).contains("splines")) sets[label] = read_spline_set(text);
    } else if (const auto row = unread_rows.extract(label)) {
      const int set = text.whole_number({"the set of splines", 1, 9999});
      if (!sets.contains(set))
        text.fail(fmt::format("row {} is on basis {}", label, set), "a set of spherical splines");
      read_row(text, row.mapped(), sets[set]);
      ++rows_read;
    }
  }
  if (!unread_rows.empty())
    text.fail(fmt::format("the file ends without the coefficients of row {}", unread_rows.begin()->first));
  if (rows_read == 0) text.fail("the file has no rows of shear speed", "a model in the format of S362ANI");
  return sets;
}

/// Wang & Dahlen (1995), Geophys. Res. Lett. 22, 3099-3102, with q the distance in widths.
double spherical_spline(double q) { return q <= 1 ? 1 - q * q * (1.5 - 0.75 * q) : 0.25 * (2 - q) * (2 - q) * (2 - q); }

SphereGrid tabulate_splines(const SplineSets& sets, Target target) {
  std::vector<const SphericalSpline*> splines;
  double narrowest = 12 * degree;
  for (const auto& [label, set] : sets) {
    for (const SphericalSpline& spline : set) {
      if (spline.coefficients[target].empty()) continue;
      splines.push_back(&spline);
      narrowest = std::min(narrowest, spline.width);
    }
  }
  const std::size_t channels = target_channels[target];
  const auto fill = [&](double latitude, double spacing, std::span<float> row) {
    std::vector<Vec3> nodes;
    for (int i = 0; i * channels < row.size(); ++i) nodes.push_back(direction_at(latitude, i * spacing - pi));
    for (const SphericalSpline* spline : splines) {
      if (std::abs(spline->latitude - latitude) >= 2 * spline->width) continue;
      const double edge = std::cos(2 * spline->width);
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        const double cosine = dot(nodes[i], spline->centre);
        if (cosine <= edge) continue;
        const double weight = spherical_spline(std::acos(std::min(cosine, 1.0)) / spline->width);
        add_scaled(row.subspan(i * channels, channels), static_cast<float>(weight),
                   spline->coefficients[target].data());
      }
    }
  };
  return {narrowest / 5, static_cast<int>(channels), fill};
}

}  // namespace

KustowskiModel read_s362ani(const std::filesystem::path& path, double upper_depth, double lower_depth,
                            RadialRange mantle) {
  struct Grids {
    SplineVolume<2> upper, lower;
    SphereGrid depressions;
  };
  const SplineSets sets = read_spline_sets(path);
  const auto grids =
      std::make_shared<const Grids>(Grids{{upper_mantle_splines(lower_depth), tabulate_splines(sets, upper_mantle)},
                                          {lower_mantle_splines(lower_depth), tabulate_splines(sets, lower_mantle)},
                                          tabulate_splines(sets, discontinuities)});

  const auto apply = [=](const MapPoint& site, double radius, Material& m) {
    const double depth = earth_radius - radius;
    const SplineVolume<2>& volume = depth < lower_depth ? grids->upper : grids->lower;
    const auto [isotropic, anisotropic] = volume.at(site.latitude, site.longitude, depth);
    const double vsv = isotropic - anisotropic / 2, vsh = isotropic + anisotropic / 2;
    perturb(m, 0, 0.55 * vsv, 0.55 * vsh, vsv, vsh);
  };
  const auto rise = [grids](const MapPoint& site) {
    const auto [upper, lower] = grids->depressions.at<2>(site.geographic_latitude(), site.longitude, 0);
    return std::array<double, 2>{-lower, -upper};
  };
  return {{mantle, Overlay::Anisotropy::radial, apply},
          {{earth_radius - 771, earth_radius - lower_depth, earth_radius - upper_depth, earth_radius - 220}, rise}};
}

}  // namespace lehmann
