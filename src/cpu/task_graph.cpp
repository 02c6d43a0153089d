#include "cpu/task_graph.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <thread>
#include <unordered_map>
#include <utility>

#include "runtime/flush_denormals.hpp"

namespace lehmann {

TaskGraph::TaskGraph(const std::vector<std::vector<int>>& touched)
    : order_(touched.size()), prerequisites_(touched.size()), last_round_(touched.size()) {
  struct Visits {
    std::uint64_t colours = 0;
    int last_task = -1;
  };
  std::unordered_map<int, Visits> visits;
  // The colours only spread the work. Should they run out, the prerequisites still keep the tasks apart.
  std::vector<int> colour(touched.size());
  for (std::size_t task = 0; task < touched.size(); ++task) {
    std::uint64_t taken = 0;
    for (const int point : touched[task]) taken |= visits[point].colours;
    colour[task] = std::min(std::countr_one(taken), 63);
    for (const int point : touched[task]) visits[point].colours |= std::uint64_t{1} << colour[task];
  }
  std::iota(order_.begin(), order_.end(), 0);
  std::stable_sort(order_.begin(), order_.end(), [&](int a, int b) { return colour[a] < colour[b]; });
  for (const int task : order_) {
    std::vector<int>& before = prerequisites_[task];
    for (const int point : touched[task]) {
      const int last = std::exchange(visits[point].last_task, task);
      if (last >= 0 && last != task && std::find(before.begin(), before.end(), last) == before.end()) {
        before.push_back(last);
      }
    }
  }
}

void TaskGraph::run(const std::function<void(int)>& task) {
  ++round_;
  std::atomic<std::size_t> next = 0;
#pragma omp parallel if (order_.size() > 1)
  {
    [[maybe_unused]] const FlushDenormals flush;
    for (std::size_t turn = next++; turn < order_.size(); turn = next++) {
      for (const int earlier : prerequisites_[order_[turn]]) {
        while (last_round_[earlier].load(std::memory_order_acquire) != round_) std::this_thread::yield();
      }
      task(order_[turn]);
      last_round_[order_[turn]].store(round_, std::memory_order_release);
    }
  }
}

}  // namespace lehmann
