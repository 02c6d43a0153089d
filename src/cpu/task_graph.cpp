#include "cpu/task_graph.hpp"

#include <omp.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <deque>
#include <mutex>
#include <numeric>
#include <ranges>
#include <thread>
#include <unordered_map>
#include <utility>

#include "runtime/flush_denormals.hpp"

namespace lehmann {
namespace {

/// One thread's tasks that can start. It takes the newest itself, and others take the oldest.
class alignas(64) ReadyTasks {
 public:
  void add(int task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(task);
    ++count_;
  }
  int newest_or(int other) {
    const std::lock_guard lock(mutex_);
    return tasks_.empty() ? other : tasks_.back();
  }
  /// -1 if there is none.
  int take(bool is_own) {
    if (count_.load(std::memory_order_relaxed) == 0) return -1;
    const std::lock_guard lock(mutex_);
    if (tasks_.empty()) return -1;
    --count_;
    const int task = is_own ? tasks_.back() : tasks_.front();
    is_own ? tasks_.pop_back() : tasks_.pop_front();
    return task;
  }

 private:
  std::mutex mutex_;
  std::deque<int> tasks_;
  std::atomic<int> count_ = 0;
};

}  // namespace

TaskGraph::TaskGraph(const std::vector<std::vector<int>>& touched)
    : followers_(touched.size()), prerequisites_(touched.size()), waiting_for_(touched.size()) {
  struct Visits {
    std::uint64_t colours = 0;
    int last_task = -1;
  };
  std::unordered_map<int, Visits> visits;
  // The colours only keep the chains of tasks short. Should they run out, the prerequisites still keep tasks apart.
  std::vector<int> colour(touched.size()), order(touched.size());
  for (std::size_t task = 0; task < touched.size(); ++task) {
    std::uint64_t taken = 0;
    for (const int point : touched[task]) taken |= visits[point].colours;
    colour[task] = std::min(std::countr_one(taken), 63);
    for (const int point : touched[task]) visits[point].colours |= std::uint64_t{1} << colour[task];
  }
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, [&](int a, int b) { return colour[a] < colour[b]; });
  for (const int task : order) {
    for (const int point : touched[task]) {
      const int last = std::exchange(visits[point].last_task, task);
      if (last < 0 || last == task || (!followers_[last].empty() && followers_[last].back() == task)) continue;
      followers_[last].push_back(task);
      ++prerequisites_[task];
    }
    if (prerequisites_[task] == 0) first_tasks_.push_back(task);
  }
  std::ranges::copy(prerequisites_, waiting_for_.begin());
}

void TaskGraph::run(const std::function<void(int, int)>& work) {
  if (followers_.empty()) return;
  std::vector<ReadyTasks> ready(omp_get_max_threads());
  const auto set_free = [&](int task) { ready[task * ready.size() / followers_.size()].add(task); };
  std::ranges::for_each(first_tasks_ | std::views::reverse, set_free);
  std::atomic<std::size_t> unstarted = followers_.size();
#pragma omp parallel if (followers_.size() > 1)
  {
    [[maybe_unused]] const FlushDenormals flush;
    const std::size_t own = omp_get_thread_num();
    for (int next = -1; next >= 0 || unstarted.load(std::memory_order_relaxed) > 0;) {
      for (std::size_t i = 0; i < ready.size() && next < 0; ++i) next = ready[(own + i) % ready.size()].take(i == 0);
      if (next < 0) {
        std::this_thread::yield();
        continue;
      }
      const int task = next;
      --unstarted;
      waiting_for_[task] = prerequisites_[task];  // for the next run
      work(task, ready[own].newest_or(task));
      next = ready[own].take(true);
      for (const int follower : followers_[task]) {
        if (--waiting_for_[follower] == 0) set_free(follower);
      }
    }
  }
}

}  // namespace lehmann
