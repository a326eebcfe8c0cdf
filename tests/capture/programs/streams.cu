#include "check.h"

__global__ void scale(float* a, float factor) {
    int i = threadIdx.x + blockIdx.x * blockDim.x;
    a[i] = a[i] * factor + i;
}

static void CUDART_CB announce(void* text) {
    printf("%s\n", (const char*)text);
}

int main() {
    const int nStreams = 4, chunk = 512, n = nStreams * chunk;
    float *a, *d_a;
    CHECK(cudaMallocHost((void**)&a, n * sizeof(float)));
    CHECK(cudaMalloc((void**)&d_a, n * sizeof(float)));
    for (int i = 0; i < n; i++) {
        a[i] = i % 11;
    }
    cudaEvent_t start, stop;
    cudaStream_t stream[nStreams];
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    CHECK(cudaEventRecord(start, 0));
    for (int s = 0; s < nStreams; s++) {
        int offset = s * chunk;
        CHECK(cudaStreamCreate(&stream[s]));
        CHECK(cudaStreamWaitEvent(stream[s], start, 0));
        CHECK(cudaMemcpyAsync(&d_a[offset], &a[offset], chunk * sizeof(float),
                              cudaMemcpyHostToDevice, stream[s]));
        scale<<<chunk / 128, 128, 0, stream[s]>>>(d_a + offset, s + 0.5f);
        CHECK(cudaMemcpyAsync(&a[offset], &d_a[offset], chunk * sizeof(float),
                              cudaMemcpyDeviceToHost, stream[s]));
    }
    CHECK(cudaLaunchHostFunc(stream[3], announce, (void*)"the last stream is done"));
    CHECK(cudaEventRecord(stop, 0));
    CHECK(cudaEventSynchronize(stop));
    float ms = -1;
    CHECK(cudaEventElapsedTime(&ms, start, stop));
    printf("time passed: %s\n", ms > 0 ? "yes" : "no");
    for (int s = 0; s < nStreams; s++) {
        CHECK(cudaStreamSynchronize(stream[s]));
        printf("stream %d: %g\n", s, a[s * chunk + 100]);
        CHECK(cudaStreamDestroy(stream[s]));
    }
    CHECK(cudaEventDestroy(start));
    CHECK(cudaEventDestroy(stop));
    CHECK(cudaFree(d_a));
    CHECK(cudaFreeHost(a));
}
