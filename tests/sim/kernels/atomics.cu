#include "expect.cuh"

#include <cuda_fp16.h>

struct Totals {
    int sum, least, most, swapped;
    unsigned up, down, ored, anded, xored;
    unsigned long long wide;
    float single;
    double twice;
    half small[2];
    half2 pair;
    unsigned short narrow[2];
};

__device__ Totals in_global;

__device__ void update(int* tally, Totals* totals) {
    const int t = threadIdx.x;
    if (t == 0) {
        *totals = {};
        totals->anded = ~0u;
    }
    __syncthreads();
    EXPECT(atomicSub(&totals->sum, 2) <= 0);
    atomicMin(&totals->least, t - 9);
    atomicMax(&totals->most, t - 9);
    atomicInc(&totals->up, 9);
    atomicDec(&totals->down, 9);
    atomicOr(&totals->ored, 1u << t % 8);
    atomicAnd(&totals->anded, ~(1u << t % 8));
    atomicXor(&totals->xored, t + 1);
    atomicAdd(&totals->wide, 1ull << 33);
    atomicAdd(&totals->single, 0.5f);
    atomicAdd(&totals->twice, 0.25);
    atomicAdd(&totals->small[t % 2], __float2half(1));
    atomicAdd(&totals->pair, __floats2half2_rn(1, 2));
    atomicCAS(&totals->narrow[1], (unsigned short)0, (unsigned short)7);
    for (int seen = 0, wanted = -1; seen != wanted;) {
        wanted = seen;
        seen = atomicCAS(&totals->swapped, wanted, wanted + 3);
    }
    __syncthreads();
    EXPECT(totals->sum == -256 && totals->least == -9 && totals->most == 118);
    EXPECT(totals->up == 8 && totals->down == 2 && totals->swapped == 384);
    EXPECT(totals->ored == 0xFF && totals->anded == ~0xFFu && totals->xored == 128);
    EXPECT(totals->wide == 1ull << 40 && totals->single == 64 && totals->twice == 32);
    EXPECT(__half2float(totals->small[1]) == 64 && __high2float(totals->pair) == 256);
    EXPECT(totals->narrow[0] == 0 && totals->narrow[1] == 7);
}

__global__ void atomics(int* tally) {
    __shared__ Totals in_shared;
    update(tally, &in_shared);
    update(tally, &in_global);
}
