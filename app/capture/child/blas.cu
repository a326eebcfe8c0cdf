// cuBLAS for a captured program. It keeps the handles, and describes each computation to gridscope,
// which checks it and carries it out.

#include "blas_request.h"
#include "conversation.h"

#include <cublas_v2.h>

using namespace gridscope::capture;

struct cublasContext {
    bool is_live;
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math_mode;
    cublasAtomicsMode_t atomics_mode;
};

namespace {

using Routine = BlasRoutine;
using Operation = cublasOperation_t;

cublasContext contexts[1024];

Address at(const void* pointer) {
    return reinterpret_cast<Address>(pointer);
}

bool is_live(cublasHandle_t handle) {
    return at(handle) - at(contexts) < sizeof contexts && handle->is_live;
}

constexpr cudaDataType type_of(const float*) {
    return CUDA_R_32F;
}
constexpr cudaDataType type_of(const double*) {
    return CUDA_R_64F;
}
constexpr cudaDataType type_of(const __half*) {
    return CUDA_R_16F;
}
constexpr cudaDataType type_of(const int*) {
    return CUDA_R_32I;
}
template <class Number> constexpr cudaDataType type_of(Number* const*) {
    return type_of(static_cast<Number*>(nullptr));
}

/// That of alpha and beta.
cudaDataType type_of(cublasComputeType_t compute) {
    switch (compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC: return CUDA_R_16F;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC: return CUDA_R_64F;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC: return CUDA_R_32I;
    default: return CUDA_R_32F;
    }
}

BlasOperand untyped(const void* start, cudaDataType type, int64_t step = 1,
                    Operation operation = CUBLAS_OP_N, int64_t stride = 0) {
    return {at(start), BlasType(type), step, operation, stride};
}

template <class Number>
BlasOperand typed(Number* start, int64_t step = 1, Operation operation = CUBLAS_OP_N,
                  int64_t stride = 0) {
    return untyped(start, type_of(start), step, operation, stride);
}

cublasStatus_t compute(const char* function, cublasHandle_t handle, BlasRequest request) {
    request.has_handle = is_live(handle);
    const cublasContext context = request.has_handle ? *handle : cublasContext{};
    request.has_device_scalars = context.pointer_mode == CUBLAS_POINTER_MODE_DEVICE;
    return cublasStatus_t(
        send_call(function, message::BlasCall{at(&request), StreamHandle(at(context.stream))}));
}

/// Copies `count` runs of `run` elements.
cublasStatus_t copy_runs(const char* function, int64_t run, int64_t count, int64_t size,
                         const void* from, int64_t from_step, void* to, int64_t to_step,
                         CopyDirection direction, message::Submission submission) {
    if (run < 0 || count < 0 || size <= 0 || from_step <= 0 || to_step <= 0) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    if (count == 1 || (from_step == run && to_step == run)) {
        from_step = to_step = run *= count;
        count = 1;
    }
    const message::Memcpy copy{at(to),
                               uint64_t(to_step * size),
                               at(from),
                               uint64_t(from_step * size),
                               uint64_t(run * size),
                               uint64_t(count),
                               direction,
                               submission};
    return send_call(function, copy) == 0 ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
}

struct StatusText {
    cublasStatus_t status;
    const char* name;
    const char* meaning;
};

StatusText text_of(cublasStatus_t status) {
#define STATUS(name, meaning)                                                                      \
    { CUBLAS_STATUS_##name, "CUBLAS_STATUS_" #name, meaning }
    const StatusText texts[] = {
        STATUS(SUCCESS, "success"),
        STATUS(NOT_INITIALIZED, "the library was not initialized"),
        STATUS(ALLOC_FAILED, "the resource allocation failed"),
        STATUS(INVALID_VALUE, "an unsupported value or parameter was passed to the function"),
        STATUS(ARCH_MISMATCH,
               "the function requires an architectural feature absent from the device"),
        STATUS(MAPPING_ERROR, "an access to GPU memory space failed"),
        STATUS(EXECUTION_FAILED, "the function failed to launch on the GPU"),
        STATUS(INTERNAL_ERROR, "an internal operation failed"),
        STATUS(NOT_SUPPORTED, "the requested functionality is not supported"),
        STATUS(LICENSE_ERROR, "the license check failed")};
    for (const StatusText& text : texts) {
        if (text.status == status) {
            return text;
        }
    }
    return {status, "unrecognized status", "unrecognized status"};
}

} // namespace

// Handles.

cublasStatus_t cublasCreate(cublasHandle_t* into) {
    if (into == nullptr) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    for (cublasContext& context : contexts) {
        if (!__atomic_exchange_n(&context.is_live, true, __ATOMIC_SEQ_CST)) {
            context = {true};
            *into = &context;
            return CUBLAS_STATUS_SUCCESS;
        }
    }
    return CUBLAS_STATUS_ALLOC_FAILED;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    if (!is_live(handle)) {
        return CUBLAS_STATUS_NOT_INITIALIZED;
    }
    send_call("cublasDestroy", message::DeviceSynchronize{});
    __atomic_store_n(&handle->is_live, false, __ATOMIC_SEQ_CST);
    return CUBLAS_STATUS_SUCCESS;
}

#define WITH_HANDLE(name, statement, ...)                                                          \
    cublasStatus_t name(cublasHandle_t handle, __VA_ARGS__) {                                      \
        if (!is_live(handle)) {                                                                    \
            return CUBLAS_STATUS_NOT_INITIALIZED;                                                  \
        }                                                                                          \
        statement;                                                                                 \
        return CUBLAS_STATUS_SUCCESS;                                                              \
    }
#define SETTING(Name, Type, member)                                                                \
    WITH_HANDLE(cublasSet##Name, handle->member = value, Type value)                               \
    WITH_HANDLE(cublasGet##Name, *into = handle->member, Type * into)

SETTING(Stream, cudaStream_t, stream)
SETTING(PointerMode, cublasPointerMode_t, pointer_mode)
SETTING(MathMode, cublasMath_t, math_mode)
SETTING(AtomicsMode, cublasAtomicsMode_t, atomics_mode)
WITH_HANDLE(cublasSetWorkspace, , void*, size_t)
WITH_HANDLE(cublasGetVersion, *into = CUBLAS_VERSION, int* into)

const char* cublasGetStatusName(cublasStatus_t status) {
    return text_of(status).name;
}
const char* cublasGetStatusString(cublasStatus_t status) {
    return text_of(status).meaning;
}

// Copies.

#define COPIES(Verb, Async, direction, submission, ...)                                            \
    cublasStatus_t cublas##Verb##Vector##Async(int n, int size, const void* from, int from_step,   \
                                               void* to, int to_step __VA_ARGS__) {                \
        return copy_runs(__func__, 1, n, size, from, from_step, to, to_step, direction,            \
                         submission);                                                              \
    }                                                                                              \
    cublasStatus_t cublas##Verb##Matrix##Async(int rows, int columns, int size, const void* from,  \
                                               int from_step, void* to, int to_step __VA_ARGS__) { \
        return copy_runs(__func__, rows, columns, size, from, from_step, to, to_step, direction,   \
                         submission);                                                              \
    }
#define IN_STREAM (message::Submission{StreamHandle(at(stream)), true})

COPIES(Set, , CopyDirection::host_to_device, {})
COPIES(Get, , CopyDirection::device_to_host, {})
COPIES(Set, Async, CopyDirection::host_to_device, IN_STREAM, , cudaStream_t stream)
COPIES(Get, Async, CopyDirection::device_to_host, IN_STREAM, , cudaStream_t stream)

// Computations.

#define LIST(...) __VA_ARGS__
#define ROUTINE(name, parameters, ...)                                                             \
    cublasStatus_t name(cublasHandle_t handle, LIST parameters) {                                  \
        return compute(#name, handle, {__VA_ARGS__});                                              \
    }
#define SCALARS(alpha, beta, type) at(alpha), at(beta), BlasType(type)
#define PRODUCT Operation op_a, Operation op_b, int m, int n, int k

#define GEMM(X, T)                                                                                 \
    ROUTINE(cublas##X##gemm,                                                                       \
            (PRODUCT, const T* alpha, const T* a, int lda, const T* b, int ldb, const T* beta,     \
             T* c, int ldc),                                                                       \
            Routine::gemm, typed(a, lda, op_a), typed(b, ldb, op_b), typed(c, ldc), m, n, k,       \
            SCALARS(alpha, beta, type_of(c)))                                                      \
    ROUTINE(cublas##X##gemmBatched,                                                                \
            (PRODUCT, const T* alpha, const T* const* a, int lda, const T* const* b, int ldb,      \
             const T* beta, T* const* c, int ldc, int batch),                                      \
            Routine::gemm, typed(a, lda, op_a), typed(b, ldb, op_b), typed(c, ldc), m, n, k,       \
            SCALARS(alpha, beta, type_of(c)), batch, true)                                         \
    ROUTINE(                                                                                       \
        cublas##X##gemmStridedBatched,                                                             \
        (PRODUCT, const T* alpha, const T* a, int lda, long long stride_a, const T* b, int ldb,    \
         long long stride_b, const T* beta, T* c, int ldc, long long stride_c, int batch),         \
        Routine::gemm, typed(a, lda, op_a, stride_a), typed(b, ldb, op_b, stride_b),               \
        typed(c, ldc, CUBLAS_OP_N, stride_c), m, n, k, SCALARS(alpha, beta, type_of(c)), batch)

GEMM(S, float)
GEMM(D, double)
GEMM(H, __half)

#define WITH_TYPE(Pointer, name) Pointer name, cudaDataType name##_type, int name##_step
#define OF_TYPE(name, ...) untyped(name, name##_type, name##_step, ##__VA_ARGS__)

ROUTINE(cublasSgemmEx,
        (PRODUCT, const float* alpha, WITH_TYPE(const void*, a), WITH_TYPE(const void*, b),
         const float* beta, WITH_TYPE(void*, c)),
        Routine::gemm, OF_TYPE(a, op_a), OF_TYPE(b, op_b), OF_TYPE(c), m, n, k,
        SCALARS(alpha, beta, CUDA_R_32F))
ROUTINE(cublasGemmEx,
        (PRODUCT, const void* alpha, WITH_TYPE(const void*, a), WITH_TYPE(const void*, b),
         const void* beta, WITH_TYPE(void*, c), cublasComputeType_t how, cublasGemmAlgo_t),
        Routine::gemm, OF_TYPE(a, op_a), OF_TYPE(b, op_b), OF_TYPE(c), m, n, k,
        SCALARS(alpha, beta, type_of(how)))
ROUTINE(cublasGemmBatchedEx,
        (PRODUCT, const void* alpha, WITH_TYPE(const void* const*, a),
         WITH_TYPE(const void* const*, b), const void* beta, WITH_TYPE(void* const*, c), int batch,
         cublasComputeType_t how, cublasGemmAlgo_t),
        Routine::gemm, OF_TYPE(a, op_a), OF_TYPE(b, op_b), OF_TYPE(c), m, n, k,
        SCALARS(alpha, beta, type_of(how)), batch, true)
ROUTINE(cublasGemmStridedBatchedEx,
        (PRODUCT, const void* alpha, WITH_TYPE(const void*, a), long long stride_a,
         WITH_TYPE(const void*, b), long long stride_b, const void* beta, WITH_TYPE(void*, c),
         long long stride_c, int batch, cublasComputeType_t how, cublasGemmAlgo_t),
        Routine::gemm, OF_TYPE(a, op_a, stride_a), OF_TYPE(b, op_b, stride_b),
        OF_TYPE(c, CUBLAS_OP_N, stride_c), m, n, k, SCALARS(alpha, beta, type_of(how)), batch)

#define OTHERS(X, small_x, T)                                                                      \
    ROUTINE(cublas##X##geam,                                                                       \
            (Operation op_a, Operation op_b, int m, int n, const T* alpha, const T* a, int lda,    \
             const T* beta, const T* b, int ldb, T* c, int ldc),                                   \
            Routine::geam, typed(a, lda, op_a), typed(b, ldb, op_b), typed(c, ldc), m, n, 1,       \
            SCALARS(alpha, beta, type_of(c)))                                                      \
    ROUTINE(cublas##X##gemv,                                                                       \
            (Operation op, int m, int n, const T* alpha, const T* a, int lda, const T* x,          \
             int incx, const T* beta, T* y, int incy),                                             \
            Routine::gemv, typed(a, lda, op), typed(x, incx), typed(y, incy), m, n, 1,             \
            SCALARS(alpha, beta, type_of(y)))                                                      \
    ROUTINE(cublas##X##gemvBatched,                                                                \
            (Operation op, int m, int n, const T* alpha, const T* const* a, int lda,               \
             const T* const* x, int incx, const T* beta, T* const* y, int incy, int batch),        \
            Routine::gemv, typed(a, lda, op), typed(x, incx), typed(y, incy), m, n, 1,             \
            SCALARS(alpha, beta, type_of(y)), batch, true)                                         \
    ROUTINE(cublas##X##gemvStridedBatched,                                                         \
            (Operation op, int m, int n, const T* alpha, const T* a, int lda, long long stride_a,  \
             const T* x, int incx, long long stride_x, const T* beta, T* y, int incy,              \
             long long stride_y, int batch),                                                       \
            Routine::gemv, typed(a, lda, op, stride_a), typed(x, incx, CUBLAS_OP_N, stride_x),     \
            typed(y, incy, CUBLAS_OP_N, stride_y), m, n, 1, SCALARS(alpha, beta, type_of(y)),      \
            batch)                                                                                 \
    ROUTINE(                                                                                       \
        cublas##X##ger,                                                                            \
        (int m, int n, const T* alpha, const T* x, int incx, const T* y, int incy, T* a, int lda), \
        Routine::ger, typed(x, incx), typed(y, incy), typed(a, lda), m, n, 1,                      \
        SCALARS(alpha, nullptr, type_of(a)))                                                       \
    ROUTINE(cublas##X##getrfBatched,                                                               \
            (int n, T* const* a, int lda, int* pivots, int* info, int batch), Routine::getrf,      \
            typed(pivots, 1, CUBLAS_OP_N, n), typed(info, 1, CUBLAS_OP_N, 1), typed(a, lda), n, n, \
            n / 3, SCALARS(nullptr, nullptr, type_of(a)), batch, true)                             \
    ROUTINE(cublas##X##axpy, (int n, const T* alpha, const T* x, int incx, T* y, int incy),        \
            Routine::axpy, typed(x, incx), {}, typed(y, incy), 1, n, 1,                            \
            SCALARS(alpha, nullptr, type_of(y)))                                                   \
    ROUTINE(cublas##X##scal, (int n, const T* alpha, T* x, int incx), Routine::scal, {}, {},       \
            typed(x, incx), 1, n, 1, SCALARS(alpha, nullptr, type_of(x)))                          \
    ROUTINE(cublas##X##copy, (int n, const T* x, int incx, T* y, int incy), Routine::copy,         \
            typed(x, incx), {}, typed(y, incy), 1, n)                                              \
    ROUTINE(cublas##X##swap, (int n, T* x, int incx, T* y, int incy), Routine::swap,               \
            typed(x, incx), {}, typed(y, incy), 1, n)                                              \
    ROUTINE(cublas##X##dot, (int n, const T* x, int incx, const T* y, int incy, T* result),        \
            Routine::dot, typed(x, incx), typed(y, incy), typed(result), 1, n)                     \
    REDUCTION(cublas##X##nrm2, nrm2, T, T)                                                         \
    REDUCTION(cublas##X##asum, asum, T, T)                                                         \
    REDUCTION(cublasI##small_x##amax, amax, T, int)                                                \
    REDUCTION(cublasI##small_x##amin, amin, T, int)
#define REDUCTION(name, routine, T, Result)                                                        \
    ROUTINE(name, (int n, const T* x, int incx, Result* result), Routine::routine, typed(x, incx), \
            {}, typed(result), 1, n)

OTHERS(S, s, float)
OTHERS(D, d, double)

ROUTINE(cublasAxpyEx,
        (int n, const void* alpha, cudaDataType type, WITH_TYPE(const void*, x),
         WITH_TYPE(void*, y), cudaDataType),
        Routine::axpy, OF_TYPE(x), {}, OF_TYPE(y), 1, n, 1, SCALARS(alpha, nullptr, type))
ROUTINE(cublasScalEx,
        (int n, const void* alpha, cudaDataType type, WITH_TYPE(void*, x), cudaDataType),
        Routine::scal, {}, {}, OF_TYPE(x), 1, n, 1, SCALARS(alpha, nullptr, type))
ROUTINE(cublasDotEx,
        (int n, WITH_TYPE(const void*, x), WITH_TYPE(const void*, y), void* result,
         cudaDataType type, cudaDataType),
        Routine::dot, OF_TYPE(x), OF_TYPE(y), untyped(result, type), 1, n)
ROUTINE(cublasNrm2Ex,
        (int n, WITH_TYPE(const void*, x), void* result, cudaDataType type, cudaDataType),
        Routine::nrm2, OF_TYPE(x), {}, untyped(result, type), 1, n)
