#include "capture/libraries/blas.h"

#include <Eigen/Core>

#include <bit>
#include <cstring>

namespace gridscope::capture {
namespace {

template <class Real> using Dense = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;

Scalar scalar_of(BlasType type) {
    switch (type) {
    case BlasType::f64: return Scalar::f64;
    case BlasType::f16: return Scalar::f16;
    case BlasType::i8: return Scalar::i8;
    case BlasType::i32: return Scalar::i32;
    default: return Scalar::f32;
    }
}

void write_blas_number(BlasType type, double value, std::byte* to) {
    if (type == BlasType::bf16) {
        const Eigen::bfloat16 rounded(static_cast<float>(value));
        std::memcpy(to, &rounded.value, sizeof rounded.value);
    } else {
        write_real(scalar_of(type), value, to);
    }
}

/// Visits each element with its place in a copy of the matrix's memory.
template <class Visit>
Bytes each_element(const BlasMatrix& matrix, AllocationMap& memory, Visit visit) {
    Bytes bytes(matrix.span());
    if (!bytes.empty()) {
        memory.read(matrix.start, bytes);
    }
    const auto size = static_cast<std::int64_t>(size_of(matrix.type));
    for (std::int64_t column = 0; column < matrix.columns; ++column) {
        const std::int64_t first =
            (matrix.step < 0 ? column - (matrix.columns - 1) : column) * matrix.step;
        for (std::int64_t row = 0; row < matrix.rows; ++row) {
            visit(matrix.is_transposed ? column : row, matrix.is_transposed ? row : column,
                  &bytes[(first + row) * size]);
        }
    }
    return bytes;
}

template <class Real> Dense<Real> load(const BlasMatrix& matrix, AllocationMap& memory) {
    Dense<Real> dense(matrix.is_transposed ? matrix.columns : matrix.rows,
                      matrix.is_transposed ? matrix.rows : matrix.columns);
    each_element(matrix, memory, [&](std::int64_t row, std::int64_t column, const std::byte* at) {
        dense(row, column) = static_cast<Real>(read_blas_number(matrix.type, at));
    });
    return dense;
}

template <class Real>
void store(const BlasMatrix& matrix, const Dense<Real>& dense, AllocationMap& memory) {
    memory.write(
        matrix.start,
        each_element(matrix, memory, [&](std::int64_t row, std::int64_t column, std::byte* at) {
            write_blas_number(matrix.type, dense(row, column), at);
        }));
}

/// In double, so that a long sum is no less exact than a GPU's tree of sums.
double reduced(BlasRoutine routine, const Dense<double>& x, const Dense<double>& y) {
    if (x.size() == 0) {
        return 0;
    }
    const std::span<const double> numbers(x.data(), x.size());
    const auto magnitude = [](double number) { return std::abs(number); };
    switch (routine) {
    case BlasRoutine::dot: return x.cwiseProduct(y).sum();
    case BlasRoutine::nrm2: return x.norm();
    case BlasRoutine::asum: return x.cwiseAbs().sum();
    case BlasRoutine::amax:
        return static_cast<double>(std::ranges::max_element(numbers, {}, magnitude) -
                                   numbers.begin() + 1);
    default:
        return static_cast<double>(std::ranges::min_element(numbers, {}, magnitude) -
                                   numbers.begin() + 1);
    }
}

template <class Real>
void compute_as(BlasRoutine routine, const std::array<BlasMatrix, 3>& matrices, Real alpha,
                Real beta, AllocationMap& memory, const Job& job) {
    const auto& [first, second, output] = matrices;
    const Dense<Real> a = load<Real>(first, memory);
    const Dense<Real> b = load<Real>(second, memory);
    Dense<Real> c = load<Real>(output, memory);
    if (routine == BlasRoutine::swap) {
        store(first, c, memory);
    }
    if (beta == 0) {
        c.setZero();
    } else {
        c *= beta;
    }
    if (routine == BlasRoutine::gemm || routine == BlasRoutine::gemv ||
        routine == BlasRoutine::ger) {
        constexpr Eigen::Index strip = 512; // So that a large product can be cancelled.
        for (Eigen::Index column = 0; column < c.cols() && a.size() > 0; column += strip) {
            job.throw_if_cancelled();
            const Eigen::Index width = std::min(strip, c.cols() - column);
            c.middleCols(column, width).noalias() += alpha * a * b.middleCols(column, width);
        }
    } else if (a.size() > 0) {
        c += alpha * a;
    }
    store(output, c, memory);
}

/// LU in place. Rows are swapped only where there is room for the pivots. Both outputs count
/// from 1.
void factorise(const std::array<BlasMatrix, 3>& matrices, AllocationMap& memory, const Job& job) {
    const auto& [pivots, info, square] = matrices;
    Dense<double> lu = load<double>(square, memory);
    Dense<double> swaps(1, lu.rows());
    double first_singular = 0;
    for (Eigen::Index k = 0; k < lu.rows(); ++k) {
        job.throw_if_cancelled();
        const Eigen::Index rest = lu.rows() - k - 1;
        Eigen::Index down = 0;
        if (!pivots.is_empty()) {
            lu.col(k).tail(rest + 1).cwiseAbs().maxCoeff(&down);
        }
        swaps(0, k) = static_cast<double>(k + down + 1);
        lu.row(k).swap(lu.row(k + down));
        if (lu(k, k) != 0) {
            lu.col(k).tail(rest) /= lu(k, k);
            lu.bottomRightCorner(rest, rest).noalias() -=
                lu.col(k).tail(rest) * lu.row(k).tail(rest);
        } else if (first_singular == 0) {
            first_singular = static_cast<double>(k + 1);
        }
    }
    store(square, lu, memory);
    store<double>(info, Dense<double>::Constant(1, 1, first_singular), memory);
    if (!pivots.is_empty()) {
        store(pivots, swaps, memory);
    }
}

} // namespace

std::uint64_t size_of(BlasType type) {
    switch (type) {
    case BlasType::i8: return 1;
    case BlasType::f16:
    case BlasType::bf16: return 2;
    case BlasType::f32:
    case BlasType::i32: return 4;
    case BlasType::f64: return 8;
    }
    return 0;
}

double read_blas_number(BlasType type, const std::byte* from) {
    if (type != BlasType::bf16) {
        return read_number(scalar_of(type), from);
    }
    std::uint16_t bits = 0;
    std::memcpy(&bits, from, sizeof bits);
    return std::bit_cast<float>(std::uint32_t{bits} << 16);
}

std::uint64_t BlasMatrix::span() const {
    return is_empty() ? 0 : ((columns - 1) * std::abs(step) + rows) * size_of(type);
}

ByteRanges BlasMatrix::bytes() const {
    if (std::abs(step) == rows) {
        return {start, span()};
    }
    ByteRanges all;
    for (std::int64_t column = 0; column < columns; ++column) {
        all.add(start + column * std::abs(step) * size_of(type), rows * size_of(type));
    }
    return all;
}

std::array<BlasMatrix, 3> matrices_of(const BlasRequest& request) {
    // Each takes the sizes that the operand has in the formula.
    const auto matrix = [](const BlasOperand& given, std::int64_t rows, std::int64_t columns) {
        const bool turns = given.operation != 0;
        return BlasMatrix{given.start, given.type, turns ? columns : rows, turns ? rows : columns,
                          given.step,  turns};
    };
    const auto row = [](const BlasOperand& given, std::int64_t length) {
        return BlasMatrix{given.start, given.type, 1, std::max<std::int64_t>(length, 0),
                          given.step};
    };
    const auto column = [&](const BlasOperand& given, std::int64_t length) {
        BlasMatrix turned = row(given, length);
        turned.is_transposed = true;
        return turned;
    };
    const BlasOperand& a = request.a;
    const BlasOperand& b = request.b;
    const BlasOperand& c = request.c;
    const std::int64_t m = request.m;
    const std::int64_t n = request.n;
    switch (request.routine) {
    case BlasRoutine::gemm:
        return {matrix(a, m, request.k), matrix(b, request.k, n), matrix(c, m, n)};
    case BlasRoutine::geam: return {matrix(a, m, n), matrix(b, m, n), matrix(c, m, n)};
    case BlasRoutine::gemv:
        return a.operation == 0 ? std::array{matrix(a, m, n), column(b, n), column(c, m)}
                                : std::array{matrix(a, n, m), column(b, m), column(c, n)};
    case BlasRoutine::ger: return {column(a, m), row(b, n), matrix(c, m, n)};
    case BlasRoutine::scal: return {BlasMatrix{}, BlasMatrix{}, row(c, c.step > 0 ? n : 0)};
    case BlasRoutine::axpy:
    case BlasRoutine::copy:
    case BlasRoutine::swap: return {row(a, n), BlasMatrix{}, row(c, n)};
    case BlasRoutine::getrf: return {row(a, a.start == 0 ? 0 : n), row(b, 1), matrix(c, n, n)};
    case BlasRoutine::dot: return {row(a, n), row(b, n), row(c, 1)};
    default: return {row(a, a.step > 0 ? n : 0), BlasMatrix{}, row(c, 1)};
    }
}

void compute_blas(BlasRoutine routine, const std::array<BlasMatrix, 3>& matrices, double alpha,
                  double beta, AllocationMap& memory, const Job& job) {
    const auto& [first, second, output] = matrices;
    if (routine >= BlasRoutine::dot) {
        store<double>(
            output,
            Dense<double>::Constant(
                1, 1, reduced(routine, load<double>(first, memory), load<double>(second, memory))),
            memory);
    } else if (routine == BlasRoutine::getrf) {
        factorise(matrices, memory, job);
    } else if (routine == BlasRoutine::geam) {
        Dense<double> sum = Dense<double>::Zero(output.rows, output.columns);
        for (const auto& [input, factor] : {std::pair(first, alpha), std::pair(second, beta)}) {
            if (!input.is_empty()) {
                sum += factor * load<double>(input, memory);
            }
        }
        store(output, sum, memory);
    } else if (output.type == BlasType::f64 || output.type == BlasType::i32) {
        compute_as<double>(routine, matrices, alpha, beta, memory, job);
    } else {
        compute_as(routine, matrices, static_cast<float>(alpha), static_cast<float>(beta), memory,
                   job);
    }
}

} // namespace gridscope::capture
