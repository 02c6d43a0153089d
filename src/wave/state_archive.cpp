#include "wave/state_archive.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace lehmann {
namespace {

// Arrays are reordered in batches of some 16 MB.
constexpr std::size_t points_in_batch = 1 << 20, elements_in_batch = 1 << 13;

void gather_records(std::span<const std::byte> records, std::size_t stride, std::span<const int> points,
                    std::span<std::byte> packed) {
  const std::size_t width = packed.size() / points.size();
  for (std::size_t i = 0; i < points.size(); ++i) std::memcpy(&packed[i * width], &records[points[i] * stride], width);
}

void scatter_records(std::span<const std::byte> packed, std::span<const int> points, std::size_t stride,
                     std::span<std::byte> records) {
  const std::size_t width = packed.size() / points.size();
  for (std::size_t i = 0; i < points.size(); ++i) std::memcpy(&records[points[i] * stride], &packed[i * width], width);
}

/// Between a group's rows and a batch, which holds the values from `starts[begin]` to `starts[end]`.
void exchange_rows(const ElementRows& group, std::span<const std::size_t> starts, std::size_t begin, std::size_t end,
                   std::span<float> batch, bool into_batch) {
  const auto place_of = [&](std::size_t element) {
    const auto found = std::ranges::lower_bound(group.elements, static_cast<int>(element));
    return static_cast<std::size_t>(found - group.elements.begin());
  };
  const std::size_t first = place_of(begin), count = place_of(end) - first;
  LargeVector<float> rows(count * group.width);
  if (rows.empty()) return;
  if (into_batch) group.read(first, rows);
  for (std::size_t i = 0; i < count; ++i) {
    float *row = &rows[i * group.width], *in_batch = &batch[starts[group.elements[first + i]] - starts[begin]];
    std::copy_n(into_batch ? row : in_batch, group.width, into_batch ? in_batch : row);
  }
  if (!into_batch) group.write(first, rows);
}

}  // namespace

ElementRows rows_in(DeviceBuffer<float>& buffer, std::span<const int> elements) {
  const std::size_t width = elements.empty() ? 0 : buffer.size() / elements.size();
  return {elements, width,
          [&buffer, width](std::size_t first, std::span<float> values) { buffer.download(values, first * width); },
          [&buffer, width](std::size_t first, std::span<const float> values) { buffer.upload(values, first * width); }};
}

StateArchive::StateArchive(ArrayStore& store, const Mesh& mesh, const Communicator& ranks)
    : store_(store), mesh_(mesh), ranks_(ranks) {}

void StateArchive::common(const std::string& name, std::span<int> values) {
  store_.select(name, values.size_bytes());
  if (is_loading() || ranks_.is_root()) store_.transfer(0, std::as_writable_bytes(values));
}

std::uint64_t StateArchive::select_stretch(const std::string& name, std::uint64_t bytes) {
  std::vector<double> sizes(ranks_.size());
  sizes[ranks_.rank()] = static_cast<double>(bytes);
  ranks_.sum(sizes);
  store_.select(name, static_cast<std::uint64_t>(std::accumulate(sizes.begin(), sizes.end(), 0.0)));
  return static_cast<std::uint64_t>(std::accumulate(sizes.begin(), sizes.begin() + ranks_.rank(), 0.0));
}

const LargeVector<int>& StateArchive::own_points() {
  if (!own_points_.empty()) return own_points_;
  std::vector<bool> is_taken(mesh_.runs.end);
  for (const Neighbour& neighbour : mesh_.neighbours) {
    if (neighbour.rank > ranks_.rank()) continue;
    for (const int point : neighbour.points) is_taken[point] = true;
  }
  own_points_.reserve(is_taken.size());
  for (std::size_t e = 0; e < mesh_.size(); ++e) {
    for (const int point : mesh_.points(e)) {
      if (!is_taken[point]) own_points_.push_back(point);
      is_taken[point] = true;
    }
  }
  return own_points_;
}

void StateArchive::points(const std::string& name, std::span<std::byte> records, std::size_t width) {
  const std::size_t stride = records.size() / mesh_.runs.end;
  const std::span<const int> own = own_points();
  const std::uint64_t start = select_stretch(name, own.size() * width);
  LargeVector<std::byte> batch;
  for (std::size_t first = 0; first < own.size(); first += points_in_batch) {
    const std::span<const int> some = own.subspan(first, std::min(points_in_batch, own.size() - first));
    batch.resize(some.size() * width);
    if (!is_loading()) gather_records(records, stride, some, batch);
    store_.transfer(start + first * width, batch);
    if (is_loading()) scatter_records(batch, some, stride, records);
  }
  if (is_loading()) take_from_lower_ranks(records, stride, width);
}

void StateArchive::take_from_lower_ranks(std::span<std::byte> records, std::size_t stride, std::size_t width) const {
  const std::vector<Neighbour>& neighbours = mesh_.neighbours;
  std::vector<std::vector<std::byte>> outgoing(neighbours.size()), incoming(neighbours.size());
  Communicator::Swaps swaps(ranks_);
  for (std::size_t n = 0; n < neighbours.size(); ++n) {
    outgoing[n].resize(neighbours[n].points.size() * width);
    incoming[n].resize(outgoing[n].size());
    gather_records(records, stride, neighbours[n].points, outgoing[n]);
    swaps.start(neighbours[n].rank, outgoing[n], incoming[n]);
  }
  swaps.wait();
  // The lowest rank comes last, since only it is sure to have read the point.
  for (std::size_t n = neighbours.size(); n-- > 0;) {
    if (neighbours[n].rank < ranks_.rank()) scatter_records(incoming[n], neighbours[n].points, stride, records);
  }
}

void StateArchive::elements(const std::string& name, std::span<const ElementRows> groups) {
  std::vector<std::size_t> starts(mesh_.size() + 1);
  for (const ElementRows& group : groups) {
    for (const int element : group.elements) starts[element + 1] = group.width;
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const std::uint64_t start = select_stretch(name, starts.back() * sizeof(float));
  LargeVector<float> batch;
  for (std::size_t begin = 0; begin < mesh_.size(); begin += elements_in_batch) {
    const std::size_t end = std::min(begin + elements_in_batch, mesh_.size());
    batch.resize(starts[end] - starts[begin]);
    const auto transfer = [&] {
      store_.transfer(start + starts[begin] * sizeof(float), std::as_writable_bytes(std::span(batch)));
    };
    if (is_loading()) transfer();
    for (const ElementRows& group : groups) exchange_rows(group, starts, begin, end, batch, !is_loading());
    if (!is_loading()) transfer();
  }
}

}  // namespace lehmann
