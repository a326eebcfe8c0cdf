#include <stdio.h>

#define BUFF_SIZE 4096

__global__ void adder(int* data) {
    data[threadIdx.x] += 100;
}

int main() {
    int host[BUFF_SIZE];
    for (int i = 0; i < BUFF_SIZE; i++) {
        host[i] = i;
    }
    int* dev;
    cudaMalloc((void**)&dev, sizeof(host));
    cudaMemcpy(dev, host, sizeof(host), cudaMemcpyHostToDevice);
    adder<<<1, BUFF_SIZE>>>(dev);
    printf("sync: %s\n", cudaGetErrorString(cudaDeviceSynchronize()));
    cudaMemcpy(host, dev, sizeof(host), cudaMemcpyDeviceToHost);
    printf("%d %d %d ... %d\n", host[0], host[1], host[2], host[BUFF_SIZE - 1]);
    cudaFree(dev);
    return 0;
}
