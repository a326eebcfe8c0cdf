// Right only for a launch of one block: blockIdx is never used.
__global__ void adder(int* data, int n) {
    int i = threadIdx.x;
    if (i < n) {
        data[i] += 1;
    }
}
