// Each thread adds one element of a matrix that is stored row after row.
__global__ void matrix_add(const float* a, const float* b, float* c, int width, int height) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column < width && row < height) {
        int index = row * height + column;
        c[index] = a[index] + b[index];
    }
}
