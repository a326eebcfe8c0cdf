// A pixel inside the set takes `limit` steps; one far outside takes a few.
__global__ void mandelbrot(int* steps, int width, int height, int limit) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column < width && row < height) {
        float cx = 3.0f * column / width - 2.2f;
        float cy = 2.4f * row / height - 1.2f;
        float x = 0;
        float y = 0;
        int step = 0;
        while (step < limit && x * x + y * y < 4) {
            float next_x = x * x - y * y + cx;
            y = 2 * x * y + cy;
            x = next_x;
            ++step;
        }
        steps[row * width + column] = step;
    }
}
