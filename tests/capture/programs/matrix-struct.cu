#include "check.h"

#define TILE 8

typedef struct {
    int width;
    int height;
    float* elements;
} Matrix;

__global__ void multiply(const Matrix A, const Matrix B, Matrix C) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y;
    int col = blockIdx.x * TILE + threadIdx.x;
    float sum = 0;
    for (int t = 0; t < A.width; t += TILE) {
        left[threadIdx.y][threadIdx.x] = A.elements[row * A.width + t + threadIdx.x];
        right[threadIdx.y][threadIdx.x] = B.elements[(t + threadIdx.y) * B.width + col];
        __syncthreads();
        for (int k = 0; k < TILE; k++) {
            sum += left[threadIdx.y][k] * right[k][threadIdx.x];
        }
        __syncthreads();
    }
    C.elements[row * C.width + col] = sum;
}

Matrix onDevice(int height, int width, float step) {
    float host[32 * 32];
    for (int i = 0; i < width * height; i++) {
        host[i] = step * (i % 17) - 1;
    }
    Matrix m = {width, height, NULL};
    CHECK(cudaMalloc(&m.elements, width * height * sizeof(float)));
    CHECK(cudaMemcpy(m.elements, host, width * height * sizeof(float), cudaMemcpyHostToDevice));
    return m;
}

int main() {
    Matrix A = onDevice(16, 32, 0.3f), B = onDevice(32, 24, 0.7f), C = onDevice(16, 24, 0);
    multiply<<<dim3(C.width / TILE, C.height / TILE), dim3(TILE, TILE)>>>(A, B, C);
    CHECK(cudaDeviceSynchronize());
    float result[16 * 24];
    CHECK(cudaMemcpy(result, C.elements, sizeof result, cudaMemcpyDeviceToHost));
    printf("%.9g %.9g %.9g\n", result[0], result[100], result[383]);
}
