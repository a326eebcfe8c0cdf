// Correct: graphs, cooperative launches and launches from kernels. It needs -rdc=true.
#include <cooperative_groups.h>
#include <stdio.h>

__global__ void add(int* v, int amount) { v[threadIdx.x] += amount; }
__global__ void triple(int* v) { v[threadIdx.x] *= 3; }

__global__ void rotate(int* v, int turns) {
    const auto grid = cooperative_groups::this_grid();
    for (int turn = 0; turn < turns; ++turn) {
        const int next = v[(grid.thread_rank() + 32) % grid.size()];
        grid.sync();
        v[grid.thread_rank()] = next;
        grid.sync();
    }
}

__global__ void finish(int* v, int n) { v[0] += 1000 * v[n - 1]; }
__global__ void halve(int* v, int n, char depth, double value) {
    if (n == 1) {
        *v = depth + value;
        return;
    }
    if (depth == 0 && threadIdx.x == 0) finish<<<1, 1, 0, cudaStreamTailLaunch>>>(v, n);
    halve<<<1, n > 2 ? 2 : 1>>>(v + threadIdx.x * n / 2, n / 2, depth + 1, 2 * value + 10 * threadIdx.x);
}

__global__ void count_up(int* row) { row[threadIdx.x] = threadIdx.x; }
__global__ void make_row(int** row) {
    cudaMalloc(row, 8 * sizeof(int));
    count_up<<<1, 8>>>(*row);
    cudaMemcpyAsync(*row, *row + 4, 2 * sizeof(int), cudaMemcpyDeviceToDevice);
}
__global__ void drop_row(int** row) {
    printf("row %d %d\n", (*row)[1], (*row)[7]);
    cudaFree(*row);
}

void note(void* seen) { printf("host %d\n", *static_cast<int*>(seen)); }

int main() {
    int *a, *b, *seen;
    cudaMalloc(&a, 128 * sizeof(int));
    cudaMalloc(&b, 32 * sizeof(int));
    cudaMallocHost(&seen, 128 * sizeof(int));
    cudaMemset(a, 0, 128 * sizeof(int));
    cudaMemset(b, 0, 32 * sizeof(int));
    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaEvent_t forked, joined;
    cudaEventCreate(&forked);
    cudaEventCreate(&joined);

    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    cudaEventRecord(forked, first);
    cudaStreamWaitEvent(second, forked);
    for (int amount = 1; amount <= 2; ++amount) add<<<1, 32, 0, first>>>(a, amount);
    add<<<1, 32, 0, second>>>(b, 7);
    cudaEventRecord(joined, second);
    cudaStreamWaitEvent(first, joined);
    cudaMemcpyAsync(seen, a, sizeof(int), cudaMemcpyDeviceToHost, first);
    cudaLaunchHostFunc(first, note, seen);
    cudaStreamEndCapture(first, &graph);
    cudaGraphInstantiate(&ready, graph, nullptr, nullptr, 0);
    puts("captured");
    for (int turn = 0; turn < 2; ++turn) cudaGraphLaunch(ready, second);
    cudaStreamSynchronize(second);

    // The nodes are added in the wrong order, and an edge mends that.
    int amount = 1;
    void* arguments[] = {&b, &amount};
    cudaKernelNodeParams tripling{(void*)triple, 1, 32, 0, arguments}, adding{(void*)add, 1, 32, 0, arguments};
    cudaGraphNode_t late, early, copy;
    cudaGraphCreate(&graph, 0);
    cudaGraphAddKernelNode(&late, graph, nullptr, 0, &tripling);
    cudaGraphAddMemcpyNode1D(&copy, graph, &late, 1, seen, b, sizeof(int), cudaMemcpyDeviceToHost);
    cudaGraphAddKernelNode(&early, graph, nullptr, 0, &adding);
#if CUDART_VERSION >= 13000
    cudaGraphAddDependencies(graph, &early, &late, nullptr, 1);
#else
    cudaGraphAddDependencies(graph, &early, &late, 1);
#endif
    cudaGraphInstantiate(&ready, graph);
    amount = 6;
    cudaGraphExecKernelNodeSetParams(ready, early, &adding);
    cudaGraphLaunch(ready, first);
    cudaStreamSynchronize(first);
    printf("by hand %d\n", seen[0]);

    int turns = 3;
    void* rotating[] = {&a, &turns};
    cudaLaunchCooperativeKernel((void*)rotate, 4, 32, rotating);
    cudaMemcpy(seen, a, 128 * sizeof(int), cudaMemcpyDeviceToHost);
    printf("rotated %d %d\n", seen[0], seen[32]);

    halve<<<1, 2>>>(a, 4, 0, 1);
    cudaMemcpy(seen, a, 4 * sizeof(int), cudaMemcpyDeviceToHost);
    printf("children %d %d %d %d\n", seen[0], seen[1], seen[2], seen[3]);

    int** row;
    cudaMalloc(&row, sizeof *row);
    make_row<<<1, 1>>>(row);
    drop_row<<<1, 1>>>(row);
    cudaDeviceSynchronize();
    printf("%s\n", cudaGetErrorName(cudaGetLastError()));
}
