#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "example_run.hpp"
#include "formats/event_choice.hpp"
#include "formats/inventory.hpp"
#include "formats/quakeml.hpp"
#include "formats/timestamp.hpp"

namespace lehmann {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

// Made up, in the columns of the Global CMT Project. The second event's values fill theirs.
const std::string two_ndk_events =
    "PDEW 2013/03/01 12:53:51.1  50.90  157.45  33.0 5.7 6.4 A/B: ISLANDS\n"
    "C201303011253A   B:143  373  40 S:144  355  50 M:129  216 125 CMT: 1 BOXHD:  3.7\n"
    "CENTROID:      7.5 0.1  50.70 0.00  157.75 0.01  44.4  0.2 FIX  S-20130603112852\n"
    "25  4.000 0.025 -1.000 0.020 -3.000 0.020  0.500 0.023  1.500 0.023 -2.000 0.016\n"
    "V10   4.437 78 300   0.136  0  30  -4.573 12 120   4.505 210 33   90  30 57   90\n"
    "MLI  1976/12/31 23:59:60.0 -28.61 -177.64 659.0 6.2 0.0 ELSEWHERE\n"
    "M123176A         B:  0    0   0 S:  0    0   0 M: 12   30 135 CMT: 1 BOXHD: 19.4\n"
    "CENTROID:    -13.810.2 -29.25 0.02 -176.96 0.01 647.8100.6 FREE O-00000000000000\n"
    "26-10.000 0.090 11.00010.060 -1.000 0.070-14.500 0.160 -3.260 0.060  0.000 0.010\n"
    "V10   8.940 75 283   1.260  2  19 -10.190 15 110   9.560 202 30   93  18 60   88\n";

std::string replaced(std::string text, std::string_view old, std::string_view with) {
  return text.replace(text.find(old), old.size(), with);
}

/// What a reader gave, and all that it said.
template <class Result>
struct Reading {
  Result result;
  std::string messages;
};

template <class Parse>
auto reading(const std::vector<std::string>& keys, Parse parse) {
  Diagnostics diagnostics;
  const Parameters parameters("NEX_XI = 16", "Par_file", keys, diagnostics);
  Reading<decltype(parse(parameters, diagnostics))> read;
  try {
    read.result = parse(parameters, diagnostics);
  } catch (const InputError& error) {
    diagnostics.error(error);
  }
  read.messages = fmt::format("{}{}", fmt::join(diagnostics.errors(), "\n"), fmt::join(diagnostics.warnings(), "\n"));
  return read;
}

Reading<Event> event_in(const std::string& text, const std::vector<std::string>& keys = {}) {
  return reading(keys, [&](auto& parameters, auto& said) { return parse_event(parameters, text, "file", said); });
}

/// `date` is the event's; without one it is a force.
Reading<std::string> stations_in(const std::string& text, std::string_view date,
                                 const std::vector<std::string>& keys = {}) {
  Event event{.sources = {{}}};
  if (!date.empty()) event.hypocentre = Hypocentre{parse_timestamp(date).value()};
  return reading(keys, [&](auto& parameters, auto& said) {
    std::string list;
    for (const Station& one : parse_inventory(parameters, event, text, "file", said)) {
      list += fmt::format("{} {} {} {} {};", one.code(), one.latitude, one.longitude, one.elevation, one.burial);
    }
    return list;
  });
}

std::string quakeml_of(std::string_view mechanism) {
  return fmt::format(
      R"(<q:quakeml xmlns="http://quakeml.org/xmlns/bed/1.2" xmlns:q="http://quakeml.org/xmlns/quakeml/1.2">
<eventParameters><event publicID="smi:agency/query?eventid=us7000&amp;format=xml">
<origin><time><value>2020-02-29T01:00:00+02:00</value></time>
<latitude><value>10</value></latitude><longitude><value>20</value></longitude>
<depth><value>15000</value></depth></origin>
<magnitude><mag><value>6.6</value></mag><type>Mww</type></magnitude>
{}</event></eventParameters></q:quakeml>)",
      mechanism);
}

std::string quakeml_of_plane(double strike, double dip, double rake) {
  return quakeml_of(fmt::format(
      "<focalMechanism><nodalPlanes><nodalPlane1><strike><value>{}</value></strike><dip><value>{}</value></dip>"
      "<rake><value>{}</value></rake></nodalPlane1></nodalPlanes></focalMechanism>",
      strike, dip, rake));
}

TEST(Timestamp, ReadsWhatInstantsPrint) {
  std::mt19937_64 random(7);
  for (int i = 0; i < 1000; ++i) {
    const Instant time{std::uniform_int_distribution<std::int64_t>(-8e15, 2e16)(random)};
    ASSERT_EQ(parse_timestamp(time.iso()).value().microseconds, time.microseconds) << time.iso();
  }
  EXPECT_EQ(parse_timestamp("1970-01-02").value().microseconds, 86'400'000'000);
  EXPECT_EQ(parse_timestamp("1970-01-01 00:00-01:30").value().microseconds, 5'400'000'000);
  for (const char* text : {"", "2021-02-29", "01/02/2024", "2020-01-01T", "2020-01-01T1:00", "2020-01-01T10:00:99",
                           "2020-01-01T10:00:00+", "2020-01-01x"}) {
    EXPECT_FALSE(parse_timestamp(text)) << text;
  }
}

TEST(Ndk, GivesTheCentroidInDyneCentimetres) {
  const auto [event, messages] = event_in(two_ndk_events, {"EVENT_NAME=201303011253a"});
  ASSERT_EQ(messages, "");
  const PointSource& source = event.sources.at(0);
  EXPECT_EQ(event.name, "C201303011253A");
  EXPECT_EQ(event.time_zero().iso(), "2013-03-01T12:53:58.600000Z");
  EXPECT_EQ(event.hypocentre.value().region, "A/B: ISLANDS");
  EXPECT_EQ(
      (std::array{source.half_duration, source.location.latitude, source.location.longitude, source.location.depth}),
      (std::array{3.7, 50.7, 157.75, 44.4}));
  EXPECT_THAT(source.moment, Pointwise(DoubleNear(1e12), {4e25, -1e25, -3e25, 0.5e25, 1.5e25, -2e25}));
}

TEST(Ndk, ValuesMayTouch) {
  const auto [event, messages] = event_in(two_ndk_events, {"EVENT_NUMBER=2"});
  ASSERT_EQ(messages, "");
  EXPECT_EQ(event.time_zero().iso(), "1976-12-31T23:59:46.200000Z");
  EXPECT_EQ(event.sources.at(0).location.depth, 647.8);
  EXPECT_THAT(event.sources[0].moment, Pointwise(DoubleNear(1e13), {-10e26, 11e26, -1e26, -14.5e26, -3.26e26, 0.0}));
}

TEST(Ndk, AFaultIsNamedAndSparesTheOtherEvents) {
  const std::string text = replaced(two_ndk_events, " 50.70", "150.70");
  EXPECT_THAT(event_in(text, {"EVENT_NUMBER=1"}).messages, HasSubstr("file:3: error: latitude = 150.70 for event"));
  EXPECT_EQ(event_in(text, {"EVENT_NUMBER=2"}).messages, "");
  EXPECT_THAT(event_in(replaced(two_ndk_events, "-1.000", "-1,000"), {"EVENT_NUMBER=1"}).messages,
              HasSubstr("file:4: error: \"-1,000\""));
  EXPECT_THAT(event_in(replaced(two_ndk_events, "03/01", "13/01"), {"EVENT_NUMBER=1"}).messages, HasSubstr("file:1:"));
  EXPECT_THAT(event_in(two_ndk_events.substr(0, 600)).messages, HasSubstr("the file ends within event 2"));
}

TEST(EventChoice, IsNeverGuessed) {
  EXPECT_THAT(event_in(two_ndk_events).messages,
              HasSubstr("has 2 events, and none is chosen\n    allowed: EVENT_NUMBER from 1 to 2, or EVENT_NAME: "
                        "\"C201303011253A\", \"M123176A\""));
  EXPECT_THAT(event_in(two_ndk_events, {"EVENT_NAME=M123167A"}).messages, HasSubstr("is it M123176A?"));
  EXPECT_THAT(event_in(two_ndk_events, {"EVENT_NUMBER=3"}).messages, HasSubstr("is beyond the end of file"));
  EXPECT_THAT(event_in(two_ndk_events + two_ndk_events, {"EVENT_NAME=M123176A"}).messages, HasSubstr("events 2 and 4"));
}

TEST(EventChoice, SplitsACmtsolutionOnlyWhenAsked) {
  const std::string other = replaced(moment_source(0, 5, {1, 2, 30}), "test event", "other");
  const std::string text = moment_source(0, 5, {1, 2, 3}) + other + other;
  EXPECT_EQ(event_in(text).result.sources.size(), 3);
  EXPECT_EQ(event_in(text, {"EVENT_NUMBER=1"}).result.sources.size(), 1);
  const Event second = event_in(text, {"EVENT_NAME=other"}).result;
  ASSERT_EQ(second.sources.size(), 2);
  EXPECT_EQ(second.sources[0].depth_line, 20);
}

TEST(Quakeml, ReadsWhatIsWritten) {
  const Event written = event_in(two_ndk_events, {"EVENT_NUMBER=2"}).result;
  const auto [read, messages] = event_in("\xEF\xBB\xBF\r\n" + quakeml(written));
  ASSERT_EQ(messages, "");
  EXPECT_EQ(quakeml(read), quakeml(written));
  EXPECT_NEAR(read.sources[0].time_shift, -13.8, 1e-9);
}

TEST(Quakeml, TakesSlipOnAPlaneWhereThereIsNoTensor) {
  const double moment = 1e26;  // dyne cm, of Mw 6.6
  const auto [thrust, messages] = event_in(quakeml_of_plane(0, 45, 90));
  EXPECT_THAT(messages, HasSubstr("file:7: warning: event \"us7000\" has no tensor"));
  EXPECT_EQ(thrust.time_zero().iso_seconds(), "2020-02-28T23:00:00");
  EXPECT_EQ(thrust.sources.at(0).location.depth, 15);
  EXPECT_NEAR(thrust.sources[0].half_duration, 4.87, 0.01);
  EXPECT_THAT(thrust.sources[0].moment, Pointwise(DoubleNear(1e14), {moment, 0.0, -moment, 0.0, 0.0, 0.0}));

  // Aki & Richards (2002), box 4.4, whose x, y and z are north, east and down.
  const double strike = 0.7, dip = 1.1, rake = -2.3;
  const auto [rr, tt, pp, rt, rp, tp] =
      event_in(quakeml_of_plane(strike / degree, dip / degree, rake / degree)).result.sources.at(0).moment;
  using std::cos, std::sin;
  EXPECT_NEAR(rt / moment, -cos(dip) * cos(rake) * cos(strike) - cos(2 * dip) * sin(rake) * sin(strike), 1e-12);
  EXPECT_NEAR(rp / moment, cos(dip) * cos(rake) * sin(strike) - cos(2 * dip) * sin(rake) * cos(strike), 1e-12);
  EXPECT_NEAR(-tp / moment, sin(dip) * cos(rake) * cos(2 * strike) + sin(2 * dip) * sin(rake) * sin(2 * strike) / 2,
              1e-12);
}

TEST(Quakeml, FaultsHaveTheirLines) {
  const std::string good = quakeml_of_plane(0, 45, 90);
  EXPECT_THAT(event_in(quakeml_of("")).messages, HasSubstr("file:2: error: event \"us7000\" has no moment tensor"));
  EXPECT_THAT(event_in(replaced(good, ">10<", ">100<")).messages, HasSubstr("file:4: error: latitude = 100"));
  EXPECT_THAT(event_in(replaced(good, "2020-02", "2021-02")).messages, HasSubstr("file:3: error: time = \"2021-02-29"));
  EXPECT_THAT(event_in("\n" + replaced(good, "</depth>", "</dept>")).messages, HasSubstr("file:6: error: the XML is"));
  EXPECT_THAT(event_in("<html/>").messages, HasSubstr("is XML that starts with \"html\""));

  std::string nested = "<quakeml>";
  for (int i = 0; i < 100'000; ++i) nested += "<value>";
  EXPECT_THAT(event_in(nested).messages, HasSubstr("the XML is broken"));
}

// One station moved, and has a barometer and two seismometers; the other closed.
const std::string inventory_xml = R"(<?xml version="1.0" encoding="ISO-8859-1"?>
<FDSNStationXML xmlns="http://www.fdsn.org/xml/station/1" xmlns:my="http://example.org/"><Network code="XX">
<Station code="MOVE" startDate="2000-01-01T00:00:00" endDate="2010-01-01T00:00:00">
  <my:Latitude>9</my:Latitude><Latitude unit="DEGREES"> 1 </Latitude><Longitude>2</Longitude><Elevation>3</Elevation>
  <Channel code="BHZ" locationCode=""/></Station>
<Station code="MOVE" startDate="2010-01-01T00:00:00Z"><Latitude>4</Latitude><Longitude>5</Longitude>
  <Channel code="LDO" locationCode=""><Depth>0</Depth></Channel>
  <Channel code="BHZ" locationCode="10"><Depth>1</Depth></Channel>
  <Channel code="BHZ" locationCode="00"><Latitude>4.5</Latitude><Elevation>6</Elevation><Depth>100</Depth></Channel>
</Station>
<Station code="SHUT" startDate="2000-01-01" endDate="2005-01-01"><Latitude>7</Latitude><Longitude>8</Longitude>
</Station></Network></FDSNStationXML>)";
const std::string inventory_text =
    "#Network|Station|Location|Channel|Latitude|Longitude|Elevation|Depth|Azimuth|Dip|Sensor|Scale|F|Unit|Rate|S|E\n"
    "XX|MOVE|--|BHZ|1|2|3|0|0|-90|A sensor||||20|2000-01-01T00:00:00|2010-01-01T00:00:00\r\n"
    "XX|MOVE||LDO|4|5||0|0|0|||||1|2010-01-01T00:00:00|\n"
    "XX|MOVE|10|BHZ|4|5||1|0|-90|||||20|2010-01-01T00:00:00|\n"
    "XX | MOVE | 00 | BHZ | 4.5 | 5 | 6 | 100 |0|-90|||||20|2010-01-01T00:00:00|\n"
    "XX|SHUT|7|8|0|A site, far away|2000-01-01T00:00:00|2005-01-01T00:00:00\n";

TEST(Inventory, TheEventsTimeChoosesEpochAndSeismometer) {
  for (const std::string& text : {inventory_xml, inventory_text}) {
    EXPECT_EQ(stations_in(text, "2003-01-01").result, "XX.MOVE 1 2 3 0;XX.SHUT 7 8 0 0;");
    EXPECT_EQ(stations_in(text, "2003-01-01").messages, "");
    const auto [later, messages] = stations_in(text, "2010-01-01");
    EXPECT_EQ(later, "XX.MOVE 4.5 5 6 100;");
    EXPECT_THAT(messages, HasSubstr("warning: 1 of 2 stations are left out, first XX.SHUT"));
    EXPECT_EQ(stations_in(text, "").result, "XX.MOVE 4.5 5 6 100;XX.SHUT 7 8 0 0;");
    EXPECT_THAT(stations_in(text, "1990-01-01").messages, HasSubstr("error: has no station that was open at 1990"));
    EXPECT_EQ(stations_in(text, "1990-01-01", {"ONLY_OPEN_STATIONS=.false."}).result,
              "XX.MOVE 1 2 3 0;XX.SHUT 7 8 0 0;");
  }
}

TEST(Inventory, FaultsHaveTheirLines) {
  EXPECT_THAT(stations_in(replaced(inventory_xml, ">7<", ">97<"), "").messages,
              HasSubstr("file:11: error: latitude = 97 for station XX.SHUT"));
  EXPECT_THAT(stations_in(replaced(inventory_text, "2005-01-01T", "01/01/2005 "), "").messages,
              HasSubstr("file:6: error: the end = \"01/01/2005 00:00:00\" is not a time"));
  EXPECT_THAT(stations_in("XX|A network|2000-01-01|2001-01-01|5\n", "").messages, HasSubstr("has 5 columns"));
}

TEST(Inventory, BarsInCommentsLeaveAStationFileAsItIs) {
  EXPECT_EQ(stations_in("# a | b | c | d | e | f\nA XX 1 2 3 4 # a|b|c|d|e\n", "").result, "XX.A 1 2 3 4;");
}

}  // namespace
}  // namespace lehmann
