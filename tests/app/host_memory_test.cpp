#include "app/host_memory.hpp"

#include <gtest/gtest.h>

#include "io/output_file.hpp"
#include "io/scratch_folder.hpp"

namespace lehmann {
namespace {

/// The kernel's files of a job whose step has no limit of its own.
class JobMemory : public testing::Test {
 protected:
  JobMemory() { put("proc/meminfo", "MemTotal: 900000 kB\nMemAvailable:   800000 kB\n"); }
  void put(const std::string& name, std::string_view text) const {
    create_directories((root.path() / name).parent_path());
    write_file(root.path() / name, text);
  }
  ScratchFolder root;
};

TEST_F(JobMemory, IsTheMachinesWithoutALimit) {
  put("proc/self/cgroup", "0::/job/step\n");
  put("sys/fs/cgroup/job/memory.max", "max\n");
  EXPECT_EQ(node_memory(root.path()).holder, "this machine");
  EXPECT_EQ(node_memory(root.path()).room, 800000 * 1024);
}

TEST_F(JobMemory, IsThatOfTheTightestGroupAboveIt) {
  put("proc/self/cgroup", "0::/job/step\n");
  put("sys/fs/cgroup/job/step/memory.max", "max\n");
  put("sys/fs/cgroup/job/memory.max", "300000000\n");
  put("sys/fs/cgroup/job/memory.stat", "anon 100000000\nfile 150000000\n");
  put("sys/fs/cgroup/memory.max", "700000000\n");
  EXPECT_EQ(node_memory(root.path()).bytes, 3e8);
  EXPECT_EQ(node_memory(root.path()).room, 2e8);
}

TEST_F(JobMemory, FollowsVersionOneToo) {
  put("proc/self/cgroup", "5:cpuset:/\n4:memory:/slurm/job_7\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  put("sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes", "400000000\n");
  put("sys/fs/cgroup/memory/slurm/job_7/memory.stat", "rss 1\ntotal_rss 50000000\n");
  EXPECT_EQ(node_memory(root.path()).bytes, 4e8);
  EXPECT_EQ(node_memory(root.path()).room, 3.5e8);
}

}  // namespace
}  // namespace lehmann
