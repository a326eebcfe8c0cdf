#include "expect.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

__device__ void shuffles(int* tally, int lane) {
    EXPECT(__shfl_sync(~0u, lane * 2, 5) == 10 && __shfl_sync(~0u, lane, 9, 8) == lane / 8 * 8 + 1);
    EXPECT(__shfl_up_sync(~0u, lane, 3, 16) == (lane % 16 < 3 ? lane : lane - 3));
    EXPECT(__shfl_down_sync(~0u, lane, 3) == (lane > 28 ? lane : lane + 3));
    EXPECT(__shfl_xor_sync(~0u, lane + 0.5, 1) == (lane ^ 1) + 0.5);
    EXPECT(__ballot_sync(~0u, lane % 2) == 0xAAAAAAAA && __any_sync(~0u, lane == 7));
    EXPECT(!__all_sync(~0u, lane < 31) && __uni_sync(~0u, lane < 0));
    EXPECT(__match_any_sync(~0u, lane / 4) == 0xFu << lane / 4 * 4);
    int same = 0;
    EXPECT(__match_all_sync(~0u, 7ll, &same) == ~0u && same == 1);
#if __CUDA_ARCH__ >= 800
    EXPECT(__reduce_add_sync(~0u, lane) == 496 && __reduce_min_sync(~0u, lane - 4) == -4);
#endif
}

__device__ __noinline__ int from_even_side(int value) {
    return __shfl_xor_sync(~0u, value, 1);
}

__device__ void divergence(int* tally, int lane) {
    const unsigned low = __ballot_sync(~0u, lane < 10);
    if (lane < 10) {
        EXPECT(__ballot_sync(low, lane > 6) == 0x380);
    }
    // The two sides meet at different instructions.
    int other = 0;
    if (lane % 2 == 0) {
        other = from_even_side(lane + 100);
    } else {
        other = __shfl_xor_sync(~0u, lane + 200, 1);
    }
    EXPECT(other == (lane % 2 == 0 ? lane + 201 : lane + 99));
}

__device__ void barriers(int* tally) {
    EXPECT(__syncthreads_count(threadIdx.x % 4 == 0) == blockDim.x / 4);
    EXPECT(__syncthreads_and(threadIdx.x < blockDim.x) && !__syncthreads_and(threadIdx.x > 0));
    EXPECT(__syncthreads_or(threadIdx.x == 40) && !__syncthreads_or(hide(0)));
}

__device__ void groups(int* tally, int lane) {
    __shared__ int board[128];
    const cg::thread_block block = cg::this_thread_block();
    const auto tile = cg::tiled_partition<8>(block);
    board[block.thread_rank()] = block.thread_rank();
    tile.sync();
    EXPECT(board[block.thread_rank() ^ 7] == (block.thread_rank() ^ 7));
    block.sync();
    EXPECT(board[127 - block.thread_rank()] == 127 - block.thread_rank());
    EXPECT(cg::reduce(tile, lane, cg::plus<int>()) == lane / 8 * 64 + 28);
    EXPECT(cg::inclusive_scan(tile, 1) == lane % 8 + 1 && tile.shfl(lane, 0) == lane / 8 * 8);
    const cg::thread_group quarter = cg::tiled_partition(block, 4);
    quarter.sync();
    EXPECT(quarter.thread_rank() == lane % 4);
    const auto thirds = cg::binary_partition(cg::tiled_partition<32>(block), lane % 3 == 0);
    EXPECT(thirds.size() == (lane % 3 == 0 ? 11 : 21));
    if (lane % 4 == 1) {
        const cg::coalesced_group active = cg::coalesced_threads();
        EXPECT(cg::reduce(active, 1, cg::plus<int>()) == active.size());
    }
#if __CUDA_ARCH__ >= 800
    const auto wide = cg::tiled_partition<64>(block);
    EXPECT(cg::reduce(wide, 1, cg::plus<int>()) == 64);
#endif
}

__global__ void warps(int* tally) {
    const int lane = threadIdx.x % warpSize;
    shuffles(tally, lane);
    divergence(tally, lane);
    barriers(tally);
    groups(tally, lane);
}
