#pragma once

#include "core/geometry.h"

#include <array>
#include <bit>

// For a loop in which no lane reads what another writes, though rows may be the same. It also keeps
// GCC from unrolling a short loop before it has been vectorised.
#if defined(__clang__)
#define GRIDSCOPE_INDEPENDENT_LANES
#else
#define GRIDSCOPE_INDEPENDENT_LANES _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif

namespace gridscope::sim {

using U32 = std::uint32_t;
using U64 = std::uint64_t;
using I32 = std::int32_t;
using I64 = std::int64_t;

/// A bit for each lane of a warp.
using Mask = U32;
inline constexpr Mask all_lanes = ~Mask{0};

template <class Value> struct alignas(64) Lanes : std::array<Value, warp_size> {};

constexpr Mask lane_bit(U32 lane) {
    return Mask{1} << lane;
}

constexpr bool has_lane(Mask lanes, U32 lane) {
    return (lanes & lane_bit(lane)) != 0;
}

constexpr U32 lowest_lane(Mask lanes) {
    return static_cast<U32>(std::countr_zero(lanes));
}

constexpr U32 lane_count(Mask lanes) {
    return static_cast<U32>(std::popcount(lanes));
}

/// The lowest `bits` bits.
constexpr U64 low_bits(U64 bits) {
    return bits >= 64 ? ~U64{0} : (U64{1} << bits) - 1;
}

/// Loops that look bits up here are vectorised; those that shift are not.
inline constexpr Lanes<Mask> lane_bits = [] {
    Lanes<Mask> bits{};
    for (U32 lane = 0; lane < warp_size; ++lane) {
        bits[lane] = lane_bit(lane);
    }
    return bits;
}();

template <class Test> Mask lanes_where(Test test) {
    Mask found = 0;
    for (U32 lane = 0; lane < warp_size; ++lane) {
        found |= lane_bits[lane] & (0U - static_cast<Mask>(test(lane)));
    }
    return found;
}

/// Copies the values of `lanes` and leaves the rest.
template <class Value> void blend(Lanes<Value>& to, const Lanes<Value>& from, Mask lanes) {
    if (lanes == all_lanes) {
        to = from;
        return;
    }
    for (U32 lane = 0; lane < warp_size; ++lane) {
        const Value take = Value{0} - static_cast<Value>((lanes & lane_bits[lane]) != 0);
        to[lane] = (from[lane] & take) | (to[lane] & ~take);
    }
}

/// `for (U32 lane : EachLane{mask})` visits the lanes of a mask, lowest first.
struct EachLane {
    Mask left = 0;

    bool operator==(const EachLane&) const = default;
    EachLane begin() const { return *this; }
    static EachLane end() { return {}; }
    U32 operator*() const { return lowest_lane(left); }
    void operator++() { left &= left - 1; }
};

/// The same, as a plain loop where every lane is active.
template <class Visit> void for_lanes(Mask lanes, Visit visit) {
    if (lanes == all_lanes) {
        for (U32 lane = 0; lane < warp_size; ++lane) {
            visit(lane);
        }
    } else {
        for (const U32 lane : EachLane{lanes}) {
            visit(lane);
        }
    }
}

} // namespace gridscope::sim
