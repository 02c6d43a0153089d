#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <fmt/format.h>

#include <CL/opencl.hpp>
#include <algorithm>
#include <list>
#include <map>

#include "gpu/devices.hpp"
#include "gpu/gpu_elements.hpp"

namespace lehmann {
namespace embedded {
extern const std::string_view opencl_words, kernel_types, tensors, element_point, compact_storage, element_kernel,
    lanes_portable, lanes_nvidia;
}

namespace {

/// Runs OpenCL calls, and turns their failure into a DeviceError.
template <class Calls>
auto checked(Calls calls) {
  try {
    return calls();
  } catch (const cl::BuildError& failure) {
    throw DeviceError("OpenCL failed to compile a kernel:\n" + failure.getBuildLog().at(0).second);
  } catch (const cl::Error& failure) {
    throw DeviceError(fmt::format("OpenCL failed in {} with error {}", failure.what(), failure.err()));
  }
}

std::vector<cl::Device> all_opencl_devices() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};  // no driver
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> all;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    all.append_range(devices);
  }
  return all;
}

class OpenClBackend final : public GpuBackend {
 public:
  explicit OpenClBackend(const DeviceInfo& info)
      : GpuBackend(info),
        device_(all_opencl_devices().at(info.index)),
        context_(device_),
        work_(context_, device_, CL_QUEUE_PROFILING_ENABLE),
        copies_(context_, device_) {
    if (device_.getInfo<CL_DEVICE_EXTENSIONS>().contains("cl_nv_device_attribute_query")) {
      const cl_uint generation = device_.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>();
      has_warps_ = generation >= 7;
      options_ += fmt::format(" -DNVIDIA_GENERATION={} -cl-nv-maxrregcount=128", generation);
    }
  }
  ~OpenClBackend() override {
    for (const auto& [buffer, address] : pinned_)
      clEnqueueUnmapMemObject(work_(), buffer(), address, 0, nullptr, nullptr);
    clFinish(work_());
  }

  void synchronize() override {
    checked([&] { work_.finish(); });
  }

  std::span<std::byte> pinned_memory(std::size_t bytes) override {
    return checked([&] {
      const cl::Buffer buffer(context_, CL_MEM_ALLOC_HOST_PTR, bytes);
      void* address = work_.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
      pinned_.emplace_back(buffer, address);
      return std::span(static_cast<std::byte*>(address), bytes);
    });
  }
  void mark() override {
    checked([&] {
      work_.enqueueMarkerWithWaitList(nullptr, &mark_);
      work_.flush();
    });
  }
  void wait_for_mark() override {
    checked([&] {
      work_.flush();
      mark_.wait();
    });
  }
  void start_download(Handle from, std::size_t offset, std::span<std::byte> to) override {
    checked([&] { copies_.enqueueReadBuffer(buffer_of(from), CL_FALSE, offset, to.size(), to.data()); });
  }
  void start_upload(std::span<const std::byte> from, Handle to, std::size_t offset) override {
    checked([&] { copies_.enqueueWriteBuffer(buffer_of(to), CL_FALSE, offset, from.size(), from.data()); });
  }
  void finish_transfers() override {
    checked([&] { copies_.finish(); });
  }

  void stamp() override {
    checked([&] { work_.enqueueMarkerWithWaitList(nullptr, &stamps_.emplace_back()); });
  }
  std::vector<double> take_stamps() override {
    synchronize();
    return checked([&] {
      const auto nanoseconds = [](const cl::Event& event) {
        return event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
      };
      std::vector<double> times;
      times.reserve(stamps_.size());
      for (const cl::Event& event : stamps_) {
        times.push_back(1e-9 * static_cast<double>(nanoseconds(event) - nanoseconds(stamps_.front())));
      }
      stamps_.clear();
      return times;
    });
  }

  void run_elements(ElementKind kind, int count, std::span<const KernelArgument> arguments,
                    bool /*follows_elements*/) override {
    checked([&] {
      const std::string variant = fmt::format(" -DMEDIUM={} -DLEVELS={} -DPATTERN={}", static_cast<int>(kind.medium),
                                              kind.levels, static_cast<int>(kind.pattern));
      cl::Kernel& kernel = element_kernels_[variant];
      if (kernel() == nullptr) {
        const std::vector<KernelSource> files{
            {"kernel_types.h", embedded::kernel_types},
            {"tensors.h", embedded::tensors},
            {"lanes.h", has_warps_ ? embedded::lanes_nvidia : embedded::lanes_portable},
            {"element_point.h", embedded::element_point},
            {"compact_storage.h", embedded::compact_storage},
            {"element_kernel.h", embedded::element_kernel}};
        kernel = {build(files, variant), "element_forces"};
      }
      const auto threads = static_cast<int>(kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device_)[0]);
      start(kernel, {{(count - 1) / (threads / (has_warps_ ? 32 : 25)) + 1, 1, 1}, {threads, 1, 1}}, arguments);
    });
  }

 private:
  cl::Program build(std::span<const KernelSource> files, std::string_view definitions) {
    std::string source(embedded::opencl_words);
    for (const auto& [name, text] : files) source += fmt::format("#line 1 \"{}\"\n{}\n", name, text);
    cl::Program program(context_, source);
    program.build(device_, fmt::format("{} {}", options_, definitions).c_str());
    return program;
  }

  [[nodiscard]] int group_size() const override { return 128; }

  /// Compiling takes seconds, so a library waits until one of its kernels is wanted.
  void run(const KernelLibrary& library, std::string_view name, const Grid& grid,
           std::span<const KernelArgument> arguments) override {
    checked([&] {
      std::map<std::string, cl::Kernel>& known = libraries_[&library];
      if (known.empty()) {
        std::vector<cl::Kernel> kernels;
        build(library.opencl, library.opencl_options).createKernels(&kernels);
        for (const cl::Kernel& kernel : kernels) known.emplace(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>(), kernel);
      }
      start(known.at(std::string(name)), grid, arguments);
    });
  }

  void start(cl::Kernel& kernel, const Grid& grid, std::span<const KernelArgument> arguments) {
    for (cl_uint i = 0; i < arguments.size(); ++i) kernel.setArg(i, arguments[i].size, arguments[i].value);
    const auto all = [&](int axis) { return static_cast<std::size_t>(grid.groups[axis]) * grid.threads[axis]; };
    work_.enqueueNDRangeKernel(kernel, cl::NullRange, {all(0), all(1), all(2)},
                               cl::NDRange(grid.threads[0], grid.threads[1], grid.threads[2]));
  }

  static cl::Buffer buffer_of(Handle handle) { return cl::Buffer(static_cast<cl_mem>(handle), true); }

  Handle allocate(std::size_t bytes) override {
    // Some drivers promise any amount, and fail only when a kernel first uses it.
    if (bytes_in_use() + bytes > info().memory) return nullptr;
    return clCreateBuffer(context_(), CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
  }
  void release(Handle handle) noexcept override { clReleaseMemObject(static_cast<cl_mem>(handle)); }
  void zero(Handle handle, std::size_t bytes) override {
    checked([&] { work_.enqueueFillBuffer(buffer_of(handle), cl_uint{0}, 0, bytes); });
  }
  void upload(std::span<const std::byte> from, Handle to, std::size_t offset) override {
    checked([&] { work_.enqueueWriteBuffer(buffer_of(to), CL_TRUE, offset, from.size(), from.data()); });
  }
  void download(Handle from, std::size_t offset, std::span<std::byte> to) override {
    checked([&] { work_.enqueueReadBuffer(buffer_of(from), CL_TRUE, offset, to.size(), to.data()); });
  }
  void copy(Handle from, std::size_t from_offset, Handle to, std::size_t to_offset, std::size_t bytes) override {
    checked([&] { work_.enqueueCopyBuffer(buffer_of(from), buffer_of(to), from_offset, to_offset, bytes); });
  }

  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue work_, copies_;
  std::string options_ = "-cl-std=CL1.2 -cl-mad-enable -cl-denorms-are-zero -cl-no-signed-zeros -w";
  cl::Event mark_;
  std::vector<cl::Event> stamps_;
  bool has_warps_ = false;
  std::map<std::string, cl::Kernel> element_kernels_;
  std::map<const KernelLibrary*, std::map<std::string, cl::Kernel>> libraries_;
  std::list<std::pair<cl::Buffer, void*>> pinned_;
};

}  // namespace

std::vector<DeviceInfo> find_opencl_devices() {
  return checked([] {
    std::vector<DeviceInfo> found;
    for (const cl::Device& device : all_opencl_devices()) {
      found.push_back({"opencl", static_cast<int>(found.size()), device.getInfo<CL_DEVICE_NAME>(),
                       cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>(),
                       device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
                       (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0});
    }
    return found;
  });
}

std::unique_ptr<Backend> open_opencl(const DeviceInfo& device) {
  return checked([&] { return std::make_unique<OpenClBackend>(device); });
}

}  // namespace lehmann
