/// Runs tasks that add to shared points on many threads, with neither atomics nor barriers.
#pragma once

#include <atomic>
#include <functional>
#include <vector>

namespace lehmann {

/// Tasks are coloured so that those of one colour share no point, and are handed out colour by colour. Each waits
/// only for the earlier tasks that it touches. Every point thus gets its terms in a fixed order, and the result has
/// the same bits on any number of threads.
class TaskGraph {
 public:
  /// Two tasks touch if their lists have a number in common.
  explicit TaskGraph(const std::vector<std::vector<int>>& touched);

  void run(const std::function<void(int)>& task);

 private:
  std::vector<int> order_;
  std::vector<std::vector<int>> prerequisites_;
  std::vector<std::atomic<unsigned>> last_round_;
  unsigned round_ = 0;
};

}  // namespace lehmann
