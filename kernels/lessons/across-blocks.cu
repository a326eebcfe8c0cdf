// Each thread squares its number, and then fetches the square from the far end.
__global__ void mirror(const float* a, float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    b[i] = a[i] * a[i];
    __syncthreads();
    c[i] = b[n - 1 - i];
}
