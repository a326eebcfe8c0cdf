// malloc and new in kernels. What they give lasts from one launch to the next.
#include <cstdio>
#include <new>

struct Shape {
    __device__ virtual float area() const = 0;
    __device__ virtual ~Shape() {}
};
struct Square : Shape {
    float side;
    __device__ Square(float length) : side(length) {}
    __device__ float area() const override { return side * side; }
};
struct Triangle : Shape {
    float* sides;
    __device__ Triangle(float base, float height) : sides(new float[2]{base, height}) {}
    __device__ ~Triangle() { delete[] sides; }
    __device__ float area() const override { return sides[0] * sides[1] / 2; }
};

__global__ void make(Shape** shapes) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    shapes[i] = i % 2 ? (Shape*)new Square(i) : new Triangle(i, 3);
}
__global__ void measure(Shape** shapes, float* areas) { areas[threadIdx.x] = shapes[threadIdx.x]->area(); }
__global__ void destroy(Shape** shapes) { delete shapes[threadIdx.x]; }

__global__ void make_in_place(Square* squares) { new (squares + threadIdx.x) Square(threadIdx.x + 1); }
__global__ void measure_in_place(Square* squares, float* areas) {
    const Shape* volatile shape = squares + threadIdx.x;
    areas[threadIdx.x] = shape->area();
}

// Far more in all than the heap holds at once.
__global__ void scratch(float* sums, int count) {
    __shared__ int* row;
    if (threadIdx.x == 0) row = (int*)malloc(count * sizeof(int));
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += blockDim.x) row[i] = i;
    __syncthreads();
    if (threadIdx.x == 0) {
        atomicAdd(&sums[blockIdx.x % 6], row[count - 1] + (size_t)row % 16);
        free(row);
    }
}

struct Node { int value; Node* next; };
__device__ Node* head;
__global__ void push(int value) { head = new Node{value, head}; }
__global__ void walk() {
    for (Node* node = head; node != nullptr; node = node->next) printf("%d ", node->value);
    void* too_much = malloc(64 << 20);
    printf("%s\n", too_much == nullptr ? "null" : "given");
    free(too_much);
}

void print(const float* areas) {
    float host[6];
    cudaMemcpy(host, areas, sizeof host, cudaMemcpyDeviceToHost);
    for (float area : host) printf("%g ", area);
    printf("\n");
}

int main() {
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20);
    Shape** shapes;
    Square* squares;
    float* areas;
    cudaMalloc(&shapes, 6 * sizeof(Shape*));
    cudaMalloc(&squares, 6 * sizeof(Square));
    cudaMalloc(&areas, 6 * sizeof(float));
    make<<<2, 3>>>(shapes);
    measure<<<1, 6>>>(shapes, areas);
    print(areas);
    destroy<<<1, 6>>>(shapes);
    make_in_place<<<1, 6>>>(squares);
    measure_in_place<<<1, 6>>>(squares, areas);
    print(areas);
    cudaMemset(areas, 0, 6 * sizeof(float));
    scratch<<<6000, 1024>>>(areas, 1024);
    print(areas);
    for (int value = 1; value <= 3; ++value) push<<<1, 1>>>(value);
    walk<<<1, 1>>>();
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    printf("%s\n", cudaGetErrorName(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20)));
}
