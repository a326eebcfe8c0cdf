#include <stdio.h>

__global__ void hello(int round, float scale) {
    printf("round %d: thread %d of %d has %.2f\n", round, threadIdx.x, blockDim.x,
           scale * threadIdx.x);
}

int main() {
    printf("before the launch\n");
    hello<<<1, 3>>>(1, 0.1f);
    printf("after the launch\n");
    cudaDeviceSynchronize();
    printf("after synchronising\n");
    hello<<<1, 2>>>(2, -1.5f);
    cudaDeviceReset();
    printf("after the reset\n");
    return 0;
}
