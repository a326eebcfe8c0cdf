// Each thread counts one byte into its bin.
__global__ void histogram(const unsigned char* in, int* bins, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        int bin = in[i] / 16;
        bins[bin] += 1;
    }
}
