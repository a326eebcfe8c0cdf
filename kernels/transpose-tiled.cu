// The block turns a tile in shared memory, so it reads and writes along rows.
__global__ void transpose_tiled(const float* in, float* out, int width, int height) {
    __shared__ float tile[32][32];
    int x = blockIdx.x * 32 + threadIdx.x;
    int y = blockIdx.y * 32 + threadIdx.y;
    if (x < width && y < height) {
        tile[threadIdx.y][threadIdx.x] = in[y * width + x];
    }
    __syncthreads();
    int column = blockIdx.y * 32 + threadIdx.x;
    int row = blockIdx.x * 32 + threadIdx.y;
    if (column < height && row < width) {
        // A column of the tile lies in one bank.
        out[row * height + column] = tile[threadIdx.x][threadIdx.y];
    }
}
