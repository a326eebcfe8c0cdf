#include "../check.h"
#include "filters.h"

static __global__ void kernel(unsigned char* bytes, int count, int amount) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) {
        bytes[i] = min(bytes[i] + amount, 255);
    }
}

void brighten(unsigned char* rgba, int pixels, int amount) {
    unsigned char* d_rgba;
    CHECK(cudaMalloc(&d_rgba, 4 * pixels));
    CHECK(cudaMemcpy(d_rgba, rgba, 4 * pixels, cudaMemcpyHostToDevice));
    kernel<<<(4 * pixels + 127) / 128, 128>>>(d_rgba, 4 * pixels, amount);
    CHECK(cudaMemcpy(rgba, d_rgba, 4 * pixels, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_rgba));
}
