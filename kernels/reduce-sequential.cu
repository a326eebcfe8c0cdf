// Each block folds its part in half, again and again. Busy threads stay side by side.
__global__ void reduce_sequential(const float* in, float* sums, int n) {
    extern __shared__ float part[];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;
    part[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int left = blockDim.x; left > 1; left = (left + 1) / 2) {
        int gap = (left + 1) / 2;
        if (t + gap < left) {
            part[t] += part[t + gap];
        }
        __syncthreads();
    }
    if (t == 0) {
        sums[blockIdx.x] = part[0];
    }
}
