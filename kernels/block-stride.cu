// Each block takes one stretch of the data, and its threads hop along it.
__global__ void block_stride(const float* a, const float* b, float* c, int n) {
    int stretch = (n + gridDim.x - 1) / gridDim.x;
    int start = blockIdx.x * stretch;
    int end = min(start + stretch, n);
    for (int i = start + threadIdx.x; i < end; i += blockDim.x) {
        c[i] = a[i] + b[i];
    }
}
