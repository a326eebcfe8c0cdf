// Each block draws a number as it arrives. CUDA promises no order.
__global__ void ticket(int* next, int* tickets) {
    if (threadIdx.x == 0) {
        tickets[blockIdx.x] = atomicAdd(&next[0], 1);
    }
}
