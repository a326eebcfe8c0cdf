#include "check.h"

#define WIDTH 37
#define HEIGHT 9

__global__ void mirror(const float* in, float* out, size_t pitch, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        const float* from = (const float*)((const char*)in + y * pitch);
        float* to = (float*)((char*)out + y * pitch);
        to[x] = from[width - 1 - x];
    }
}

int main() {
    float image[HEIGHT][WIDTH];
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            image[y][x] = 100 * y + x;
        }
    }
    float *d_in, *d_out;
    size_t pitch, row = WIDTH * sizeof(float);
    CHECK(cudaMallocPitch(&d_in, &pitch, row, HEIGHT));
    CHECK(cudaMallocPitch(&d_out, &pitch, row, HEIGHT));
    printf("pitch %zu\n", pitch);
    CHECK(cudaMemcpy2D(d_in, pitch, image, row, row, HEIGHT, cudaMemcpyHostToDevice));
    CHECK(cudaMemset2D(d_in, pitch, 0, 2 * sizeof(float), 4));
    dim3 block(16, 4);
    dim3 grid((WIDTH + 15) / 16, (HEIGHT + 3) / 4);
    mirror<<<grid, block>>>(d_in, d_out, pitch, WIDTH, HEIGHT);
    CHECK(cudaMemcpy2D(image, row, d_out, pitch, row, HEIGHT, cudaMemcpyDeviceToHost));
    for (int y = 0; y < HEIGHT; y += 2) {
        printf("%g %g %g\n", image[y][0], image[y][34], image[y][35]);
    }
    cudaFree(d_in);
    cudaFree(d_out);
}
