// Each block multiplies one pair of 5 by 5 matrices: a thread for each cell.
__global__ void matmul_5x5(const float* a, const float* b, float* c) {
    int first = blockIdx.x * 25;
    int row = threadIdx.y;
    int column = threadIdx.x;
    float sum = 0;
    for (int k = 0; k < 5; ++k) {
        sum += a[first + row * 5 + k] * b[first + k * 5 + column];
    }
    c[first + row * 5 + column] = sum;
}
