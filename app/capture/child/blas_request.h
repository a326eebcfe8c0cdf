#pragma once

// A call of cuBLAS, as blas.cu describes it to gridscope. Both ends compile this file.

#include "messages.h"

namespace gridscope::capture {

enum class BlasRoutine : int {
    gemm,
    geam,
    gemv,
    ger,
    axpy,
    scal,
    copy,
    swap,
    getrf, ///< `a` gets the pivots, and `b` the first column that has none.
    dot,
    nrm2,
    asum,
    amax,
    amin
};

/// The values of cudaDataType that gridscope computes with. A program may pass any other.
enum class BlasType : int { f32 = 0, f64 = 1, f16 = 2, i8 = 3, i32 = 10, bf16 = 14 };

/// A matrix, by columns, or a vector.
struct BlasOperand {
    Address start;
    BlasType type;
    int64_t step;   ///< In elements: a matrix's leading dimension, or a vector's increment.
    int operation;  ///< A cublasOperation_t.
    int64_t stride; ///< In elements, from one matrix of a batch to the next.
};

struct BlasRequest {
    BlasRoutine routine;
    BlasOperand a; ///< The first input, if there is one.
    BlasOperand b; ///< The second input, if there is one.
    BlasOperand c; ///< The output, which for dot, nrm2 and the like is one number.
    int64_t m = 1;
    int64_t n = 1; ///< The length of a vector.
    int64_t k = 1;
    Address alpha;
    Address beta;
    BlasType scalar_type;
    int64_t batch = 1;
    bool has_pointer_arrays; ///< Each operand starts at an array with a pointer for each matrix.
    bool has_handle;
    bool has_device_scalars; ///< CUBLAS_POINTER_MODE_DEVICE
};

} // namespace gridscope::capture
