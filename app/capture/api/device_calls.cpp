#include "capture/api/device_attributes.h"
#include "capture/api/families.h"

#include <algorithm>
#include <bit>

namespace gridscope::capture {
namespace {

/// The values of cudaLimit.
enum class DeviceLimit : std::uint8_t {
    stack,
    printf_buffer,
    heap,
    sync_depth,
    pending_launches,
    l2_fetch,
    persisting_l2
};

CudaStatus set_device(DeviceCalls&, ApiCall&, const message::SetDevice& asked) {
    return asked.device == 0 ? CudaStatus::success : CudaStatus::invalid_device;
}

CudaStatus current_device(DeviceCalls& on, ApiCall&, const message::GetDevice& asked) {
    return on.child.give(asked.into, 0);
}

CudaStatus device_count(DeviceCalls& on, ApiCall&, const message::GetDeviceCount& asked) {
    return on.child.give(asked.into, 1);
}

CudaStatus toolkit_version(DeviceCalls& on, ApiCall&, const message::GetVersion& asked) {
    return on.child.give(asked.into, asked.version);
}

CudaStatus device_attribute(DeviceCalls& on, ApiCall&, const message::GetAttribute& asked) {
    if (asked.device != 0) {
        return CudaStatus::invalid_device;
    }
    if (asked.attribute < 1 || asked.attribute > message::last_attribute) {
        return CudaStatus::invalid_value;
    }
    return on.child.give(asked.into, attributes_of(on.device)[asked.attribute]);
}

CudaStatus device_facts(DeviceCalls& on, ApiCall&, const message::GetDeviceFacts& asked) {
    if (asked.device != 0) {
        return CudaStatus::invalid_device;
    }
    message::DeviceFacts facts{.total_memory = total_memory(on.device)};
    (on.device.name + (on.device.is_real() ? "" : " (simulated)"))
        .copy(facts.name, sizeof facts.name - 1);
    std::ranges::copy(attributes_of(on.device), facts.attributes);
    return on.child.give(asked.into, facts);
}

CudaStatus set_device_flags(DeviceCalls& on, ApiCall&, const message::SetDeviceFlags& asked) {
    constexpr unsigned ways_of_waiting = 0x07;
    constexpr unsigned accepted_and_dropped = 0x60;
    if (asked.flags > 0xff || std::popcount(asked.flags & ways_of_waiting) > 1) {
        return CudaStatus::invalid_value;
    }
    on.flags = asked.flags & ~accepted_and_dropped;
    return CudaStatus::success;
}

CudaStatus device_flags(DeviceCalls& on, ApiCall&, const message::GetDeviceFlags& asked) {
    constexpr unsigned maps_host_memory = 0x08;
    return on.child.give(asked.into, on.flags | maps_host_memory);
}

CudaStatus set_cache_preference(DeviceCalls& on, ApiCall&, const message::SetCacheConfig& asked) {
    if (asked.preference > last_cache_preference) {
        return CudaStatus::invalid_value;
    }
    on.cache_preference = asked.preference;
    return CudaStatus::success;
}

CudaStatus get_cache_preference(DeviceCalls& on, ApiCall&, const message::GetCacheConfig& asked) {
    return on.child.give(asked.into, on.cache_preference);
}

CudaStatus limit_status(const Device& device, unsigned limit) {
    if (limit > static_cast<unsigned>(DeviceLimit::persisting_l2)) {
        return CudaStatus::invalid_value;
    }
    // From 9.0 on, a kernel can no longer wait for the kernels that it launches.
    const bool is_gone =
        static_cast<DeviceLimit>(limit) == DeviceLimit::sync_depth && device.capability.major >= 9;
    return is_gone ? CudaStatus::unsupported_limit : CudaStatus::success;
}

std::uint64_t default_limit(const Device& device, DeviceLimit limit) {
    switch (limit) {
    case DeviceLimit::stack: return 1024;
    case DeviceLimit::printf_buffer: return std::max(1U << 20, device.sm_count << 16);
    case DeviceLimit::heap: return compiler::default_heap_bytes;
    case DeviceLimit::sync_depth: return 2;
    case DeviceLimit::pending_launches: return 2048;
    case DeviceLimit::l2_fetch: return 64;
    default: return 0;
    }
}

CudaStatus set_device_limit(DeviceCalls& on, ApiCall&, const message::SetLimit& asked) {
    if (asked.limit == static_cast<unsigned>(DeviceLimit::heap) &&
        !on.variables.resize_heap(asked.value)) {
        return CudaStatus::invalid_value;
    }
    const CudaStatus status = limit_status(on.device, asked.limit);
    if (status == CudaStatus::success) {
        on.limits[asked.limit] = asked.value;
    }
    return status;
}

CudaStatus device_limit(DeviceCalls& on, ApiCall&, const message::GetLimit& asked) {
    if (const CudaStatus status = limit_status(on.device, asked.limit);
        status != CudaStatus::success) {
        return status;
    }
    const auto set = on.limits.find(asked.limit);
    return on.child.give(asked.into,
                         set != on.limits.end()
                             ? set->second
                             : default_limit(on.device, static_cast<DeviceLimit>(asked.limit)));
}

/// Only the program's own state is reset. A real GPU holds none of that between launches, and is
/// never told: a reset there would also destroy gridscope's pictures.
CudaStatus reset_device(DeviceCalls& on, ApiCall& call, const message::DeviceReset&) {
    call.listed.text = "cudaDeviceReset()";
    on.printed.flush();
    on.timeline.reset();
    on.memory.release_all(call.listed.place);
    on.variables.reset();
    on.kernels.reset_attributes();
    on.flags = 0;
    on.cache_preference = 0;
    on.limits.clear();
    return CudaStatus::success;
}

} // namespace

void add_calls(CallTable& table, DeviceCalls family) {
    table.add(std::move(family), AfterFault::works, set_device, current_device, device_count,
              toolkit_version, device_attribute, device_facts, set_device_flags, device_flags,
              set_cache_preference, get_cache_preference, set_device_limit, device_limit,
              reset_device);
}

} // namespace gridscope::capture
