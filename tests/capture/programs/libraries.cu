// Correct: cuBLAS and cuRAND beside plain loops. With an argument, it makes two mistakes.
#include <cublas_v2.h>
#include <curand.h>
#include <math.h>
#include <stdio.h>
#include <vector>

constexpr int m = 5, n = 3, k = 4, step = 7, room = 2 * step * step;

template <class Number> Number* on_device(const std::vector<Number>& numbers) {
    Number* there;
    cudaMalloc(&there, numbers.size() * sizeof(Number));
    cublasSetVector(numbers.size(), sizeof(Number), numbers.data(), 1, there, 1);
    return there;
}

void compare(const char* name, const float* there, const std::vector<float>& expected) {
    std::vector<float> got(room);
    cublasGetVector(room, sizeof(float), there, 1, got.data(), 1);
    printf("%s %s\n", name, got == expected ? "right" : "wrong");
}

int main(int words, char**) {
    std::vector<float> a(room), b(room), c(room, 1);
    for (int i = 0; i < room; ++i) a[i] = i % 11 - 3, b[i] = i % 5 + 1;
    float *da = on_device(a), *db = on_device(b), *dc = on_device(c), two = 2, three = 3, number;
    __half *ha = on_device(std::vector<__half>(a.begin(), a.end())), *hb = on_device(std::vector<__half>(b.begin(), b.end()));
    cublasHandle_t blas;
    cublasCreate(&blas);
    if (words > 1) {
        printf("%d ", cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &two, da, k, db, k, &three, dc, m));
        cublasSaxpy(blas, room + 1, &two, da, 1, dc, 1);
        return 0;
    }
    const auto product = [&](bool turns_a, int start) {
        for (int row = 0; row < m; ++row)
            for (int column = 0; column < n; ++column) {
                float sum = 0;
                for (int i = 0; i < k; ++i)
                    sum += a[start + (turns_a ? row * step + i : i * step + row)] * b[start + column * step + i];
                c[start + column * step + row] = 2 * sum + 3 * c[start + column * step + row];
            }
    };
    cublasSgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &two, da, step, db, step, &three, dc, step);
    product(true, 0), compare("gemm", dc, c);
    cublasGemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &two, ha, CUDA_R_16F, step, hb, CUDA_R_16F, step, &three, dc,
                 CUDA_R_32F, step, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    product(false, 0), compare("ex", dc, c);
    cublasSgemmStridedBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &two, da, step, 49, db, step, 49, &three, dc, step, 49, 2);
    product(false, 0), product(false, 49), compare("strided", dc, c);
    cublasSgemmBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &two, on_device<float*>({da + 49}), step,
                       on_device<float*>({db + 49}), step, &three, on_device<float*>({dc + 49}), step, 1);
    product(false, 49), compare("batched", dc, c);

    cublasSgemv(blas, CUBLAS_OP_T, m, n, &two, da, step, db, 2, &three, dc, 1);
    for (int column = 0; column < n; ++column) {
        c[column] *= 3;
        for (int row = 0; row < m; ++row) c[column] += 2 * a[column * step + row] * b[2 * row];
    }
    compare("gemv", dc, c);
    cublasSgeam(blas, CUBLAS_OP_T, CUBLAS_OP_N, m, n, &two, da, step, &three, db, step, dc, step);
    for (int row = 0; row < m; ++row)
        for (int column = 0; column < n; ++column)
            c[column * step + row] = 2 * a[row * step + column] + 3 * b[column * step + row];
    compare("geam", dc, c);
    cublasSaxpy(blas, m, &two, da, -1, dc, 3);
    cublasSscal(blas, m, &three, dc, 2);
    for (int i = 0; i < m; ++i) c[3 * i] += 2 * a[m - 1 - i];
    for (int i = 0; i < m; ++i) c[2 * i] *= 3;
    compare("axpy", dc, c);
    cublasSdot(blas, 3, da, 1, db, 1, &number);
    printf("dot %g\n", number);
    cublasSnrm2(blas, 2, db + 2, 1, &number);
    int largest;
    cublasIsamax(blas, room, da, 1, &largest);
    printf("norm %g largest %d\n", number, largest);
    float* squares = on_device<float>({1, 4, 3, 8, 1, 2, 2, 4}); // The second is singular.
    int *pivots = on_device(std::vector<int>(6)), found[6];
    cublasSgetrfBatched(blas, 2, on_device<float*>({squares, squares + 4}), 2, pivots, pivots + 4, 2);
    cublasGetVector(6, sizeof(int), pivots, 1, found, 1);
    cublasGetVector(8, sizeof(float), squares, 1, c.data(), 1);
    for (int i = 0; i < 8; ++i) printf("%g ", c[i]);
    for (int each : found) printf(" %d", each);
    puts("");

    curandGenerator_t on_gpu, on_host;
    curandCreateGenerator(&on_gpu, CURAND_RNG_PSEUDO_DEFAULT);
    curandCreateGeneratorHost(&on_host, CURAND_RNG_PSEUDO_DEFAULT);
    curandGenerateUniform(on_gpu, dc, room);
    curandGenerateUniform(on_host, c.data(), room);
    compare("random", dc, c);
}
