#pragma once

#include "sim/lanes.h"

namespace gridscope::sim {

inline constexpr U32 max_block_warps = 32;

/// Threads of a block, from any of its warps.
struct Gang {
    Mask warps = 0;                            ///< Those that have any lanes in it.
    std::array<Mask, max_block_warps> lanes{}; ///< Stale for other warps.
    /// Two gangs with one stamp have the same threads.
    U64 stamp = 0;
    /// Its threads are the first so many warps, whole; or else this is 0.
    U32 whole_warps = 0;
    bool is_of_whole_warps = false; ///< First or not.

    /// Call it after changing `lanes` or `warps`.
    void settle(U64 new_stamp) {
        Mask common = all_lanes;
        for (const U32 warp : EachLane{warps}) {
            warps &= lanes[warp] != 0 ? all_lanes : ~lane_bit(warp);
            common &= lanes[warp] != 0 ? lanes[warp] : all_lanes;
        }
        is_of_whole_warps = common == all_lanes;
        whole_warps = is_of_whole_warps && (warps & (warps + 1)) == 0 ? lane_count(warps) : 0;
        stamp = new_stamp;
    }
};

} // namespace gridscope::sim
