#include "check.h"

__global__ void saxpy(int n, float a, const float* x, const float* y, float* z) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        z[i] = a * x[i] + y[i];
    }
}

__global__ void diffuse(const float* now, float* next, int n, int step) {
    int i = threadIdx.x;
    next[i] = (now[(i + n - 1) % n] + now[(i + 1) % n]) / 2 + (i == step % n);
}

int main() {
    const int n = 64;
    float host[n], *x, *y, *z;
    for (int i = 0; i < n; i++) {
        host[i] = i;
    }
    CHECK(cudaMalloc(&x, sizeof host));
    CHECK(cudaMalloc(&y, sizeof host));
    CHECK(cudaMalloc(&z, sizeof host));
    CHECK(cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(y, x, sizeof host, cudaMemcpyDeviceToDevice));
    for (int run = 0; run < 1000; run++) {
        saxpy<<<2, 32>>>(n, 2.5f, x, y, z);
        CHECK(cudaDeviceSynchronize());
    }
    for (int step = 0; step < 100; step++) {
        diffuse<<<1, n>>>(step % 2 ? y : z, step % 2 ? z : y, n, step);
    }
    CHECK(cudaMemcpy(host, z, sizeof host, cudaMemcpyDeviceToHost));
    printf("%.9g %.9g\n", host[0], host[40]);
}
