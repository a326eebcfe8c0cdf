// Each block keeps its place on an SM for as long as `steps` steps take.
__global__ void block_work(float* out, int steps) {
    __shared__ float result;
    // With one worker to a block, blocks on one SM do not slow each other.
    if (threadIdx.x == 0) {
        float value = blockIdx.x;
        for (int step = 0; step < steps; ++step) {
            value = 0.999f * value + 1;
        }
        result = value;
    }
    __syncthreads();
    out[blockIdx.x * blockDim.x + threadIdx.x] = result;
}
