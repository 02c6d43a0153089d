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
    std::sort(all.begin(), all.end());
    all.erase(std::unique(all.begin(), all.end()), all.end());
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

}  // namespace

void sum_shared(const Communicator& ranks, std::span<const Neighbour> neighbours, std::span<double> values, int width) {
  const SumPlan plan(ranks.rank(), neighbours);
  const auto row = [&](std::span<double> array, std::size_t index) { return array.subspan(index * width, width); };
  std::vector<double> outgoing, incoming(plan.sent_points.size() * width);
  for (const int point : plan.sent_points) {
    outgoing.insert(outgoing.end(), row(values, point).begin(), row(values, point).end());
  }
  Communicator::Swaps swaps;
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
    : device_(device) {
  if (neighbours.empty()) return;
  const SumPlan plan(ranks.rank(), neighbours);
  for (const Neighbour& neighbour : neighbours) {
    messages_.emplace_back(neighbour.rank, neighbour.points.size() * sizeof(Float4));
  }
  sent_points_ = {device, plan.sent_points, "halo"};
  shared_points_ = {device, plan.shared_points, "halo"};
  term_starts_ = {device, plan.term_starts, "halo"};
  terms_ = {device, plan.terms, "halo"};
  outgoing_ = {device, plan.sent_points.size(), "halo"};
  incoming_ = {device, plan.sent_points.size(), "halo"};
  outgoing_host_ = device.pinned_memory(plan.sent_points.size() * sizeof(Float4));
  incoming_host_ = device.pinned_memory(plan.sent_points.size() * sizeof(Float4));
}

void HaloExchange::start(const DeviceBuffer<Float4>& values) {
  if (messages_.empty()) return;
  device_.launch("gather_points", static_cast<int>(sent_points_.size()), sent_points_, values, outgoing_);
  device_.start_download(outgoing_.handle(), outgoing_host_);
  // A GPU first needs its other work queued, or it would idle while the host waits for this copy.
  if (device_.is_synchronous()) post_messages();
}

void HaloExchange::finish(DeviceBuffer<Float4>& values) {
  if (messages_.empty()) return;
  if (!device_.is_synchronous()) post_messages();
  swaps_.wait();
  device_.start_upload(incoming_host_, incoming_.handle());
  device_.launch("sum_halo", static_cast<int>(shared_points_.size()), shared_points_, term_starts_, terms_, incoming_,
                 values);
}

void HaloExchange::post_messages() {
  device_.finish_download();
  std::size_t offset = 0;
  for (const auto& [rank, bytes] : messages_) {
    swaps_.start(rank, outgoing_host_.subspan(offset, bytes), incoming_host_.subspan(offset, bytes));
    offset += bytes;
  }
}

}  // namespace lehmann
