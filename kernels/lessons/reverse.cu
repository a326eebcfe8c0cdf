// Each block reverses its own part of the data.
__global__ void reverse(const float* in, float* out) {
    __shared__ float part[1024];
    int first = blockIdx.x * blockDim.x;
    part[threadIdx.x] = in[first + threadIdx.x];
    __syncthreads();
    out[first + threadIdx.x] = part[blockDim.x - 1 - threadIdx.x];
}
