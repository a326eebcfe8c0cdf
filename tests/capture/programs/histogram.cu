#include "check.h"
#include <string.h>

namespace {

__global__ void histogram(const unsigned char* text, long size, unsigned int* bins) {
    __shared__ unsigned int local[8];
    if (threadIdx.x < 8) {
        local[threadIdx.x] = 0;
    }
    __syncthreads();
    for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += blockDim.x * gridDim.x) {
        atomicAdd(&local[text[i] % 8], 1);
    }
    __syncthreads();
    if (threadIdx.x < 8) {
        atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
    }
}

} // namespace

int main() {
    long size = 3000;
    unsigned char *text, *d_text;
    unsigned int bins[8], *d_bins;
    CHECK(cudaHostAlloc(&text, size, cudaHostAllocMapped));
    for (long i = 0; i < size; i++) {
        text[i] = i * i / 7;
    }
    CHECK(cudaHostGetDevicePointer(&d_text, text, 0));
    CHECK(cudaMalloc(&d_bins, sizeof bins));
    CHECK(cudaMemset(d_bins, 0, sizeof bins));
    void* arguments[] = {&d_text, &size, &d_bins};
    CHECK(cudaLaunchKernel((void*)histogram, dim3(3), dim3(128), arguments, 0, 0));
    CHECK(cudaMemcpy(bins, d_bins, sizeof bins, cudaMemcpyDeviceToHost));
    for (int bin = 0; bin < 8; bin++) {
        printf("%d: %u\n", bin, bins[bin]);
    }
    CHECK(cudaFreeHost(text));
}
