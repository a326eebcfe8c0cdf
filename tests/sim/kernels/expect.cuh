// A kernel that checks itself counts, in tally[0], the expectations that held and, in tally[1],
// those that did not. tally[2] gets the highest line that failed.

#define EXPECT(...) expect(tally, (__VA_ARGS__), __LINE__)

__device__ void expect(int* tally, bool held, int line) {
    atomicAdd(&tally[held ? 0 : 1], 1);
    if (!held) {
        atomicMax(&tally[2], line);
        printf("line %d, thread %d\n", line, threadIdx.x);
    }
}

__device__ unsigned long long nothing = 0;

// The same value, which the compiler can no longer work anything out from.
template <class T> __device__ T hide(T value) {
    unsigned long long bits = 0;
    memcpy(&bits, &value, sizeof value);
    bits ^= nothing;
    memcpy(&value, &bits, sizeof value);
    return value;
}
