// Each thread starts eight loads before it needs one, so a few warps keep memory busy.
__global__ void copy_eight(const float* in, float* out, int n) {
    int first = blockIdx.x * blockDim.x * 8 + threadIdx.x;
    float held[8];
#pragma unroll
    for (int k = 0; k < 8; ++k) {
        int i = first + k * blockDim.x;
        held[k] = i < n ? in[i] : 0;
    }
#pragma unroll
    for (int k = 0; k < 8; ++k) {
        int i = first + k * blockDim.x;
        if (i < n) {
            out[i] = held[k];
        }
    }
}
