#include "sim/ops/child_launches.h"

#include "platform/error.h"
#include "sim/exec/block.h"
#include "sim/memory/addresses.h"

#include <cstring>

namespace gridscope::sim {
namespace {

struct ChildSlot {
    U64 kernel = 0;
    std::array<U32, 3> grid{};
    std::array<U32, 3> block{};
    U64 shared_bytes = 0;
    alignas(16) std::array<std::byte, 464> arguments{};
};

constexpr U64 tail_stream = 3;
/// Of one core. They all wait in memory until the parent has ended.
constexpr std::size_t most_children = 1 << 20;

template <class Value> Value passed(Warp& warp, U32 lane, const Op& call, std::size_t nth) {
    const Slice slice = warp.block.program.calls[call.target].arguments.at(nth);
    Value value{};
    std::memcpy(&value, warp.stacks[lane].at(slice.offset),
                std::min<std::size_t>(slice.bytes, sizeof value));
    return value;
}

void give_back(Warp& warp, U32 lane, const Op& call, U64 value) {
    for (const Slice result : warp.block.program.calls[call.target].results) {
        std::memcpy(warp.stacks[lane].at(result.offset), &value,
                    std::min<std::size_t>(result.bytes, sizeof value));
    }
}

ChildLaunch launch_in(const ChildSlot& slot, const DecodedKernel& program) {
    const Routine* const routine = program.routine_at(slot.kernel);
    if (routine == nullptr || !routine->source->is_entry) {
        throw Error("A kernel launches something that is no kernel.");
    }
    const ptx::Function& kernel = *routine->source;
    ChildLaunch child{kernel.name,
                      {slot.grid[0], slot.grid[1], slot.grid[2]},
                      {slot.block[0], slot.block[1], slot.block[2]},
                      slot.shared_bytes};
    U64 offset = 0;
    for (const ptx::Variable& parameter : kernel.parameters) {
        const U64 alignment = std::max<U64>({parameter.alignment, parameter.type.bytes(), 1});
        offset = divide_up(offset, alignment) * alignment;
        if (offset + parameter.bytes > slot.arguments.size()) {
            throw Error("The simulator passes at most " + std::to_string(slot.arguments.size()) +
                        " bytes of arguments from a kernel to a kernel.");
        }
        const auto bytes = std::span(slot.arguments).subspan(offset, parameter.bytes);
        child.arguments.emplace_back(bytes.begin(), bytes.end());
        offset += parameter.bytes;
    }
    return child;
}

void queue_child(Warp& warp, const Op& call, U32 lane, ChildLaunch child, U64 stream) {
    if (warp.block.worker.children.size() == most_children) {
        throw Error("A kernel launches more kernels than the simulator can keep.");
    }
    child.is_tail = stream == tail_stream;
    child.parent = warp.thread_ref(lane);
    child.line = call.line;
    warp.block.worker.children.push_back(std::move(child));
}

void queue_copy(Warp& warp, const Op& call, U32 lane) {
    ChildLaunch copy;
    for (std::size_t nth = 0; nth < 3; ++nth) {
        put_address_at(copy.arguments.emplace_back(sizeof(U64)), 0,
                       passed<U64>(warp, lane, call, nth));
    }
    queue_child(warp, call, lane, std::move(copy), passed<U64>(warp, lane, call, 4));
}

/// Returns what the call does.
U64 use_slot(Warp& warp, const Op& call, Routine::Builtin builtin, U32 lane) {
    Block& block = warp.block;
    const U32 array = block.program.global_arrays + block.program.shared_arrays - 1;
    const ThreadRef thread = warp.thread_ref(lane);
    const U64 offset = thread.thread * sizeof(ChildSlot);
    std::byte* const place = block.shared_bytes(array) + offset;
    ChildSlot slot;
    if (builtin == Routine::Builtin::prepare_child) {
        slot = {passed<U64>(warp, lane, call, 0), passed<std::array<U32, 3>>(warp, lane, call, 1),
                passed<std::array<U32, 3>>(warp, lane, call, 2), passed<U32>(warp, lane, call, 3)};
        std::memcpy(place, &slot, sizeof slot);
        return region_start(shared_region) + block.program.arrays[array].address + offset +
               offsetof(ChildSlot, arguments);
    }
    std::memcpy(&slot, place, sizeof slot);
    queue_child(warp, call, lane, launch_in(slot, block.program), passed<U64>(warp, lane, call, 1));
    return 0;
}

} // namespace

const ptx::Variable& child_slots() {
    static const ptx::Variable slots{.space = ptx::StateSpace::shared,
                                     .name = "a launch's arguments",
                                     .bytes = sizeof(ChildSlot)};
    return slots;
}

Routine::Builtin device_runtime_builtin(std::string_view name) {
    // Children run one after another, so streams order nothing more.
    constexpr std::array with_no_effect{"__cudaCDP2GetLastError", "__cudaCDP2PeekAtLastError",
                                        "__cudaCDP2StreamCreateWithFlags",
                                        "__cudaCDP2StreamDestroy", "__cudaCDP2GetErrorString"};
    return name == parameter_buffer_function              ? Routine::Builtin::prepare_child
           : name == "__cudaCDP2LaunchDeviceV2"           ? Routine::Builtin::launch_child
           : name == "__cudaCDP2MemcpyAsync"              ? Routine::Builtin::queue_copy
           : std::ranges::count(with_no_effect, name) > 0 ? Routine::Builtin::succeed
                                                          : Routine::Builtin::none;
}

void call_device_runtime(Warp& warp, const Op& call, Routine::Builtin builtin, Mask lanes) {
    for (const U32 lane : EachLane{lanes}) {
        U64 result = 0;
        if (builtin == Routine::Builtin::queue_copy) {
            queue_copy(warp, call, lane);
        } else if (builtin != Routine::Builtin::succeed) {
            result = use_slot(warp, call, builtin, lane);
        }
        give_back(warp, lane, call, result);
    }
}

} // namespace gridscope::sim
