// Each thread averages the 3 by 3 pixels around its own.
__global__ void blur(const float* in, float* out, int width, int height) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column < width && row < height) {
        float sum = 0;
        int pixels = 0;
        for (int y = row - 1; y <= row + 1; ++y) {
            for (int x = column - 1; x <= column + 1; ++x) {
                // A pixel on the edge has fewer neighbours.
                if (x >= 0 && x < width && y >= 0 && y < height) {
                    sum += in[y * width + x];
                    ++pixels;
                }
            }
        }
        out[row * width + column] = sum / pixels;
    }
}
