#include "check.h"

#define RADIUS 2
#define N 200

__constant__ float weights[2 * RADIUS + 1];
__constant__ float bias = 0.25f;
__device__ unsigned int large = 1000;
__device__ float smoothed[N];

__global__ void convolve(const float* in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= N) {
        return;
    }
    float sum = bias;
    for (int k = -RADIUS; k <= RADIUS; k++) {
        if (i + k >= 0 && i + k < N) {
            sum += weights[k + RADIUS] * in[i + k];
        }
    }
    smoothed[i] = sum;
    if (sum > 6) {
        atomicAdd(&large, 1);
    }
}

__global__ void negate(float* values) {
    values[threadIdx.x] = -values[threadIdx.x];
}

int main() {
    float taps[] = {0.1f, 0.2f, 0.4f, 0.2f, 0.1f}, signal[N], *d_signal, *d_smoothed;
    for (int i = 0; i < N; i++) {
        signal[i] = i * 7 % 13;
    }
    CHECK(cudaMalloc(&d_signal, sizeof signal));
    CHECK(cudaMemcpy(d_signal, signal, sizeof signal, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpyToSymbol(weights, taps, sizeof taps));
    convolve<<<2, 128>>>(d_signal);
    size_t bytes;
    CHECK(cudaGetSymbolSize(&bytes, smoothed));
    CHECK(cudaGetSymbolAddress((void**)&d_smoothed, smoothed));
    negate<<<1, N>>>(d_smoothed);
    unsigned count;
    CHECK(cudaMemcpyFromSymbol(&count, large, sizeof count));
    CHECK(cudaMemcpyFromSymbol(signal, smoothed, 3 * sizeof(float), 10 * sizeof(float)));
    printf("%zu bytes, %u: %.9g %.9g %.9g\n", bytes, count, signal[0], signal[1], signal[2]);
}
