// A block copies one tile of a and one of b to shared memory, and reuses them.
// Stored for TILE = 2, 4, 8, 16, 32
__global__ void matmul_tiled(const float* a, const float* b, float* c, int n) {
    __shared__ float a_tile[TILE][TILE];
    __shared__ float b_tile[TILE][TILE];
    int x = threadIdx.x;
    int y = threadIdx.y;
    int column = blockIdx.x * TILE + x;
    int row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        b_tile[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
        __syncthreads(); // Wait until both tiles are full.
        for (int k = 0; k < TILE; ++k) {
            sum += a_tile[y][k] * b_tile[k][x];
        }
        __syncthreads(); // Wait until everyone has used them.
    }
    if (row < n && column < n) {
        c[row * n + column] = sum;
    }
}
