// Any grid covers any length: each thread hops on by the size of the grid.
__global__ void grid_stride(const float* a, const float* b, float* c, int n) {
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    int stride = gridDim.x * blockDim.x;
    for (int i = first; i < n; i += stride) {
        c[i] = a[i] + b[i];
    }
}
