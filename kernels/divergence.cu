// A warp whose threads disagree runs both branches, one after the other.
__global__ void divergence(float* left, float* right, int n, int group) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        if (i / group % 2 == 0) {
            left[i] = sqrtf(left[i]);
        } else {
            right[i] += 1;
        }
    }
}
