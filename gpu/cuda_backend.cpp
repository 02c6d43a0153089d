#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "gpu/cuda_kernels.hpp"
#include "gpu/devices.hpp"
#include "gpu/gpu_elements.hpp"

namespace lehmann {
namespace {

void check_cuda(cudaError_t status, std::string_view what) {
  if (status != cudaSuccess) throw DeviceError(fmt::format("CUDA failed to {}: {}", what, cudaGetErrorString(status)));
}

/// For a call that is allowed to fail. The runtime would otherwise report that failure again later.
bool is_refused(cudaError_t status) {
  if (status != cudaSuccess) cudaGetLastError();
  return status != cudaSuccess;
}

class CudaBackend final : public GpuBackend {
 public:
  explicit CudaBackend(const DeviceInfo& device) : GpuBackend(device) {
    check_cuda(cudaSetDevice(device.index), "open " + device.name);
    check_cuda(cudaDeviceGetStreamPriorityRange(nullptr, &highest_priority_), "describe the device");
    check_cuda(cudaStreamCreateWithFlags(&work_, cudaStreamNonBlocking), "create a stream");
    check_cuda(cudaStreamCreateWithPriority(&copies_, cudaStreamNonBlocking, highest_priority_), "create a stream");
    check_cuda(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "create an event");
    int major = 0;
    check_cuda(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device.index), "describe the device");
    check_cuda(cudaDeviceGetAttribute(&processors_, cudaDevAttrMultiProcessorCount, device.index),
               "describe the device");
    overlaps_kernels_ = major >= 9;
  }
  ~CudaBackend() override {
    for (void* memory : pinned_) cudaFreeHost(memory);
    for (cudaEvent_t event : stamps_) cudaEventDestroy(event);
    cudaEventDestroy(event_);
    cudaStreamDestroy(work_);
    cudaStreamDestroy(copies_);
  }

  [[nodiscard]] std::size_t free_bytes() const override {
    std::size_t free = 0, total = 0;
    check_cuda(cudaMemGetInfo(&free, &total), "measure its memory");
    return free;
  }

  void synchronize() override { check_cuda(cudaStreamSynchronize(work_), "finish its work"); }

  std::function<void()> repeatable(std::function<void()> work) override {
    if (is_checked()) return work;
    cudaGraph_t graph = nullptr;
    check_cuda(cudaStreamBeginCapture(work_, cudaStreamCaptureModeThreadLocal), "record a graph");
    work();
    check_cuda(cudaStreamEndCapture(work_, &graph), "record a graph");
    cudaGraphExec_t ready = nullptr;
    check_cuda(cudaGraphInstantiate(&ready, graph), "prepare a graph");
    cudaGraphDestroy(graph);
    return [this, kept = std::shared_ptr<CUgraphExec_st>(ready, cudaGraphExecDestroy)] {
      check_cuda(cudaGraphLaunch(kept.get(), work_), "start a graph");
    };
  }

  [[nodiscard]] std::byte* address_for_mpi(Handle handle) const override { return static_cast<std::byte*>(handle); }
  std::span<std::byte> pinned_memory(std::size_t bytes) override {
    check_cuda(cudaMallocHost(&pinned_.emplace_back(), bytes), "pin host memory");
    return {static_cast<std::byte*>(pinned_.back()), bytes};
  }
  void mark() override { check_cuda(cudaEventRecord(event_, work_), "record an event"); }
  void wait_for_mark() override { check_cuda(cudaEventSynchronize(event_), "finish its work"); }
  void start_download(Handle from, std::size_t offset, std::span<std::byte> to) override {
    check_cuda(cudaMemcpyAsync(to.data(), address_for_mpi(from) + offset, to.size(), cudaMemcpyDeviceToHost, copies_),
               "download a halo");
  }
  void start_upload(std::span<const std::byte> from, Handle to, std::size_t offset) override {
    check_cuda(cudaMemcpyAsync(address_for_mpi(to) + offset, from.data(), from.size(), cudaMemcpyDefault, copies_),
               "upload a halo");
  }
  void finish_transfers() override { check_cuda(cudaStreamSynchronize(copies_), "transfer a halo"); }

  std::optional<Loan> lend(Handle handle) override {
    cudaIpcMemHandle_t loan{};
    if (is_refused(cudaIpcGetMemHandle(&loan, handle))) return {};
    return std::bit_cast<Loan>(loan);
  }
  std::shared_ptr<const std::byte> borrow(const Loan& loan) override {
    void* memory = nullptr;
    if (is_refused(
            cudaIpcOpenMemHandle(&memory, std::bit_cast<cudaIpcMemHandle_t>(loan), cudaIpcMemLazyEnablePeerAccess)))
      return nullptr;
    return {static_cast<std::byte*>(memory), cudaIpcCloseMemHandle};
  }

  void stamp() override {
    check_cuda(cudaEventCreate(&stamps_.emplace_back()), "create an event");
    check_cuda(cudaEventRecord(stamps_.back(), work_), "record an event");
  }
  std::vector<double> take_stamps() override {
    synchronize();
    std::vector<double> times;
    for (cudaEvent_t event : stamps_) {
      float milliseconds = 0;
      check_cuda(cudaEventElapsedTime(&milliseconds, stamps_.front(), event), "read its clock");
      times.push_back(1e-3 * milliseconds);
    }
    for (cudaEvent_t event : std::exchange(stamps_, {})) cudaEventDestroy(event);
    return times;
  }

  void run_elements(ElementKind kind, int count, std::span<const KernelArgument> arguments,
                    bool follows_elements) override {
    const CudaElementKernel kernel = cuda_element_kernel(kind.medium, kind.levels, kind.pattern);
    start(kernel.entry, {{(count + kernel.elements - 1) / kernel.elements, 1, 1}, {kernel.threads, 1, 1}}, arguments,
          follows_elements && overlaps_kernels_, "start the element forces");
  }

 private:
  void run(const KernelLibrary& library, std::string_view name, const Grid& grid,
           std::span<const KernelArgument> arguments) override {
    const CudaKernel* kernel = library.cuda;
    while (kernel->name != nullptr && kernel->name != name) ++kernel;
    start(kernel->entry, grid, arguments, false, name);
  }

  void start(const void* entry, const Grid& grid, std::span<const KernelArgument> arguments, bool overlap,
             std::string_view what) {
    std::array<void*, 48> values{};
    std::ranges::transform(arguments, values.begin(),
                           [](const KernelArgument& argument) { return const_cast<void*>(argument.value); });
    // Where ranks share a GPU, the short kernels that lead to one's halo must not wait behind another's long ones.
    std::array<cudaLaunchAttribute, 2> attributes{
        {{.id = cudaLaunchAttributePriority}, {.id = cudaLaunchAttributeProgrammaticStreamSerialization}}};
    attributes[0].val.priority =
        grid.groups[0] * grid.groups[1] * grid.groups[2] <= 8 * processors_ ? highest_priority_ : 0;
    attributes[1].val.programmaticStreamSerializationAllowed = 1;
    const auto dimensions = [](std::array<int, 3> size) { return dim3(size[0], size[1], size[2]); };
    const cudaLaunchConfig_t launch{dimensions(grid.groups), dimensions(grid.threads), 0, work_,
                                    attributes.data(),       overlap ? 2U : 1U};
    check_cuda(cudaLaunchKernelExC(&launch, entry, values.data()), what);
  }

  Handle allocate(std::size_t bytes) override {
    // The current device belongs to a thread, and the back end may have been opened on another.
    check_cuda(cudaSetDevice(info().index), "open the device");
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status != cudaErrorMemoryAllocation) check_cuda(status, "allocate memory");
    return status == cudaSuccess ? memory : nullptr;
  }
  void release(Handle handle) noexcept override { cudaFree(handle); }
  void zero(Handle handle, std::size_t bytes) override {
    check_cuda(cudaMemsetAsync(handle, 0, bytes, work_), "clear memory");
  }
  void upload(std::span<const std::byte> from, Handle to, std::size_t offset) override {
    check_cuda(cudaMemcpyAsync(address_for_mpi(to) + offset, from.data(), from.size(), cudaMemcpyHostToDevice, work_),
               "upload");
    synchronize();
  }
  void download(Handle from, std::size_t offset, std::span<std::byte> to) override {
    check_cuda(cudaMemcpyAsync(to.data(), address_for_mpi(from) + offset, to.size(), cudaMemcpyDeviceToHost, work_),
               "download");
    synchronize();
  }

  void copy(Handle from, std::size_t from_offset, Handle to, std::size_t to_offset, std::size_t bytes) override {
    check_cuda(cudaMemcpyAsync(address_for_mpi(to) + to_offset, address_for_mpi(from) + from_offset, bytes,
                               cudaMemcpyDeviceToDevice, work_),
               "copy");
  }

  cudaStream_t work_ = nullptr, copies_ = nullptr;
  cudaEvent_t event_ = nullptr;
  int highest_priority_ = 0, processors_ = 0;
  bool overlaps_kernels_ = false;
  std::vector<void*> pinned_;
  std::vector<cudaEvent_t> stamps_;
};

}  // namespace

std::vector<DeviceInfo> find_cuda_devices() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return {};  // no driver, or no GPU
  std::vector<DeviceInfo> devices;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, index), "describe a device");
    devices.push_back({"cuda", index, properties.name, "NVIDIA CUDA", properties.totalGlobalMem, true});
  }
  return devices;
}

std::unique_ptr<Backend> open_cuda(const DeviceInfo& device) { return std::make_unique<CudaBackend>(device); }

}  // namespace lehmann
