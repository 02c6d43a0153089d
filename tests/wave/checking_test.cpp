/// The two checking modes find a fault where it is, and none where there is none.
#include <gmock/gmock.h>

#include "cpu/cpu_backend.hpp"
#include "runtime/relay.hpp"
#include "wave/compared_backend.hpp"
#include "wave/experiment.hpp"

namespace lehmann {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// The CPU, but for one kind of call. "uploads" stands for the transfers.
class FaultyBackend final : public Relay<Backend> {
 public:
  enum Symptom { is_skipped, fails_later };

  FaultyBackend(std::string_view call, Symptom symptom) : Relay(open_cpu()), call_(call), symptom_(symptom) {}

  std::unique_ptr<ElementForces> prepare(std::vector<ElementSet> sets) override {
    if (call_ == "element_forces" && !sets.empty()) sets.back().materials.front().x *= 1.1F;
    return inner().prepare(std::move(sets));
  }
  void run(const KernelLibrary& library, std::string_view kernel, const Grid& grid,
           std::span<const KernelArgument> arguments) override {
    has_failed_ = has_failed_ || (kernel == call_ && symptom_ == fails_later);
    if (kernel != call_) Relay::run(library, kernel, grid, arguments);
  }
  void upload(std::span<const std::byte> from, Handle to, std::size_t offset) override {
    Relay::zero(to, offset + from.size());
    Relay::upload(call_ == "uploads" ? from.first(from.size() / 2) : from, to, offset);
  }
  void synchronize() override {
    if (has_failed_) throw DeviceError("an illegal address");
  }

 private:
  std::string_view call_;
  Symptom symptom_;
  bool has_failed_ = false;
};

void shake_briefly(Backend& backend) {
  Experiment planet(rough_toy_earth(), {.chunks = 1, .nex_xi = 4, .nex_eta = 4}, every_switch, backend);
  planet.record({{site_at(80, 30, 500), oblique_moment, {}, smooth_step(400)}}, {{site_at(70, 70, 0)}}, {0, 20, 20});
}

TEST(ComparedBackend, ConfirmsEveryStageOfEveryBackEnd) {
  for (std::unique_ptr<Backend>& opened : available_backends()) {
    const std::shared_ptr<Backend> backend = std::move(opened);
    EXPECT_NO_THROW(shake_briefly(*compared_with_cpu(backend, Stages().set()))) << backend->info().name;
  }
}

TEST(ComparedBackend, NamesTheStageThatDiffers) {
  for (const auto& fault : {std::pair{"advance_points", "update"},
                            {"element_forces", "forces"},
                            {"advance_fluid_rim", "coupling"},
                            {"add_forces", "sources"},
                            {"uploads", "transfers"}}) {
    const auto faulty = std::make_shared<FaultyBackend>(fault.first, FaultyBackend::is_skipped);
    EXPECT_THAT([&] { shake_briefly(*compared_with_cpu(faulty, Stages().set())); },
                ThrowsMessage<DeviceError>(HasSubstr('"' + std::string(fault.second) + "\" differs")));
  }
}

TEST(ComparedBackend, LeavesOtherStagesAlone) {
  const auto faulty = std::make_shared<FaultyBackend>("add_forces", FaultyBackend::is_skipped);
  EXPECT_NO_THROW(shake_briefly(*compared_with_cpu(faulty, Stages().set().reset(std::to_underlying(Stage::sources)))));
}

TEST(CheckedCalls, NameTheKernelThatFailed) {
  FaultyBackend faulty("advance_solid_rim", FaultyBackend::fails_later);
  faulty.check_every_call();
  EXPECT_THAT([&] { shake_briefly(faulty); }, ThrowsMessage<DeviceError>(HasSubstr("advance_solid_rim failed")));
}

TEST(DeviceMemory, IsAllFreedAfterARun) {
  for (const std::unique_ptr<Backend>& backend : available_backends()) {
    shake_briefly(*backend);
    EXPECT_GT(backend->peak_bytes(), 0);
    EXPECT_EQ(backend->bytes_in_use(), 0) << backend->info().name;
  }
}

}  // namespace
}  // namespace lehmann
