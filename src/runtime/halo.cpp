#include "runtime/halo.hpp"

#include <algorithm>
#include <tuple>

namespace lehmann {
namespace {

/// For each shared point, the terms of its sum: a place in the joined incoming messages, or -1 for this rank's own.
struct SumPlan {
  std::vector<int> sent_points, shared_points, term_starts, terms;

  SumPlan(int own_rank, std::span<const Neighbour> neighbours) {
    std::vector<std::tuple<int, int, int>> all;  // point, rank, term
    for (const Neighbour& neighbour : neighbours) {
      for (const int point : neighbour.points) {
        all.emplace_back(point, neighbour.rank, static_cast<int>(sent_points.size()));
        all.emplace_back(point, own_rank, -1);
        sent_points.push_back(point);
      }
    }
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    for (const auto& [point, rank, term] : all) {
      if (shared_points.empty() || shared_points.back() != point) {
        shared_points.push_back(point);
        term_starts.push_back(static_cast<int>(terms.size()));
      }
      terms.push_back(term);
    }
    term_starts.push_back(static_cast<int>(terms.size()));
  }
};

std::vector<Messages::Partner> partners_of(std::span<const Neighbour> neighbours) {
  std::vector<Messages::Partner> partners;
  for (const Neighbour& neighbour : neighbours)
    partners.push_back({neighbour.rank, neighbour.points.size() * sizeof(Float4)});
  return partners;
}

}  // namespace

void sum_shared(const Communicator& ranks, std::span<const Neighbour> neighbours, std::span<double> values, int width) {
  const SumPlan plan(ranks.rank(), neighbours);
  const auto row = [&](std::span<double> array, std::size_t index) { return array.subspan(index * width, width); };
  std::vector<double> outgoing, incoming(plan.sent_points.size() * width);
  for (const int point : plan.sent_points) {
    outgoing.insert(outgoing.end(), row(values, point).begin(), row(values, point).end());
  }
  Communicator::Swaps swaps(ranks);
  std::size_t offset = 0;
  for (const Neighbour& neighbour : neighbours) {
    const std::size_t count = neighbour.points.size() * width;
    swaps.start(neighbour.rank, std::as_bytes(std::span(outgoing).subspan(offset, count)),
                std::as_writable_bytes(std::span(incoming).subspan(offset, count)));
    offset += count;
  }
  swaps.wait();
  for (std::size_t i = 0; i < plan.shared_points.size(); ++i) {
    const std::span<double> own = row(values, plan.shared_points[i]);
    for (int c = 0; c < width; ++c) {
      double sum = 0;
      for (int t = plan.term_starts[i]; t < plan.term_starts[i + 1]; ++t) {
        sum += plan.terms[t] < 0 ? own[c] : row(incoming, plan.terms[t])[c];
      }
      own[c] = sum;
    }
  }
}

HaloExchange::HaloExchange(Device& device, const Communicator& ranks, std::span<const Neighbour> neighbours)
    : device_(device), messages_(device, ranks, partners_of(neighbours)) {
  if (neighbours.empty()) return;
  const SumPlan plan(ranks.rank(), neighbours);
  sent_points_ = {device, plan.sent_points, "halo"};
  shared_points_ = {device, plan.shared_points, "halo"};
  term_starts_ = {device, plan.term_starts, "halo"};
  terms_ = {device, plan.terms, "halo"};
}

bool HaloExchange::is_timed() const {
  constexpr long stride = 32, samples = 256;
  return messages_.has_partners() && exchanges_ % stride == 0 && exchanges_ <= stride * samples;
}

HaloTiming HaloExchange::timing() {
  const std::vector<double> times = device_.take_stamps();
  HaloTiming mean;
  const double share = 3.0 / static_cast<double>(std::max<std::size_t>(times.size(), 1));
  for (std::size_t i = 0; i + 2 < times.size(); i += 3) {
    mean.hiding += share * (times[i + 1] - times[i]);
    mean.exposed += share * (times[i + 2] - times[i + 1]);
  }
  exchanges_ = 0;
  return mean;
}

void HaloExchange::start(const DeviceBuffer<Float4>& values) {
  device_.launch(kernels::halo, "gather_points", static_cast<int>(sent_points_.size()), sent_points_, values,
                 messages_.outgoing());
  messages_.start();
  ++exchanges_;
  if (is_timed()) device_.stamp();
}

void HaloExchange::finish(DeviceBuffer<Float4>& values) {
  if (is_timed()) device_.stamp();
  messages_.finish();
  if (is_timed()) device_.stamp();
  device_.launch(kernels::halo, "sum_halo", static_cast<int>(shared_points_.size()), shared_points_, term_starts_,
                 terms_, messages_.incoming(), values);
}

}  // namespace lehmann
