// Each thread keeps 96 numbers in registers, so few blocks fit on an SM.
__global__ void hungry(float* out, int n, int rounds) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value[96];
#pragma unroll
    for (int k = 0; k < 96; ++k) {
        value[k] = i + k;
    }
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
#pragma unroll
        for (int k = 0; k < 96; ++k) {
            value[k] = 0.5f * value[k] + 0.25f * value[(k + 1) % 96];
        }
    }
    if (i < n) {
        out[i] = value[0];
    }
}
