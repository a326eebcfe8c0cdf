// One block of n by n threads. No block is large enough beyond n = 32.
__global__ void matrix_add(const float* a, const float* b, float* c, int n) {
    int index = threadIdx.y * n + threadIdx.x;
    c[index] = a[index] + b[index];
}
