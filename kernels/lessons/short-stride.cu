// Each thread hops along the data.
__global__ void grid_stride(const float* a, const float* b, float* c, int n) {
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    int stride = blockDim.x;
    for (int i = first; i < n; i += stride) {
        c[i] = a[i] + b[i];
    }
}
