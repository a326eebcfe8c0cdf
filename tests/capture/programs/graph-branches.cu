// A graph with two branches and memory of its own. With an argument, an edge is missing.
#include <stdio.h>

__global__ void fill(int* v, int value) { v[threadIdx.x] = value; }
__global__ void join(const int* a, const int* b, int* sums) { sums[threadIdx.x] += a[threadIdx.x] * b[threadIdx.x]; }

int main(int argc, char**) {
    int *a, *b, *sums, sum;
    cudaMalloc(&b, 32 * sizeof(int));
    cudaMalloc(&sums, 32 * sizeof(int));
    cudaMemset(sums, 0, 32 * sizeof(int));
    cudaStream_t trunk, side;
    cudaStreamCreate(&trunk);
    cudaStreamCreate(&side);
    cudaEvent_t forked, joined;
    cudaEventCreate(&forked);
    cudaEventCreate(&joined);

    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal);
    cudaEventRecord(forked, trunk);
    cudaStreamWaitEvent(side, forked);
    cudaMallocAsync(&a, 32 * sizeof(int), trunk);
    fill<<<1, 32, 0, trunk>>>(a, 6);
    fill<<<1, 32, 0, side>>>(b, 7);
    cudaEventRecord(joined, side);
    if (argc == 1) cudaStreamWaitEvent(trunk, joined);
    join<<<1, 32, 0, trunk>>>(a, b, sums);
    cudaFreeAsync(a, trunk);
    cudaStreamWaitEvent(trunk, joined);
    cudaStreamEndCapture(trunk, &graph);
    cudaGraphInstantiate(&ready, graph);
    for (int turn = 0; turn < 2; ++turn) cudaGraphLaunch(ready, trunk);
    cudaMemcpy(&sum, sums, sizeof sum, cudaMemcpyDeviceToHost);
    cudaGraphExecDestroy(ready);
    printf("%d %s\n", sum, cudaGetErrorName(cudaGetLastError()));
}
