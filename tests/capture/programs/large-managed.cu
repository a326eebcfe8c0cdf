// Correct: more managed memory than gridscope would copy.
#include <stdio.h>
#ifndef LOG_N
#define LOG_N 26
#endif

__global__ void add(int n, const int* x, int* y) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) y[i] += x[i];
}

int main() {
    const int n = (1 << LOG_N) + 3;
    int *x, *y;
    cudaMallocManaged(&x, n * sizeof(int));
    cudaMallocManaged(&y, n * sizeof(int));
    for (int i = 0; i < n; ++i) x[i] = i, y[i] = 1;
    for (int turn = 0; turn < 2; ++turn) {
        add<<<(n + 4095) / 4096, 256>>>(n, x, y);
        cudaDeviceSynchronize();
        x[5] = 0;
    }
    int wrong = 0;
    for (int i = 0; i < n; ++i) wrong += i != 5 && (x[i] != i || y[i] != 2 * i + 1);
    printf("%d wrong, y[5] = %d\n", wrong, y[5]);
}
