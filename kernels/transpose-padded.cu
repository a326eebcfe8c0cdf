// The tiled transpose, with one spare column in its tile.
__global__ void transpose_padded(const float* in, float* out, int width, int height) {
    __shared__ float tile[32][33];
    int x = blockIdx.x * 32 + threadIdx.x;
    int y = blockIdx.y * 32 + threadIdx.y;
    if (x < width && y < height) {
        tile[threadIdx.y][threadIdx.x] = in[y * width + x];
    }
    __syncthreads();
    int column = blockIdx.y * 32 + threadIdx.x;
    int row = blockIdx.x * 32 + threadIdx.y;
    if (column < height && row < width) {
        // Now a column of the tile lies in 32 banks.
        out[row * height + column] = tile[threadIdx.x][threadIdx.y];
    }
}
