// Tensor cores and asynchronous copies, on random numbers. Usage: matrices [SEED]
// A line is "case: words" in hex, for 16 words of a result.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_bf16.h>
#include <mma.h>
using namespace nvcuda::wmma;
using u32 = unsigned;
using bfloat = __nv_bfloat16;
using uchar = unsigned char;
struct alignas(32) Matrix { char bytes[4096]; };
__device__ Matrix a, b, c, d;
unsigned long long state;
u32 next() { return (state = state * 6364136223846793005ull + 1442695040888963407ull) >> 32; }

// Their sizes differ by up to 2^spread, so that sums lose digits. With no spread, they count.
template <class T> void fill(Matrix& matrix, int spread, int scale = 0) {
    T values[sizeof matrix / sizeof(T)];
    for (T& value : values) {
        const double fraction = int(next()) / 2147483648.0;
        const double real = next() % 16 == 0 ? 0 : ldexp(fraction, scale + 2 - int(next() % (spread + 1)));
        value = spread == 0 ? T(double((&value - values) % 256)) : T(0.5) == T(0.0) ? T(int(next())) : T(real);
    }
    cudaMemcpyToSymbol(matrix, values, sizeof values);
}
void print(const char* name, int bytes) {
    u32 words[1024];
    cudaMemcpyFromSymbol(words, d, bytes);
    for (int i = 0; i < bytes / 4; ++i) {
        if (i % 16 == 0) printf("%s:", name);
        printf(i % 16 == 15 ? " %x\n" : " %x", words[i]);
    }
}

template <int M, int N, int K, class In, class Stored, class Sum, class A, class B> __global__ void product(layout_t order) {
    fragment<matrix_a, M, N, K, In, A> left;
    fragment<matrix_b, M, N, K, In, B> right;
    fragment<accumulator, M, N, K, Sum> sum;
    load_matrix_sync(left, (Stored*)a.bytes, 32);
    load_matrix_sync(right, (Stored*)b.bytes, 32);
    load_matrix_sync(sum, (Sum*)c.bytes, 32, order);
    mma_sync(sum, left, right, sum);
    store_matrix_sync((Sum*)d.bytes, sum, order == mem_row_major ? N : M, order);
}
template <int M, int N, int K, class In, class Stored, class Sum, class A, class B> void try_product(const char* name, int spread, int scale = 0) {
    fill<Stored>(a, spread, scale), fill<Stored>(b, spread), fill<Sum>(c, spread, scale);
    product<M, N, K, In, Stored, Sum, A, B><<<1, 32>>>(next() % 2 ? mem_row_major : mem_col_major);
    print(name, M * N * sizeof(Sum));
}

// Which element each lane holds. CUDA leaves that open, but tutorials rely on it.
template <class Use, int M, int N, class T, class Order> __global__ void layout() {
    fragment<Use, M, N, 16, T, Order> part;
    if constexpr (__is_same(Use, accumulator)) load_matrix_sync(part, (T*)a.bytes, N, mem_row_major);
    else load_matrix_sync(part, (T*)a.bytes, __is_same(Use, matrix_a) == __is_same(Order, row_major) ? 16 : __is_same(Use, matrix_a) ? M : N);
    for (int i = 0; i < 16; ++i) d.bytes[16 * threadIdx.x + i] = int(float(part.x[i % part.num_elements]));
}
template <class Use, int M, int N, class T, class Order = void> void try_layout(const char* name) {
    fill<T>(a, 0);
    layout<Use, M, N, T, Order><<<1, 32>>>();
    print(name, 512);
}

#define A1 "{%4}"
#define A2 "{%4, %5}"
#define A4 "{%4, %5, %6, %7}"
#define B1 "{%8}"
#define B2 "{%8, %9}"
#define C2 "{%0, %1}"
#define C4 "{%0, %1, %2, %3}"
#define MMA(name, text, Sum, kind, A, B, C)                                                                     \
    __global__ void name() {                                                                                    \
        const u32 *x = (u32*)a.bytes + 4 * threadIdx.x, *y = (u32*)b.bytes + 2 * threadIdx.x;                   \
        Sum z[4];                                                                                               \
        for (int i = 0; i < 4; ++i) z[i] = ((Sum*)c.bytes)[4 * threadIdx.x + i];                                \
        asm volatile("mma.sync.aligned." text " " C ", " A ", " B ", " C ";"                                    \
                     : kind(z[0]), kind(z[1]), kind(z[2]), kind(z[3])                                           \
                     : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));                       \
        for (int i = 0; i < 4; ++i) ((Sum*)d.bytes)[4 * threadIdx.x + i] = z[i];                                \
    }
MMA(f16_k8, "m16n8k8.row.col.f32.f16.f16.f32", float, "+f", A2, B1, C4)
MMA(f16_k16, "m16n8k16.row.col.f32.f16.f16.f32", float, "+f", A4, B2, C4)
MMA(f16_k8_halves, "m16n8k8.row.col.f16.f16.f16.f16", u32, "+r", A2, B1, C2)
MMA(f16_k16_halves, "m16n8k16.row.col.f16.f16.f16.f16", u32, "+r", A4, B2, C2)
MMA(bf16_k8, "m16n8k8.row.col.f32.bf16.bf16.f32", float, "+f", A2, B1, C4)
MMA(bf16_k16, "m16n8k16.row.col.f32.bf16.bf16.f32", float, "+f", A4, B2, C4)
MMA(tf32_k4, "m16n8k4.row.col.f32.tf32.tf32.f32", float, "+f", A2, B1, C4)
MMA(tf32_k8, "m16n8k8.row.col.f32.tf32.tf32.f32", float, "+f", A4, B2, C4)
MMA(s8_m8, "m8n8k16.row.col.s32.s8.s8.s32", int, "+r", A1, B1, C2)
MMA(u8_k16, "m16n8k16.row.col.s32.u8.s8.s32", int, "+r", A2, B1, C4)
MMA(s8_k32, "m16n8k32.row.col.satfinite.s32.s8.u8.s32", int, "+r", A4, B2, C4)
template <class In, class Sum> void try_mma(const char* name, void (*kernel)(), int scale = 0) {
    fill<In>(a, 8, scale), fill<In>(b, 8), fill<Sum>(c, 8, scale);
    kernel<<<1, 32>>>();
    print(name, 512);
}
#define TRY_MMA(In, Sum, kernel, ...) try_mma<In, Sum>(#kernel " " #__VA_ARGS__, kernel, ##__VA_ARGS__)

__global__ void rows_and_copies() {
    __shared__ alignas(16) u32 tile[128], other[128];
    const u32 lane = threadIdx.x, own = __cvta_generic_to_shared(tile + 4 * lane), row = __cvta_generic_to_shared(tile + 4 * (lane * 5 % 32));
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(own), "l"(a.bytes + 16 * lane), "r"(lane < 17 ? lane : 16) : "memory");
    asm volatile("cp.async.commit_group; cp.async.wait_group 0;" ::: "memory");
    __syncwarp();
    u32* x = (u32*)d.bytes + 16 * lane;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];" : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3]) : "r"(row));
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];" : "=r"(x[4]), "=r"(x[5]), "=r"(x[6]), "=r"(x[7]) : "r"(row));
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];" : "=r"(x[8]), "=r"(x[9]) : "r"(own));
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%0}, [%1];" : "=r"(x[10]) : "r"(own));
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(x[11]) : "r"(x[3]));
    asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(u32(__cvta_generic_to_shared(other + 4 * lane))), "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]) : "memory");
    __syncwarp();
    for (int i = 0; i < 4; ++i) x[12 + i] = other[4 * lane + i];
}

int main(int argc, char** argv) {
    state = argc > 1 ? atoi(argv[1]) : 1;
    try_product<16, 16, 16, half, half, float, row_major, col_major>("f16 16x16", 2);
    try_product<16, 16, 16, half, half, float, col_major, row_major>("f16 16x16 spread", 16);
    try_product<16, 16, 16, half, half, float, row_major, row_major>("f16 16x16 subnormal", 4, -15);
    try_product<16, 16, 16, half, half, half, col_major, col_major>("f16 16x16 halves", 6);
    try_product<32, 8, 16, half, half, float, row_major, row_major>("f16 32x8", 6);
    try_product<8, 32, 16, half, half, half, col_major, row_major>("f16 8x32 halves", 6);
    try_product<16, 16, 16, bfloat, bfloat, float, row_major, col_major>("bf16 16x16", 12);
    try_product<8, 32, 16, bfloat, bfloat, float, col_major, row_major>("bf16 8x32", 12);
    try_product<16, 16, 8, precision::tf32, float, float, row_major, col_major>("tf32", 8);
    try_product<8, 8, 4, double, double, double, row_major, col_major>("f64", 8);
    try_product<16, 16, 16, signed char, signed char, int, row_major, row_major>("s8 16x16", 1);
    try_product<32, 8, 16, uchar, uchar, int, col_major, col_major>("u8 32x8", 1);
    try_layout<matrix_a, 16, 16, half, row_major>("layout a row");
    try_layout<matrix_a, 16, 16, half, col_major>("layout a col");
    try_layout<matrix_b, 16, 16, half, row_major>("layout b row");
    try_layout<matrix_b, 16, 16, half, col_major>("layout b col");
    try_layout<accumulator, 16, 16, float>("layout sums");
    try_layout<accumulator, 16, 16, half>("layout half sums");
    try_layout<accumulator, 32, 8, float>("layout 32x8 sums");
    try_layout<accumulator, 8, 32, float>("layout 8x32 sums");
    TRY_MMA(half, float, f16_k8), TRY_MMA(half, float, f16_k16), TRY_MMA(half, half, f16_k8_halves);
    TRY_MMA(half, half, f16_k16_halves), TRY_MMA(half, half, f16_k16_halves, -16), TRY_MMA(half, half, f16_k16_halves, 13);
    TRY_MMA(bfloat, float, bf16_k8), TRY_MMA(bfloat, float, bf16_k16), TRY_MMA(bfloat, float, bf16_k16, -128), TRY_MMA(bfloat, float, bf16_k16, 125);
    TRY_MMA(float, float, tf32_k4), TRY_MMA(float, float, tf32_k8), TRY_MMA(float, float, tf32_k8, -128);
    TRY_MMA(int, int, s8_m8), TRY_MMA(int, int, u8_k16), TRY_MMA(int, int, s8_k32);
    try_mma<int, int>("f16_k16 any bits", f16_k16);
    fill<int>(a, 1);
    rows_and_copies<<<1, 32>>>();
    print("rows", 2048);
    printf("%s\n", cudaGetErrorName(cudaGetLastError()));
}
