/// Runs tasks that add to shared points on many threads, with neither atomic sums nor barriers.
#pragma once

#include <atomic>
#include <functional>
#include <vector>

namespace lehmann {

/// Tasks are coloured so that those of one colour share no point, and each follows the tasks of lower colours that it
/// touches. Every point thus gets its terms in a fixed order, and the result has the same bits on any number of
/// threads.
///
/// Each thread has its own stretch of the tasks, so that their data stay near its core, and prefers those that have
/// just been set free, whose points are partly in its cache. When it has none, it takes one from another thread.
class TaskGraph {
 public:
  /// Two tasks touch if their lists have a number in common. Neighbours should mostly stand near each other.
  explicit TaskGraph(const std::vector<std::vector<int>>& touched);

  /// Calls `work(task, likely)`. Its thread will likely go on with the latter, whose data it can ask for meanwhile.
  void run(const std::function<void(int, int)>& work);

 private:
  std::vector<std::vector<int>> followers_;
  std::vector<int> prerequisites_, first_tasks_;
  std::vector<std::atomic<int>> waiting_for_;
};

}  // namespace lehmann
