#pragma once

#include "core/values/stored_pointer.h"
#include "sim/lanes.h"

namespace gridscope::sim {

// A kernel's addresses are never the host's. Each array starts in the middle of a region of its
// own, so wide that no 32-bit index, negative or overflowed, can reach another array.

inline constexpr int region_bits = buffer_address_bits;
/// The regions below the global and constant arrays hold the null pointer and the host's addresses.
inline constexpr U64 first_array_region = first_buffer_region;
/// All shared arrays, since their own addresses must fit 32 bits.
inline constexpr U64 shared_region = 0x8'0000;
static_assert(function_region == shared_region + 1);
/// All tables of virtual functions. An object outlives its launch, so a table's address follows
/// from its symbol alone.
inline constexpr U64 table_region = function_region + 1;
inline constexpr int table_bits = 16;
/// Then one region for each local variable at each depth of calls.
inline constexpr U64 first_local_region = 0x10'0000;

inline constexpr U32 max_call_depth = 1024;
inline constexpr U32 max_locals = 1024;
inline constexpr U64 max_local_bytes = 512 * 1024; ///< CUDA's limit for a thread.

constexpr U64 region_of(U64 address) {
    return (address + (U64{1} << (region_bits - 1))) >> region_bits;
}

constexpr U64 region_start(U64 region) {
    return region << region_bits;
}

constexpr U64 local_address(U32 depth, U32 variable) {
    return region_start(first_local_region + U64{depth} * max_locals + variable);
}

} // namespace gridscope::sim
