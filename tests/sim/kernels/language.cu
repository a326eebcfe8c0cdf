#include "expect.cuh"

__constant__ float taps[3] = {0.25f, 0.5f, 0.25f};
__device__ int primes[5] = {2, 3, 5, 7, 11};
__device__ int* third_prime = &primes[2];

__device__ int doubled(int x) {
    return 2 * x;
}
__device__ int squared(int x) {
    return x * x;
}
__device__ int (*const operations[2])(int) = {doubled, squared};

struct Shape {
    __device__ virtual int sides() const { return 0; }
};
struct Square : Shape {
    __device__ int sides() const override { return 4; }
};

struct Record {
    char tag;
    double weight;
    short parts[5];
};

__device__ __noinline__ Record heavier(Record record, int part) {
    record.weight += record.parts[part];
    return record;
}

__device__ __noinline__ bool is_odd(int n);
__device__ __noinline__ bool is_even(int n) {
    return n == 0 || is_odd(n - 1);
}
__device__ __noinline__ bool is_odd(int n) {
    return n != 0 && is_even(n - 1);
}

// Each call reads its caller's local array.
__device__ __noinline__ int nest(const int* outer, int depth) {
    int own[2] = {outer[0] + 1, outer[1] * 2};
    return depth == 0 ? own[hide(0)] + own[hide(1)] : nest(own, depth - 1) + own[hide(0)];
}

__device__ __noinline__ int read_anywhere(const int* place) {
    return *place;
}

__device__ int choose(int n) {
    switch (n) {
    case 0: return hide(10);
    case 1: return hide(11) * 2;
    case 2: n += hide(5);
    case 3: return n + 1;
    case 4: return squared(n);
    case 5: return -n;
    default: return 99;
    }
}

__device__ int tangled(int n) {
    int steps = 0;
    if (n % 2) {
        goto middle;
    }
    while (n > 0) {
        --n;
        ++steps;
    middle:
        --n;
        ++steps;
    }
    return steps;
}

__global__ void language(int* tally) {
    const int t = threadIdx.x;
    EXPECT(taps[t % 3] == (t % 3 == 1 ? 0.5f : 0.25f) && *third_prime == 5);
    EXPECT(operations[t % 2](t) == (t % 2 ? t * t : 2 * t));
    Shape shape;
    Square square;
    EXPECT(hide(t % 2 ? &square : &shape)->sides() == t % 2 * 4);
    const Record record = heavier({'x', 0.5, {1, 2, 3, 4, 5}}, t % 5);
    EXPECT(record.tag == 'x' && record.weight == 1.5 + t % 5 && record.parts[4] == 5);
    EXPECT(is_even(t % 7) == (t % 7 % 2 == 0));
    const int seed[2] = {0, 1};
    const int depth = t % 4;
    EXPECT(nest(seed, depth) == (depth + 1) * (depth + 2) / 2 + (2 << depth));
    extern __shared__ int one_name[];
    extern __shared__ int another_name[];
    one_name[t] = t + 1;
    const int* places[3] = {&primes[4], &another_name[t], &seed[1]};
    EXPECT(read_anywhere(places[t % 3]) == (t % 3 == 0 ? 11 : t % 3 == 1 ? t + 1 : 1));
    EXPECT(__isShared(hide(places[1])) && __isGlobal(hide(places[0])) && __isLocal(hide(places[2])));
    const int chosen[7] = {10, 22, 8, 4, 16, -5, 99};
    EXPECT(choose(t % 7) == chosen[t % 7]);
    EXPECT(tangled(t) == t);
    const uchar4 colour = hide(make_uchar4(1, 2, 3, t));
    EXPECT(colour.x + colour.z + colour.w == 4 + t);
    const long long before = clock64();
    __nanosleep(100);
    EXPECT(clock64() > before);
}
