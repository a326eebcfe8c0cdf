#include "check.h"

__global__ void __launch_bounds__(512) copy(const int* in, int* out) {
    __shared__ int stage[2048];
    stage[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = stage[blockDim.x - 1 - threadIdx.x];
}

__global__ void fill(int* out) {
    extern __shared__ int big[];
    big[20000 + threadIdx.x] = threadIdx.x;
    out[threadIdx.x] = big[20000 + threadIdx.x];
}

int main() {
    int count, device, value;
    CHECK(cudaGetDeviceCount(&count));
    CHECK(cudaSetDevice(0));
    CHECK(cudaGetDevice(&device));
    cudaDeviceProp p;
    CHECK(cudaGetDeviceProperties(&p, device));
    printf("%d device, capability %d.%d, %d SMs, warps of %d\n", count, p.major, p.minor,
           p.multiProcessorCount, p.warpSize);
    printf("block %d (%d, %d, %d), grid (%d, %d, %d)\n", p.maxThreadsPerBlock, p.maxThreadsDim[0],
           p.maxThreadsDim[1], p.maxThreadsDim[2], p.maxGridSize[0], p.maxGridSize[1],
           p.maxGridSize[2]);
    printf("SM: %d threads, %d blocks, %d registers, %zu shared\n", p.maxThreadsPerMultiProcessor,
           p.maxBlocksPerMultiProcessor, p.regsPerMultiprocessor, p.sharedMemPerMultiprocessor);
    printf("block: %d registers, %zu shared, %zu by request; %zu constant\n", p.regsPerBlock,
           p.sharedMemPerBlock, p.sharedMemPerBlockOptin, p.totalConstMem);
    printf("pitch %zu, alignment %zu, overlap %d, unified %d, mapping %d\n", p.memPitch,
           p.textureAlignment, p.concurrentKernels, p.unifiedAddressing, p.canMapHostMemory);
    CHECK(cudaDeviceGetAttribute(&value, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
    size_t available, total;
    CHECK(cudaMemGetInfo(&available, &total));
    printf("attribute %d, memory adds up: %d\n", value,
           available <= total && total == p.totalGlobalMem);

    cudaFuncAttributes attributes;
    CHECK(cudaFuncGetAttributes(&attributes, copy));
    printf("copy: %d registers, %zu shared, %d threads, %d dynamic\n", attributes.numRegs,
           attributes.sharedSizeBytes, attributes.maxThreadsPerBlock,
           attributes.maxDynamicSharedSizeBytes);
    for (int block = 32; block <= 1024; block *= 2) {
        CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, copy, block, 4096));
        printf("%d threads: %d blocks\n", block, value);
    }
    int grid, block;
    CHECK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, fill));
    printf("suggested: %d x %d\n", grid, block);

    int* out;
    CHECK(cudaMalloc(&out, 32 * sizeof(int)));
    fill<<<1, 32, 90000>>>(out);
    printf("before opting in: %s\n", cudaGetErrorName(cudaGetLastError()));
    CHECK(cudaFuncSetAttribute(fill, cudaFuncAttributeMaxDynamicSharedMemorySize, 90000));
    fill<<<1, 32, 90000>>>(out);
    printf("after: %s\n", cudaGetErrorName(cudaGetLastError()));
    CHECK(cudaMemcpy(&value, out + 31, sizeof value, cudaMemcpyDeviceToHost));
    printf("out[31] = %d\n", value);
}
