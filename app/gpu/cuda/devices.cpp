#include "gpu/cuda/runtime.h"

#include <fmt/core.h>

namespace gridscope::gpu {
namespace {

constexpr Capability oldest_capability =
    CUDART_VERSION >= 13000 ? Capability{7, 5} : Capability{5, 0};

std::string cuda_version_text(int version) {
    return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::string why_no_devices(cudaError_t result) {
    int supported = 0;
    cudaDriverGetVersion(&supported);
    if (supported == 0) {
        return "No NVIDIA driver is installed.";
    }
    if (result == cudaErrorInsufficientDriver) {
        return fmt::format("The NVIDIA driver supports CUDA {}, but gridscope was built with CUDA "
                           "{}. Update the driver, or build with an older toolkit.",
                           cuda_version_text(supported), cuda_version_text(CUDART_VERSION));
    }
    return fmt::format("CUDA found no usable GPU: {}.", cudaGetErrorString(result));
}

Device describe_device(int ordinal) {
    const auto ask = [&](cudaDeviceAttr attribute) {
        int value = 0;
        check(cudaDeviceGetAttribute(&value, attribute, ordinal), "cudaDeviceGetAttribute");
        return static_cast<std::uint32_t>(value);
    };
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, ordinal), "cudaGetDeviceProperties");
    Device device = nearest_device({properties.major, properties.minor});
    device.id = fmt::format("cuda:{}", ordinal);
    device.name = properties.name;
    device.capability = {properties.major, properties.minor};
    device.sm_count = ask(cudaDevAttrMultiProcessorCount);
    device.max_threads_per_block = ask(cudaDevAttrMaxThreadsPerBlock);
    device.max_block = {ask(cudaDevAttrMaxBlockDimX), ask(cudaDevAttrMaxBlockDimY),
                        ask(cudaDevAttrMaxBlockDimZ)};
    device.max_grid = {ask(cudaDevAttrMaxGridDimX), ask(cudaDevAttrMaxGridDimY),
                       ask(cudaDevAttrMaxGridDimZ)};
    device.max_threads_per_sm = ask(cudaDevAttrMaxThreadsPerMultiProcessor);
    device.max_blocks_per_sm = ask(cudaDevAttrMaxBlocksPerMultiprocessor);
    device.registers_per_sm = ask(cudaDevAttrMaxRegistersPerMultiprocessor);
    device.max_registers_per_block = ask(cudaDevAttrMaxRegistersPerBlock);
    device.shared_per_sm = ask(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
    device.shared_per_block = ask(cudaDevAttrMaxSharedMemoryPerBlock);
    device.shared_per_block_opt_in = ask(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    device.shared_reserved_per_block = ask(cudaDevAttrReservedSharedMemoryPerBlock);
    device.clock_mhz = ask(cudaDevAttrClockRate) / 1000;
    // The memory clock is in kHz, and moves data on both of its edges.
    device.memory_bandwidth_gb_s =
        2e-6 * ask(cudaDevAttrMemoryClockRate) * ask(cudaDevAttrGlobalMemoryBusWidth) / 8;
    return device;
}

} // namespace

int ordinal_of(const Device& device) {
    return std::stoi(device.id.substr(device.id.find(':') + 1));
}

std::uint64_t used_memory(const Device& device) {
    std::size_t unused = 0;
    std::size_t total = 0;
    check(cudaSetDevice(ordinal_of(device)), "cudaSetDevice");
    check(cudaMemGetInfo(&unused, &total), "cudaMemGetInfo");
    return total - unused;
}

Availability find_devices() {
    Availability found{.why_none = why_cuda_is_lost()};
    if (!found.why_none.empty()) {
        return found;
    }
    int count = 0;
    if (const cudaError_t result = cudaGetDeviceCount(&count); result != cudaSuccess) {
        return {.why_none = why_no_devices(result)};
    }
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        try {
            const Device device = describe_device(ordinal);
            if (device.capability.architecture() >= oldest_capability.architecture()) {
                found.devices.push_back(device);
                continue;
            }
            found.why_none = fmt::format(
                "The {} has compute capability {}.{}, and CUDA {} needs {}.{} or more. Build "
                "gridscope with an older toolkit to use it.",
                device.name, device.capability.major, device.capability.minor,
                cuda_version_text(CUDART_VERSION), oldest_capability.major,
                oldest_capability.minor);
        } catch (const Failure& failure) {
            found.why_none = failure.what();
        }
    }
    if (!found.devices.empty()) {
        found.why_none.clear();
    }
    return found;
}

} // namespace gridscope::gpu
