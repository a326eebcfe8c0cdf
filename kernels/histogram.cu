// Many threads add to one bin, and an atomic keeps every addition.
__global__ void histogram(const unsigned char* in, int* bins, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        int bin = in[i] / 16;
        atomicAdd(&bins[bin], 1);
    }
}
