// What the runtime answers to calls that are wrong.
#include <stdio.h>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__constant__ int table[4];

__global__ void store(int* out) {
    out[threadIdx.x] = table[0];
}

int main() {
    static int host[128], other[128];
    int *a, *b, *pinned, *none;
    float ms;
    cudaMalloc(&a, 256);
    cudaMalloc(&b, 256);
    cudaMallocHost(&pinned, 256);
    SHOW(cudaMalloc(&none, 0));
    printf("null: %d\n", none == NULL);
    SHOW(cudaMalloc(&none, 1ULL << 42));
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaPeekAtLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaMalloc((void**)NULL, 4));

    SHOW(cudaMemcpy(a, host, 260, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(host, a + 1, 256, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(a, NULL, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(NULL, NULL, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(a, host, 4, (cudaMemcpyKind)9));
    SHOW(cudaMemcpy(host, a, 256, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(a, host, 256, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(a, host, 256, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(host, a, 256, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(other, host, 256, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(other, host, 256, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(a, b, 256, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(a, b, 256, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(a, host, 256, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(pinned, a, 256, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(a, pinned, 256, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(pinned, a, 256, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy2D(a, 16, host, 32, 32, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(a, 128, host, 32, 32, 3, cudaMemcpyHostToDevice));
    SHOW(cudaMemset(a, 0, 260));
    SHOW(cudaMemset(host, 0, 4));
    SHOW(cudaMemset(pinned, 0, 4));
    SHOW(cudaMemcpyToSymbol(table, host, 20));
    SHOW(cudaMemcpyToSymbol(host, other, 4));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));

    SHOW(cudaFree(NULL));
    SHOW(cudaFree(host));
    SHOW(cudaFree(a + 1));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(a));
    SHOW(cudaFree(b));
    SHOW(cudaFree(b));
    SHOW(cudaMemcpy(b, host, 4, cudaMemcpyHostToDevice));

    cudaEvent_t recorded, unrecorded, untimed;
    cudaEventCreate(&recorded);
    cudaEventCreate(&unrecorded);
    cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    cudaEventRecord(recorded);
    cudaEventRecord(untimed);
    cudaDeviceSynchronize();
    SHOW(cudaEventQuery(unrecorded));
    SHOW(cudaEventElapsedTime(&ms, recorded, unrecorded));
    SHOW(cudaEventElapsedTime(&ms, recorded, untimed));
    SHOW(cudaEventRecord(NULL));
    SHOW(cudaStreamDestroy(NULL));
    SHOW(cudaSetDevice(7));
    cudaDeviceProp properties;
    SHOW(cudaGetDeviceProperties(&properties, 7));
    SHOW(cudaFuncSetAttribute(store, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    cudaGetLastError();

    store<<<0, 32>>>(a);
    SHOW(cudaGetLastError());
    store<<<1, dim3(1, 1, 65)>>>(a);
    SHOW(cudaGetLastError());
    store<<<1, 32>>>(NULL);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaMalloc(&none, 4));
    SHOW(cudaMemcpy(host, a, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaSetDevice(0));
    SHOW(cudaFree(a));

    const int codes[] = {0,   1,   2,   3,   9,   12,  13,  17,  21,  35,  98,  100, 101, 209, 215,
                         400, 600, 700, 701, 702, 710, 712, 713, 716, 719, 720, 801, 999, 12345};
    for (int code : codes) {
        printf("%d %s: %s\n", code, cudaGetErrorName((cudaError_t)code),
               cudaGetErrorString((cudaError_t)code));
    }
}
