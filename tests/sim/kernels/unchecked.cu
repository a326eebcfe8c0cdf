// For tests/sim/unchecked. Buffers whose names start with "in" count up from 0.

__device__ int in_block() {
    return threadIdx.y * blockDim.x + threadIdx.x;
}

__device__ int in_grid() {
    return blockIdx.x * blockDim.x * blockDim.y + in_block();
}

__global__ void diverging(const int* in, int* out) {
    const int i = in_grid();
    if (i % 11 == 3) {
        return;
    }
    int before = 0;
    int steps = 0;
    for (int x = in[i] + 1; x != 1; x = x % 2 == 0 ? x / 2 : 3 * x + 1) {
        if (x % 7 == 0) {
            continue;
        }
        steps += before > x;
        before = x;
    }
    out[i] = steps * 1000 + before;
}

__global__ void tiles(const float* in, float* out, int n) {
    __shared__ float tile[256];
    const int size = blockDim.x * blockDim.y;
    float sum = 0;
    for (int start = 0; start < n; start += size) {
        tile[in_block()] = in[start + size - 1 - in_block()];
        __syncthreads();
        for (int k = 0; k < blockDim.x; ++k) {
            sum += tile[threadIdx.y * blockDim.x + k] * tile[threadIdx.x] + tile[k];
        }
        if (in_block() < 20) {
            sum = expf(-sum * 1e-9F) + sqrtf(sum);
        }
        __syncthreads();
    }
    out[in_grid()] = sum;
}

__global__ void widths(const signed char* in_bytes, const unsigned short* in_shorts,
                       const float4* in_fours, const double* in_doubles, long long* longs,
                       unsigned char* bytes, short* shorts, float2* pairs, int n) {
    const int i = in_grid();
    const float4 four = in_fours[i * 5 % n];
    longs[i] = in_bytes[i] * static_cast<long long>(in_doubles[n - 1 - i]);
    bytes[i] = in_shorts[i] / 3 + in_bytes[i / 2];
    shorts[n - 1 - i] = in_bytes[i];
    pairs[i] = {four.x + four.w, four.y * four.z};
}

__global__ void own_arrays(const int* in, int* out) {
    int kept[20];
    for (int k = 0; k < 20; ++k) {
        kept[k] = k;
    }
    for (int k = 0; k < 30; ++k) {
        kept[(in[in_grid()] + k * k) % 20] += k;
    }
    out[in_grid()] = kept[in[in_grid()] % 20];
}

__global__ void across_lanes(const int* in, int* out) {
    __shared__ int total;
    if (in_block() == 0) {
        total = 0;
    }
    __syncthreads();
    const int lanes = min(32, blockDim.x * blockDim.y - in_block() / 32 * 32);
    const unsigned all = ~0U >> (32 - lanes);
    int value = in[in_grid()];
    for (int gap = 1; gap < 32; gap *= 2) {
        value += __shfl_up_sync(all, value, gap);
    }
    value += __popc(__ballot_sync(all, value % 3 == 0));
    atomicAdd(&total, value);
    const int odd = __syncthreads_count(value % 2);
    out[in_grid()] = value + total + odd;
}

__device__ __noinline__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

// Calls and polls part the warps, and each barrier brings them back in step.
__global__ void regrouping(const int* in, int* out) {
    __shared__ volatile int ring[256];
    const int threads = blockDim.x * blockDim.y;
    double value = in[in_grid()];
    for (int round = 0; round < 40; ++round) {
        ring[in_block()] = static_cast<int>(value) % 1000 + (round % 8 == 0 ? fibonacci(in_block() % 5) : 0);
        const int any = __syncthreads_or(round == 3 && in_block() == 0);
        value = value / 2 + ring[(in_block() + 1) % threads] + ring[0] + ring[0] + any;
        if (threads % 32 == 0) {
            value += __shfl_xor_sync(~0U, value, round % 2 ? in_block() / 32 : 3) / 4 + __all_sync(~0U, value > 500);
        }
        __syncthreads();
    }
    out[in_grid()] = value;
}

// One thread watches for the last block, and the others wait with it at a barrier.
__global__ void watching_together(int* count, int* out) {
    __shared__ int seen;
    if (threadIdx.x == 0) {
        atomicAdd(count, 1);
    }
    do {
        __syncthreads();
        if (threadIdx.x == 0) {
            seen = atomicAdd(count, 0);
        }
        __syncthreads();
    } while (seen < gridDim.x);
    out[in_grid()] = seen;
}

__global__ void calling(const int* in, int* out) {
    const int i = in_grid();
    out[i] = 3 * i + (i % 40 < 5 ? fibonacci(in[i] % 8) : 1);
}

__global__ void one_past(const int* in, int* out) {
    out[in_grid()] = in[in_grid() + 1];
}

__global__ void harmonic(float* sum) {
    atomicAdd(sum, 1 / static_cast<float>(in_grid() + 1));
}

__global__ void tickets(int* next, int* out) {
    out[atomicAdd(next, 1)] = in_grid();
}

__global__ void count(int* bins) {
    atomicAdd(&bins[in_grid() % 10], 1);
}

__global__ void racing(unsigned* out) {
    out[0] = out[0] * 31 + blockIdx.x;
}

__global__ void locking(int* lock, volatile int* total) {
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    *total = *total + 1;
    __threadfence();
    atomicExch(lock, 0);
}

__global__ void meeting(int* arrived, int* out) {
    if (threadIdx.x == 0) {
        atomicAdd(arrived, 1);
        while (atomicAdd(arrived, 0) < gridDim.x) {
        }
        out[blockIdx.x] = atomicAdd(arrived, 0);
    }
    __syncthreads();
}

__global__ void never_steps(int* out, int n, int step) {
    for (int i = in_grid(); i < n; i += step) {
        out[i] += 1;
    }
}

__global__ void waits_for_data(const int* links, int* out) {
    int at = in_grid();
    while (links[at] != 5) {
        at = links[at];
    }
    out[in_grid()] = at;
}

__global__ void long_loops(int* out, int n) {
    for (int round = 0; round < 500 * n; ++round) {
#pragma unroll 1
        for (int k = 0; k < n / 500; ++k) {
            out[k * 32 + threadIdx.x] += 1;
        }
    }
}

__global__ void greeting() {
    if (threadIdx.x == 0 && blockIdx.x % 100 == 0) {
        printf("%d ", blockIdx.x);
    }
}
