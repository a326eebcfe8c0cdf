// Each block sums its part as a tree. The busy threads drift ever further apart.
__global__ void reduce_interleaved(const float* in, float* sums, int n) {
    extern __shared__ float part[];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;
    part[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int gap = 1; gap < blockDim.x; gap *= 2) {
        if (t % (2 * gap) == 0 && t + gap < blockDim.x) {
            part[t] += part[t + gap];
        }
        __syncthreads();
    }
    if (t == 0) {
        sums[blockIdx.x] = part[0];
    }
}
