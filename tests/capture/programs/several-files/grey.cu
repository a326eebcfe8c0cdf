#include "../check.h"
#include "filters.h"

static __global__ void kernel(const uchar4* rgba, unsigned char* grey, int pixels, float3 mix) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < pixels) {
        grey[i] = mix.x * rgba[i].x + mix.y * rgba[i].y + mix.z * rgba[i].z;
    }
}

void to_grey(const unsigned char* rgba, unsigned char* grey, int pixels) {
    uchar4* d_rgba;
    unsigned char* d_grey;
    CHECK(cudaMalloc(&d_rgba, 4 * pixels));
    CHECK(cudaMalloc(&d_grey, pixels));
    CHECK(cudaMemcpy(d_rgba, rgba, 4 * pixels, cudaMemcpyHostToDevice));
    kernel<<<(pixels + 63) / 64, 64>>>(d_rgba, d_grey, pixels, make_float3(0.299f, 0.587f, 0.114f));
    CHECK(cudaMemcpy(grey, d_grey, pixels, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_rgba));
    CHECK(cudaFree(d_grey));
}
