#include "check.h"

struct Square {
    template <class T> __device__ T operator()(T x) const { return x * x; }
};

struct Shift {
    double by;
    __device__ double operator()(double x) const { return x + by; }
};

template <class T, class Op> __global__ void transform(T* data, int n, Op op) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        data[i] = op(data[i]);
    }
}

template <class T, int Lanes> __global__ void warpSum(const T* data, T* sum) {
    T value = data[threadIdx.x];
    for (int offset = Lanes / 2; offset > 0; offset /= 2) {
        value += __shfl_down_sync(0xffffffff, value, offset);
    }
    if (threadIdx.x == 0) {
        *sum = value;
    }
}

template <class T, class Op> T run(Op op) {
    T host[32], *data, *sum;
    for (int i = 0; i < 32; i++) {
        host[i] = T(i) / T(3);
    }
    CHECK(cudaMalloc(&data, sizeof host));
    CHECK(cudaMalloc(&sum, sizeof(T)));
    CHECK(cudaMemcpy(data, host, sizeof host, cudaMemcpyDefault));
    transform<<<2, 16>>>(data, 32, op);
    warpSum<T, 32><<<1, 32>>>(data, sum);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(host, sum, sizeof(T), cudaMemcpyDefault));
    CHECK(cudaFree(data));
    CHECK(cudaFree(sum));
    return host[0];
}

int main() {
    printf("int: %d\n", run<int>(Square{}));
    printf("float: %.9g\n", run<float>(Square{}));
    printf("double: %.17g\n", run<double>(Shift{0.1}));
}
