#include "check.h"
#include <utility>
#include <vector>

__global__ void reduce(const float* in, float* out, unsigned n) {
    extern __shared__ float partial[];
    unsigned tid = threadIdx.x;
    unsigned i = blockIdx.x * blockDim.x + tid;
    partial[tid] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned s = blockDim.x / 2; s > 0; s >>= 1) {
        if (tid < s) {
            partial[tid] += partial[tid + s];
        }
        __syncthreads();
    }
    if (tid == 0) {
        out[blockIdx.x] = partial[0];
    }
}

int main() {
    const unsigned threads = 64;
    unsigned n = 10000;
    std::vector<float> values(n);
    for (unsigned i = 0; i < n; i++) {
        values[i] = 1.0f / (1 + i % 97);
    }
    float *d_in, *d_out;
    CHECK(cudaMalloc(&d_in, n * sizeof(float)));
    CHECK(cudaMalloc(&d_out, n * sizeof(float)));
    CHECK(cudaMemcpy(d_in, values.data(), n * sizeof(float), cudaMemcpyHostToDevice));
    while (n > 1) {
        unsigned blocks = (n + threads - 1) / threads;
        reduce<<<blocks, threads, threads * sizeof(float)>>>(d_in, d_out, n);
        CHECK(cudaPeekAtLastError());
        printf("%u -> %u\n", n, blocks);
        std::swap(d_in, d_out);
        n = blocks;
    }
    float sum;
    CHECK(cudaMemcpy(&sum, d_in, sizeof sum, cudaMemcpyDeviceToHost));
    printf("sum = %.9g\n", sum);
    CHECK(cudaFree(d_in));
    CHECK(cudaFree(d_out));
}
