#pragma once

// How Hopper's tensor cores add, as tests/capture/edges/matrices.cu shows. Products are exact.
// Each, and the sum so far, is cut to 25 bits below the largest exponent among them, and then all
// are added at once. Everything here is inline, to be compiled for each width of vector.

#include "sim/lanes.h"

#include <algorithm>
#include <cmath>

namespace gridscope::sim {

/// A tile of an accumulator, row by row. So lane n holds the sums 2n and 2n + 1.
using SumTile = std::array<double, std::size_t{2} * warp_size>;

/// Numbers as significand × 2^exponent. A subnormal one has its format's lowest exponent.
template <std::size_t Count> struct SplitFloats {
    static constexpr I32 exponent_of_zero = -1000;

    SplitFloats(const std::array<float, Count>& values, I32 lowest_exponent) {
        I32 count = 0;
        for (std::size_t nth = 0; nth < Count; ++nth) {
            const I32 size = std::bit_cast<I32>(values[nth]) & INT32_MAX;
            const I32 own = (size >> 23) - 127;
            const I32 exponent = own > lowest_exponent ? own : lowest_exponent;
            // In two steps, because 2^-127 is no normal float.
            const float scaled = values[nth] * std::bit_cast<float>((128 - exponent) << 23) / 2;
            // A mask, since a branch would keep the loop from being vectorised.
            const I32 counts = -I32{size != 0} & -I32{own != 128};
            exponents[nth] = (exponent & counts) | (exponent_of_zero & ~counts);
            significands[nth] = std::bit_cast<float>(std::bit_cast<I32>(scaled) & counts);
            count += I32{own == 128};
        }
        infinities = count;
    }

    std::array<float, Count> significands;
    std::array<I32, Count> exponents;
    I32 infinities = 0; ///< NaNs too. They are split as zeros.
};

/// `a` and `b` are by k and then by line. Returns whether every number was finite.
template <std::size_t Depth>
bool add_aligned_products(SumTile& sums, I32 lowest_sum_exponent,
                          const std::array<std::array<float, 8>, Depth>& a,
                          const std::array<std::array<float, 8>, Depth>& b, I32 lowest_exponent) {
    constexpr I32 kept_bits = 25;
    using Flat = std::array<float, 8 * Depth>;
    const SplitFloats<8 * Depth> left(std::bit_cast<Flat>(a), lowest_exponent);
    const SplitFloats<8 * Depth> right(std::bit_cast<Flat>(b), lowest_exponent);
    std::array<float, SumTile().size()> narrow_sums;
    std::ranges::transform(sums, narrow_sums.begin(),
                           [](double sum) { return static_cast<float>(sum); });
    const SplitFloats before(narrow_sums, lowest_sum_exponent);
    for (std::size_t row = 0; row < 8; ++row) {
        std::array<I32, 8> largest;
        std::copy_n(&before.exponents[8 * row], 8, largest.begin());
        for (std::size_t k = 0; k < Depth; ++k) {
#pragma GCC unroll 1
            for (std::size_t column = 0; column < 8; ++column) {
                largest[column] = std::max(largest[column], left.exponents[8 * k + row] +
                                                                right.exponents[8 * k + column]);
            }
        }
        const auto cut = [&](float significand, I32 exponent, std::size_t column) {
            const I32 biased = std::max(exponent - (largest[column] - kept_bits - 127), 0);
            return static_cast<I32>(significand * std::bit_cast<float>(biased << 23));
        };
        std::array<I32, 8> products{}; // Each is below 2^27.
        for (std::size_t k = 0; k < Depth; ++k) {
#pragma GCC unroll 1
            for (std::size_t column = 0; column < 8; ++column) {
                products[column] +=
                    cut(left.significands[8 * k + row] * right.significands[8 * k + column],
                        left.exponents[8 * k + row] + right.exponents[8 * k + column], column);
            }
        }
#pragma GCC unroll 1
        for (std::size_t column = 0; column < 8; ++column) {
            const std::size_t at = 8 * row + column;
            const I64 biased = std::max(largest[column] - kept_bits + 1023, 0);
            sums[at] = (static_cast<double>(products[column]) +
                        cut(before.significands[at], before.exponents[at], column)) *
                       std::bit_cast<double>(biased << 52);
        }
    }
    return left.infinities + right.infinities + before.infinities == 0;
}

/// The bits of the float that a tensor core makes of a sum.
inline U32 float_towards_zero(double sum) {
    const auto nearest = static_cast<float>(sum);
    const bool is_beyond = std::abs(double{nearest}) > std::abs(sum) && std::abs(sum) < 0x1p128;
    const U32 bits = std::bit_cast<U32>(nearest) - (is_beyond ? 1 : 0);
    return std::isnan(sum) ? 0x7FFFFFFF : bits == 0x80000000 ? 0 : bits;
}

} // namespace gridscope::sim
