// Each thread adds one pair of numbers.
__global__ void vector_add(const float* a, const float* b, float* c, int n) {
    // This thread's place in the whole grid.
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    // The last block may have spare threads.
    if (i < n) {
        c[i] = a[i] + b[i];
    }
}
