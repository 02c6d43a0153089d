#include "wave/compared_backend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <map>

#include "cpu/cpu_backend.hpp"
#include "runtime/halo.hpp"
#include "runtime/relay.hpp"

namespace lehmann {
namespace {

using Words = LargeVector<std::uint32_t>;

Stage stage_of(const KernelLibrary& library, std::string_view kernel) {
  if (&library == &kernels::halo) return Stage::assembly;
  if (&library != &kernels::field) return Stage::kernels;
  if (kernel.ends_with("_rim")) return Stage::coupling;
  return kernel == "add_forces" || kernel == "sample_field" ? Stage::sources : Stage::update;
}

/// Tells round-off from a fault in one buffer, call after call. Round-off follows the largest value that was written
/// nearby so far: the fluid's differ from the solid's by orders of magnitude, and a force is a small difference of
/// large terms once the waves have passed.
class Tolerance {
 public:
  /// The first word that differs by more.
  std::optional<std::size_t> first_fault(const Words& before, const Words& found, const Words& expected) {
    sizes_.resize(before.size() / stretch + 1);
    for (std::size_t i = 0; i < before.size(); ++i) {
      if (expected[i] == before[i]) continue;
      float& size = sizes_[i / stretch];
      size = std::max({size, std::abs(std::bit_cast<float>(before[i])), std::abs(std::bit_cast<float>(expected[i]))});
    }
    const float floor = 1e-25F + 1e-7F * *std::ranges::max_element(sizes_);
    for (std::size_t i = 0; i < before.size(); ++i) {
      const float difference = std::abs(std::bit_cast<float>(found[i]) - std::bit_cast<float>(expected[i]));
      if (found[i] != expected[i] && !(difference <= 1e-3F * sizes_[i / stretch] + floor)) return i;
    }
    return {};
  }

 private:
  static constexpr std::size_t stretch = 1 << 14;
  std::vector<float> sizes_;
};

/// For words that hold two 16-bit integers, each of which may be rounded the other way.
std::optional<std::size_t> first_packing_fault(const Words& found, const Words& expected) {
  const auto half = [](std::uint32_t word, int shift) { return static_cast<int>(word >> shift & 0xFFFFU); };
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const int shift : {0, 16}) {
      if (std::abs(half(found[i], shift) - half(expected[i], shift)) > 1) return i;
    }
  }
  return {};
}

class ComparedBackend final : public Relay<Backend> {
 public:
  ComparedBackend(std::shared_ptr<Backend> device, Stages stages) : Relay(std::move(device)), stages_(stages) {}

  std::unique_ptr<ElementForces> prepare(std::vector<ElementSet> sets) override;

  void run(const KernelLibrary& library, std::string_view kernel, const Grid& grid,
           std::span<const KernelArgument> arguments) override {
    const Stage stage = stage_of(library, kernel);
    if (!compares(stage)) return Relay::run(library, kernel, grid, arguments);
    std::map<Handle, Words> before;
    for (const KernelArgument& argument : arguments) {
      if (argument.is_buffer && handle_of(argument) != nullptr)
        before[handle_of(argument)] = words_of(handle_of(argument));
    }
    std::map<Handle, Words> expected = before;
    std::vector<Handle> addresses(arguments.size());
    std::vector<KernelArgument> on_host(arguments.begin(), arguments.end());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (!arguments[i].is_buffer || handle_of(arguments[i]) == nullptr) continue;
      addresses[i] = expected[handle_of(arguments[i])].data();
      on_host[i].value = &addresses[i];
    }
    cpu_->run(library, kernel, grid, on_host);
    Relay::run(library, kernel, grid, arguments);
    ++calls_[std::string(kernel)];
    for (const auto& [handle, words] : before) confirm(stage, kernel, handle, words, expected[handle]);
  }

  void add_forces(ElementForces& here, ElementForces& on_cpu, const StepConstants& step,
                  const DeviceBuffer<Float4>& displacement, DeviceBuffer<Float4>& momentum) {
    const Words before = words_of(momentum.handle());
    const DeviceBuffer<Float4> host_displacement(*cpu_, displacement.downloaded(), "displacement");
    DeviceBuffer<Float4> host_momentum(*cpu_, momentum.downloaded(), "momentum");
    on_cpu.add(step, host_displacement, host_momentum);
    here.add(step, displacement, momentum);
    Words expected(before.size());
    cpu_->download(host_momentum.handle(), 0, std::as_writable_bytes(std::span(expected)));
    ++calls_["element_forces"];
    confirm(Stage::forces, "element_forces", momentum.handle(), before, expected);
  }

  Handle allocate(std::size_t bytes) override {
    Handle handle = Relay::allocate(bytes);
    buffers_[handle] = {bytes};
    return handle;
  }
  void release(Handle handle) noexcept override {
    buffers_.erase(handle);
    Relay::release(handle);
  }
  void zero(Handle handle, std::size_t bytes) override {
    // A field starts again, at another size.
    for (auto& [other, buffer] : buffers_) buffer.tolerances.clear();
    Relay::zero(handle, bytes);
    if (compares(Stage::transfers)) confirm_transfer("clearing", std::vector<std::byte>(bytes), handle, 0);
  }
  void upload(std::span<const std::byte> from, Handle to, std::size_t offset) override {
    Relay::upload(from, to, offset);
    if (compares(Stage::transfers)) confirm_transfer("an upload", from, to, offset);
  }
  void copy(Handle from, std::size_t from_offset, Handle to, std::size_t to_offset, std::size_t bytes) override {
    Relay::copy(from, from_offset, to, to_offset, bytes);
    if (compares(Stage::transfers)) confirm_transfer("a copy", bytes_of(from, from_offset, bytes), to, to_offset);
  }
  void start_download(Handle from, std::size_t offset, std::span<std::byte> to) override {
    Relay::start_download(from, offset, to);
    confirm_halo(to, from, offset);
  }
  void start_upload(std::span<const std::byte> from, Handle to, std::size_t offset) override {
    Relay::start_upload(from, to, offset);
    confirm_halo(from, to, offset);
  }
  /// Borrowed memory could not be compared.
  std::optional<Loan> lend(Handle handle) override {
    return compares(Stage::transfers) ? std::nullopt : Relay::lend(handle);
  }

 private:
  struct Buffer {
    std::size_t bytes;
    std::map<std::string, Tolerance> tolerances;  ///< By kernel.
  };

  [[nodiscard]] bool compares(Stage stage) const { return stages_.test(std::to_underlying(stage)); }
  static Handle handle_of(const KernelArgument& argument) { return *static_cast<const Handle*>(argument.value); }

  std::vector<std::byte> bytes_of(Handle handle, std::size_t offset, std::size_t count) {
    std::vector<std::byte> bytes(count);
    download(handle, offset, bytes);
    return bytes;
  }
  Words words_of(Handle handle) {
    const std::size_t bytes = buffers_.at(handle).bytes;
    Words words((bytes + 3) / 4);
    words.back() = 0;
    download(handle, 0, std::as_writable_bytes(std::span(words)).first(bytes));
    return words;
  }

  void confirm(Stage stage, std::string_view kernel, Handle handle, const Words& before, const Words& expected) {
    const Words found = words_of(handle);
    const std::string name(kernel);
    const auto fault = kernel.starts_with("pack_")
                           ? first_packing_fault(found, expected)
                           : buffers_.at(handle).tolerances[name].first_fault(before, found, expected);
    if (!fault) return;
    throw DeviceError(fmt::format(
        "the stage \"{}\" differs from the CPU's in call {} of {}: part {} of record {} is {:g} on {}, and {:g} on the "
        "CPU",
        stage_names.at(std::to_underlying(stage)), calls_[name], kernel, "xyzw"[*fault % 4], *fault / 4,
        std::bit_cast<float>(found[*fault]), info().name, std::bit_cast<float>(expected[*fault])));
  }

  void confirm_halo(std::span<const std::byte> host, Handle handle, std::size_t offset) {
    if (!compares(Stage::transfers)) return;
    finish_transfers();
    confirm_transfer("a halo's transfer", host, handle, offset);
  }
  void confirm_transfer(std::string_view what, std::span<const std::byte> expected, Handle handle, std::size_t offset) {
    const std::vector<std::byte> found = bytes_of(handle, offset, expected.size());
    const auto fault = std::mismatch(found.begin(), found.end(), expected.begin()).first;
    if (fault == found.end()) return;
    throw DeviceError(
        fmt::format("the stage \"transfers\" differs from the CPU's: {} of {} bytes left byte {} wrong on {}", what,
                    found.size(), fault - found.begin(), info().name));
  }

  Stages stages_;
  std::unique_ptr<Backend> cpu_ = open_cpu();
  std::map<Handle, Buffer> buffers_;
  std::map<std::string, long> calls_;
};

/// Each side keeps its own memory variables.
class ComparedForces final : public ElementForces {
 public:
  ComparedForces(ComparedBackend& backend, std::unique_ptr<ElementForces> here, std::unique_ptr<ElementForces> on_cpu)
      : backend_(backend), here_(std::move(here)), on_cpu_(std::move(on_cpu)) {}

  void add(const StepConstants& step, const DeviceBuffer<Float4>& displacement,
           DeviceBuffer<Float4>& momentum) override {
    backend_.add_forces(*here_, *on_cpu_, step, displacement, momentum);
  }

  std::vector<DeviceBuffer<Float4>*> memory() override {
    std::vector<DeviceBuffer<Float4>*> buffers = here_->memory();
    for (DeviceBuffer<Float4>* buffer : on_cpu_->memory()) buffers.push_back(buffer);
    return buffers;
  }
  void read_memory(std::size_t set, std::size_t first, std::span<float> values) const override {
    here_->read_memory(set, first, values);
  }
  void write_memory(std::size_t set, std::size_t first, std::span<const float> values) override {
    here_->write_memory(set, first, values);
    on_cpu_->write_memory(set, first, values);
  }

 private:
  ComparedBackend& backend_;
  std::unique_ptr<ElementForces> here_, on_cpu_;
};

std::unique_ptr<ElementForces> ComparedBackend::prepare(std::vector<ElementSet> sets) {
  if (!compares(Stage::forces)) return inner().prepare(std::move(sets));
  std::unique_ptr<ElementForces> on_cpu = cpu_->prepare(sets);
  return std::make_unique<ComparedForces>(*this, inner().prepare(std::move(sets)), std::move(on_cpu));
}

}  // namespace

std::shared_ptr<Backend> compared_with_cpu(std::shared_ptr<Backend> device, Stages stages) {
  return std::make_shared<ComparedBackend>(std::move(device), stages);
}

}  // namespace lehmann
