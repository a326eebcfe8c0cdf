#include "sim/memory/access.h"

#include "sim/exec/block.h"
#include "sim/host_cpu.h"
#include "sim/memory/addresses.h"

#include <cstring>

namespace gridscope::sim {
namespace {

template <class Number> Number number_at(const std::byte* place) {
    Number number{};
    std::memcpy(&number, place, sizeof number);
    return number;
}

template <class Number>
void load_as(Reg output, Warp& warp, const Pointers& pointers, std::size_t skip, Mask lanes) {
    if constexpr (sizeof(Number) >= 4) {
        if (output.wide == (sizeof(Number) == 8)) {
            Lanes<Number>& row = warp.row<Number>(output);
            for_lanes(lanes,
                      [&](U32 lane) { row[lane] = number_at<Number>(pointers[lane] + skip); });
            return;
        }
    }
    for (const U32 lane : EachLane{lanes}) {
        warp.set(output, lane, number_at<Number>(pointers[lane] + skip));
    }
}

/// Lanes take their turns in order. Returns those that changed memory.
template <class Number>
Mask transfer_as(const Op& op, Warp& warp, const Pointers& pointers, Mask lanes) {
    Mask changed = 0;
    for (U32 nth = 0; nth < op.memory.count; ++nth) {
        const std::size_t skip = nth * sizeof(Number);
        if (op.memory.kind == AccessKind::read) {
            load_as<Number>(op.out[nth], warp, pointers, skip, lanes);
            continue;
        }
        const Lanes<U64> values = warp.read(op.in[1 + nth]);
        for (const U32 lane : EachLane{lanes}) {
            const auto old = number_at<Number>(pointers[lane] + skip);
            auto next = static_cast<Number>(values[lane]);
            if (op.memory.kind == AccessKind::atomic) {
                const U64 swap = warp.get(op.in[op.in_count - 1U], lane);
                next = static_cast<Number>(op.function(
                    op, {op.in[1].extend(old), values[lane], swap, warp.get(op.in[0], lane)}));
                if (op.out_count > 0) {
                    warp.set(op.out[nth], lane, old);
                }
            }
            std::memcpy(pointers[lane] + skip, &next, sizeof next);
            changed |= Mask{next != old} << lane;
        }
    }
    return changed;
}

Mask transfer(const Op& op, Warp& warp, const Pointers& pointers, Mask lanes) {
    switch (op.type.bytes()) {
    case 1: return transfer_as<std::uint8_t>(op, warp, pointers, lanes);
    case 2: return transfer_as<std::uint16_t>(op, warp, pointers, lanes);
    case 4: return transfer_as<U32>(op, warp, pointers, lanes);
    default: return transfer_as<U64>(op, warp, pointers, lanes);
    }
}

Lanes<U64> shifted(const Lanes<U64>& addresses, U64 distance) {
    Lanes<U64> moved;
    for (U32 lane = 0; lane < warp_size; ++lane) {
        moved[lane] = addresses[lane] + distance;
    }
    return moved;
}

Lanes<U64> generic_addresses(const Op& op, Warp& warp) {
    const bool is_shared = op.memory.space == AddressSpace::shared;
    const U64 kept = low_bits(is_shared ? 32 : 64);
    const U64 window = is_shared ? region_start(shared_region) : 0;
    const auto from = [&](const auto& bases) {
        Lanes<U64> addresses;
        for (U32 lane = 0; lane < warp_size; ++lane) {
            addresses[lane] = window + ((bases[lane] + static_cast<U64>(op.offset)) & kept);
        }
        return addresses;
    };
    return op.in[0].wide ? from(warp.row<U64>(op.in[0])) : from(warp.row<U32>(op.in[0]));
}

/// An array, where it starts among generic addresses, and the addresses that are blamed on it.
struct Target {
    U32 array = no_array;
    U64 start = 0;
    int reach_bits = region_bits;

    bool reaches(U64 address) const {
        return (address - start + (U64{1} << (reach_bits - 1))) >> reach_bits == 0;
    }
};

Target target_of(Warp& warp, U32 lane, U64 address) {
    const DecodedKernel& program = warp.block.program;
    const U64 region = region_of(address);
    Target target{.start = region_start(region)};
    if (region - first_array_region < program.global_arrays) {
        target.array = static_cast<U32>(region - first_array_region);
    } else if (region == shared_region && program.shared_arrays > 0) {
        // An address beyond all the shared arrays is blamed on the nearest.
        const int bits = program.shared_region_bits;
        const I64 nearest =
            (static_cast<I64>(address - target.start) + (I64{1} << (bits - 1))) >> bits;
        const auto number = static_cast<U32>(std::clamp<I64>(nearest, 1, program.shared_arrays));
        target = {program.global_arrays + number - 1, target.start + (U64{number} << bits), bits};
    } else if (region == table_region) {
        const auto table = program.table_arrays.find(address & ~low_bits(table_bits));
        if (table != program.table_arrays.end()) {
            target = {table->second, table->first, table_bits + 1};
        }
    } else if (const LocalVariable* local = warp.stacks[lane].find(region).first) {
        target.array = local->array;
    }
    return target;
}

/// Fills in `pointers` for the lanes of a request that is within bounds.
void locate(Warp& warp, const Request& request, Pointers& pointers) {
    Block& block = warp.block;
    if (request.space == Space::shared) {
        std::byte* const bytes = block.shared_bytes(request.array);
        for_lanes(request.lanes, [&](U32 lane) { pointers[lane] = bytes + request.offsets[lane]; });
    } else if (request.space == Space::local) {
        for (const U32 lane : EachLane{request.lanes}) {
            pointers[lane] =
                warp.stacks[lane].find(region_of(request.start)).second + request.offsets[lane];
        }
    } else {
        for (Observer* observer : block.observers.of(Event::will_access)) {
            observer->will_access(warp, request);
        }
        block.machine.arrays[request.array]->locate(request, pointers);
    }
}

/// One load, store or atomic of one warp.
class WarpAccess {
public:
    WarpAccess(const Op& op, Warp& warp)
        : op_(op), warp_(warp), block_(warp.block), addresses_(generic_addresses(op, warp)),
          reached_(op, addresses_, block_.worker.shapes[op.target], block_.shared_banks) {}

    void run(Mask lanes) {
        for (Mask left = lanes; left != 0;) {
            left &= ~serve_first_array(left);
        }
        for (Observer* observer : block_.observers.of(Event::finished_access)) {
            observer->finished_access(warp_, reached_);
        }
        if (op_.memory.polls) {
            warp_.note_poll(addresses_[lowest_lane(lanes)]);
            block_.polls_global = reached_.global != 0;
        }
        warp_.spend(16 + lane_count(lanes & ~reached_.shared));
    }

private:
    /// Returns the lanes that it dealt with.
    Mask serve_first_array(Mask left) {
        const U32 first = lowest_lane(left);
        const Target target = target_of(warp_, first, addresses_[first]);
        Pointers pointers;
        Request request{.op = op_,
                        .offsets = shifted(addresses_, 0 - target.start),
                        .array = target.array,
                        .start = target.start,
                        .pointers = &pointers};
        const Array* array =
            target.array == no_array ? nullptr : &block_.program.arrays[target.array];
        const Space space = request.space = array ? array->ref.space : Space::global;
        Mask lanes = space == Space::local ? with_same_local(left, target) : left;
        request.size = array && may_access(space) ? array->bytes : 0;
        const Mask bad = lanes & bad_lanes(request.offsets, request.size);
        request.lanes = lanes & ~bad;
        if (bad != 0) {
            // The others are bound for another array.
            request.dropped = bad & (lane_bit(first) | lanes_where([&](U32 lane) {
                                         return target.reaches(addresses_[lane]);
                                     }));
            lanes = request.lanes | request.dropped;
            drop(request.dropped);
        }
        lanes_in(space) |= lanes;
        if (request.lanes != 0) {
            locate(warp_, request, pointers);
            request.changed = transfer(op_, warp_, pointers, request.lanes);
            block_.worker.changes += request.changed != 0 && space != Space::local ? 1 : 0;
        }
        for (Observer* observer : block_.observers.of(Event::accessed)) {
            observer->accessed(warp_, request);
        }
        return lanes;
    }

    /// Lanes in different calls can have different variables at one address.
    Mask with_same_local(Mask lanes, const Target& target) {
        for (const U32 lane : EachLane{lanes}) {
            const LocalVariable* local = warp_.stacks[lane].find(region_of(target.start)).first;
            lanes &= local && local->array == target.array ? all_lanes : ~lane_bit(lane);
        }
        return lanes;
    }

    bool may_access(Space space) const {
        if (space == Space::constant && op_.memory.kind != AccessKind::read) {
            return false;
        }
        switch (op_.memory.space) {
        case AddressSpace::global: return space == Space::global || space == Space::constant;
        case AddressSpace::local: return space == Space::local;
        default: return true;
        }
    }

    /// Those that are outside the array or misaligned.
    Mask bad_lanes(const Lanes<U64>& offsets, U64 size) const {
        const U64 bytes = op_.memory.bytes;
        // The top bit is set where an offset is below 0 or past the last; a low bit, where it is
        // askew.
        const U64 telling = U64{1} << 63 | (bytes - 1);
        const U64 last = (size & ~(bytes - 1)) - bytes;
        const auto badness = [&](U32 lane) {
            return (offsets[lane] | (last - offsets[lane])) & telling;
        };
        U64 any = 0;
        for (U32 lane = 0; lane < warp_size; ++lane) {
            any |= badness(lane);
        }
        return any == 0 ? 0 : lanes_where([&](U32 lane) { return badness(lane) != 0; });
    }

    /// A read that is dropped gives 0.
    [[gnu::noinline]] void drop(Mask lanes) {
        for (const Reg output : std::span(op_.out).first(op_.out_count)) {
            warp_.write(output, {}, lanes);
        }
        warp_.spend(32);
    }

    Mask& lanes_in(Space space) {
        switch (space) {
        case Space::global: return reached_.global;
        case Space::shared: return reached_.shared;
        case Space::local: return reached_.local;
        default: return reached_.constant;
        }
    }

    const Op& op_;
    Warp& warp_;
    Block& block_;
    Lanes<U64> addresses_; ///< Generic ones.
    WarpAddresses reached_;
};

void access_memory(const Op& op, Warp& warp, Mask lanes) {
    WarpAccess(op, warp).run(lanes);
}

} // namespace

Handler access_handler() {
    return for_this_cpu<access_memory, VectorWidth::avx2>();
}

void access_frame(const Op& op, Warp& warp, Mask lanes) {
    Pointers pointers;
    for (const U32 lane : EachLane{lanes}) {
        pointers[lane] = warp.stacks[lane].at(static_cast<U32>(op.offset));
    }
    transfer(op, warp, pointers, lanes);
    warp.spend(4 + lane_count(lanes) / 2);
}

U64 peek(Warp& warp, U32 lane, U64 address, U32 bytes) {
    const Target target = target_of(warp, lane, address);
    const U64 offset = address - target.start;
    const U64 size = target.array == no_array ? 0 : warp.block.program.arrays[target.array].bytes;
    if (offset >= size || size - offset < bytes || offset % bytes != 0) {
        return 0;
    }
    const Op load{.memory = {.bytes = static_cast<std::uint8_t>(bytes)}};
    Request request{.op = load,
                    .array = target.array,
                    .lanes = lane_bit(lane),
                    .start = target.start,
                    .size = size,
                    .space = warp.block.program.arrays[target.array].ref.space};
    request.offsets[lane] = offset;
    Pointers pointers;
    locate(warp, request, pointers);
    U64 value = 0;
    std::memcpy(&value, pointers[lane], bytes);
    return value;
}

} // namespace gridscope::sim
