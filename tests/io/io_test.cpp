#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <cstring>
#include <numeric>
#include <random>

#include "io/fortran_records.hpp"
#include "io/hdf5.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"
#include "io/vtk.hpp"
#include "io/xml.hpp"
#include "scratch_folder.hpp"

namespace lehmann {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

/// While it lives, writing fails beyond so many bytes of a file, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

TEST(Text, LinesEndInAnyConvention) {
  std::vector<std::string_view> texts;
  for (const Line& line : split_lines("\xEF\xBB\xBFone\r\ntwo\r\n\nfour\rfive")) texts.push_back(line.text);
  EXPECT_THAT(texts, ElementsAre("one", "two", "", "four", "five"));
}

TEST(Text, NumbersAreThoseOfCAndFortran) {
  for (const char* word : {"2.5", "+2.5", "25d-1", ".25D+01", "2.5e0"}) EXPECT_EQ(parse_number(word), 2.5) << word;
  for (const char* word : {"", "2,5", "2.5x", "nan", "inf", "1e999", "+-1"}) EXPECT_FALSE(parse_number(word)) << word;
}

TEST(Text, EditDistanceCountsASwapAsOneSlip) {
  EXPECT_EQ(edit_distance("gravity", "gravtiy"), 1);
  EXPECT_EQ(edit_distance("kitten", "sitting"), 3);
  EXPECT_EQ(edit_distance("", "abc"), 3);
}

TEST(Text, UsersTextStaysText) {
  EXPECT_EQ(percent_encoded("../a b%", "."), "..%2Fa%20b%25");
  EXPECT_EQ(in_quotes("a\x1B[2J"), "\"a\\x1B[2J\"");
  EXPECT_LT(in_quotes(std::string(10000, 'x')).size(), 70);
  EXPECT_EQ(xml_escaped("<a b=\"&\">"), "&#60;a b=&#34;&#38;&#34;&#62;");
  EXPECT_EQ(xml_escaped("Troms\xC3\xB8"), "Troms&#248;");
  EXPECT_EQ(xml_escaped("\xF8x\x01\xED\xA0\x80y\xC3").find_first_of("\xF8\x01\xED\xC3"), std::string::npos);
  EXPECT_EQ(xml_escaped("\xF8x\x01"), "&#65533;x&#65533;");
}

TEST(OutputFile, ReplacesTheOldFileOnlyOnCommit) {
  const ScratchFolder folder;
  write_file(folder / "a", "old");
  {
    OutputFile abandoned(folder / "a");
    abandoned.append("lost");
  }
  EXPECT_THAT(folder.names(), ElementsAre("a"));
  OutputFile file(folder / "a");
  file.append("new ");
  file.append("text");
  file.write_at(0, "N");
  EXPECT_EQ(folder.read("a"), "old");
  file.commit();
  EXPECT_EQ(folder.read("a"), "New text");
}

TEST(OutputFile, AFullDiskIsReportedAndHarmsNothing) {
  const ScratchFolder folder;
  write_file(folder / "a", "old");
  const std::string large(1 << 20, 'x');
  const auto write_hdf5 = [&] {
    hdf5::NewFile file(folder / "a");
    file.root().write("large", large);
    file.commit();
  };
  const FileSizeLimit limit(100'000);
  const auto names_the_file = ThrowsMessage<std::runtime_error>(HasSubstr("cannot write " + (folder / "a").string()));
  EXPECT_THAT([&] { write_file(folder / "a", large); }, names_the_file);
  EXPECT_THAT(write_hdf5, names_the_file);
  EXPECT_EQ(folder.read("a"), "old");
  EXPECT_THAT(folder.names(), ElementsAre("a"));
}

TEST(FortranRecords, GoRoundAndAnyCutIsNoticed) {
  std::mt19937 random(1);
  std::vector<std::string> records;
  std::string bytes;
  std::set<std::size_t> ends{0};
  for (int i = 0; i < 20; ++i) {
    records.emplace_back(random() % 30, static_cast<char>(random()));
    append_record(bytes, records.back());
    ends.insert(bytes.size());
  }
  EXPECT_THAT(split_records(bytes, "f"), testing::ElementsAreArray(records));
  for (std::size_t length = 0; length < bytes.size(); ++length) {
    if (ends.contains(length)) continue;
    EXPECT_THROW(split_records(std::string_view(bytes).substr(0, length), "f"), InputError) << length;
  }
  EXPECT_THROW(record_marker(std::size_t{1} << 31), std::length_error);
}

TEST(Hdf5, ArraysAndAttributesGoRound) {
  const ScratchFolder folder;
  std::vector<float> values(24);
  std::ranges::iota(values, 0);
  hdf5::NewFile file(folder / "a.h5");
  const hdf5::Group group = file.root().create_group("mesh");
  group.set_text("name", "PREM");
  group.set_text("empty", "");
  group.set_number("radius", 6371.5);
  group.set_integer("points", std::int64_t{1} << 40);
  group.write("nothing", std::vector<std::int32_t>());
  const hdf5::Dataset array = group.create_dataset("array", hdf5::Type::float32, {4, 3, 2});
  array.write_rows(3, std::span(values).last(6));
  array.write_rows(0, std::span(values).first(18));
  EXPECT_THROW(array.write_rows(0, std::span(values).first(7)), std::runtime_error);
  EXPECT_THROW(array.write_rows(1, values), std::runtime_error);
  EXPECT_FALSE(exists(folder / "a.h5"));
  file.commit();

  const hdf5::Group read = hdf5::open_file(folder / "a.h5").group("mesh");
  EXPECT_EQ(read.text("name"), "PREM");
  EXPECT_EQ(read.text("empty"), "");
  EXPECT_EQ(read.number("radius"), 6371.5);
  EXPECT_EQ(read.integer("points"), std::int64_t{1} << 40);
  EXPECT_TRUE(read.has_attribute("name") && read.contains("array") && !read.contains("name"));
  EXPECT_THAT(read.dataset("array").shape(), ElementsAre(4, 3, 2));
  EXPECT_EQ(read.dataset("array").read<float>(), values);
  EXPECT_THAT(read.dataset("array").read_rows<double>(2, 1), ElementsAre(12, 13, 14, 15, 16, 17));
  EXPECT_THAT(read.dataset("nothing").read<std::int32_t>(), IsEmpty());
  EXPECT_THAT([&] { (void)read.dataset("other"); }, ThrowsMessage<InputError>(HasSubstr("other")));
}

TEST(Hdf5, AnotherKindOfFileIsBadInput) {
  const ScratchFolder folder;
  write_file(folder / "a.h5", "text");
  EXPECT_THAT([&] { hdf5::open_file(folder / "a.h5"); }, ThrowsMessage<InputError>(HasSubstr("a.h5: error:")));
}

TEST(Vtk, AnArrayLiesAtItsOffset) {
  const ScratchFolder folder;
  const std::vector<float> points{0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}, speed{5, 6, 7, 8};
  const std::vector<std::int32_t> corners{0, 1, 2, 3};
  vtk::Grid grid{points, vtk::CellKind::quadrilateral, corners, {{"v<s", 1, speed}}};
  vtk::write_grid(folder / "a.vtu", grid);

  const std::string file = folder.read("a.vtu");
  EXPECT_THAT(file, HasSubstr(R"(NumberOfPoints="4" NumberOfCells="1")"));
  const std::size_t offset = std::stoul(file.substr(file.find("offset=\"", file.find("v&#60;s")) + 8));
  const std::size_t start = file.find("\n_") + 2 + offset;
  EXPECT_EQ(file.substr(start, 8), bytes_of(std::array<std::uint64_t, 1>{16}));
  EXPECT_EQ(file.substr(start + 8, 16), bytes_of(speed));

  grid.arrays[0].components = 3;
  EXPECT_THROW(vtk::write_grid(folder / "b.vtu", grid), std::invalid_argument);
}

}  // namespace
}  // namespace lehmann
