// What a tensor core does with the tiles that fragments.cpp describes.

#include "core/values/half.h"
#include "sim/decode/decoder.h"
#include "sim/exec/warp.h"
#include "sim/host_cpu.h"
#include "sim/ops/reals.h"
#include "sim/units/aligned_sums.h"
#include "sim/units/unit_steps.h"

#include <algorithm>
#include <cmath>

namespace gridscope::sim {
namespace {

/// The last digits of a float, which tf32 lacks.
constexpr U32 beyond_tf32 = 0x1FFF;

enum class Factor : std::uint8_t { half, bfloat, tf32, real64, byte };

constexpr U32 factors_in_register(Factor factor) {
    return factor == Factor::byte ? 4 : factor <= Factor::bfloat ? 2 : 1;
}

[[gnu::noinline]] const float* value_of_each_half() {
    static const std::vector<float> values = [] {
        std::vector<float> all(1 << 16);
        for (U32 bits = 0; bits < all.size(); ++bits) {
            all[bits] = static_cast<float>(
                half_to_real(static_cast<std::uint16_t>(bits), HalfFormat::binary16));
        }
        return all;
    }();
    return values.data();
}

template <Factor Kind> double factor_in(U64 bits, U32 nth, const float* halves) {
    if constexpr (Kind == Factor::half) {
        return halves[bits >> 16 * nth & 0xFFFF];
    } else if constexpr (Kind == Factor::bfloat) {
        return std::bit_cast<float>(static_cast<U32>(bits >> 16 * nth << 16));
    } else if constexpr (Kind == Factor::tf32) {
        return std::bit_cast<float>(static_cast<U32>(bits) & ~beyond_tf32);
    } else {
        return std::bit_cast<double>(bits);
    }
}

SumTile read_sums(const Op& op, const Warp& warp) {
    SumTile sums;
    for (U32 nth = 0; nth < 2; ++nth) {
        const Lanes<U64> bits = warp.read(op.in[2 + nth]);
        const auto read_as = [&](auto value) {
            for (U32 lane = 0; lane < warp_size; ++lane) {
                sums[2 * lane + nth] = value(bits[lane]);
            }
        };
        if (op.from == f64_type) {
            read_as([](U64 x) { return std::bit_cast<double>(x); });
        } else if (op.from == f32_type) {
            read_as([](U64 x) { return std::bit_cast<float>(static_cast<U32>(x)); });
        } else {
            const float* const halves = value_of_each_half();
            read_as([&](U64 x) { return factor_in<Factor::half>(x, nth, halves); });
        }
    }
    return sums;
}

[[gnu::noinline]] U64 half_sum_bits(double sum) {
    const U64 bits = real_bits(ptx::f16_type, sum, {});
    return bits == 0x8000 ? 0 : bits; // No sum is -0.
}

void write_sums(const Op& op, Warp& warp, const SumTile& sums, Mask lanes) {
    for (U32 nth = 0; nth < op.out_count; ++nth) {
        Lanes<U64> bits;
        const auto write_as = [&](auto bits_of) {
            for (std::size_t lane = 0; lane < warp_size; ++lane) {
                bits[lane] = bits_of(&sums[2 * lane]);
            }
        };
        if (op.type == f64_type) {
            write_as([&](const double* pair) { return std::bit_cast<U64>(pair[nth]); });
        } else if (op.type == f32_type) {
            write_as([&](const double* pair) { return float_towards_zero(pair[nth]); });
        } else {
            write_as([&](const double* pair) {
                return half_sum_bits(pair[0]) | half_sum_bits(pair[1]) << 16;
            });
        }
        warp.write(op.out[nth], bits, lanes);
    }
}

/// An op's inputs are a tile of A, one of B, the two sums so far, and perhaps the next tiles.
constexpr U32 tile_count(const Op& op) {
    return op.in_count > 4 ? 2 : 1;
}

/// The factors of A or B, by their place along k and then by their line.
template <Factor Kind, class Value>
using Factors = std::array<std::array<Value, 8>, std::size_t{8} * factors_in_register(Kind)>;

template <Factor Kind, class Value, class Convert>
Factors<Kind, Value> read_factors(const Op& op, const Warp& warp, U32 matrix, Convert convert) {
    constexpr U32 each = factors_in_register(Kind);
    Factors<Kind, Value> factors{};
    for (U32 tile = 0; tile < tile_count(op); ++tile) {
        const Lanes<U64> bits = warp.read(op.in[4 * tile + matrix]);
        for (U32 quarter = 0; quarter < 4; ++quarter) {
            for (U32 nth = 0; nth < each; ++nth) {
                for (U32 line = 0; line < 8; ++line) {
                    factors[(4 * tile + quarter) * each + nth][line] =
                        convert(bits[4 * line + quarter], nth);
                }
            }
        }
    }
    return factors;
}

/// Doubles hold the products of all smaller types exactly.
template <Factor Kind> SumTile plain_sums(const Op& op, const Warp& warp) {
    const float* const halves = value_of_each_half();
    const auto factors = [&](U32 matrix) {
        return read_factors<Kind, double>(op, warp, matrix, [&](U64 bits, U32 nth) {
            return factor_in<Kind>(bits, nth, halves);
        });
    };
    const auto a = factors(0);
    const auto b = factors(1);
    SumTile sums = read_sums(op, warp);
    for (U32 k = 0; k < tile_count(op) * a.size() / 2; ++k) {
        for (U32 row = 0; row < 8; ++row) {
            for (U32 column = 0; column < 8; ++column) {
                double& sum = sums[8 * row + column];
                sum = Kind == Factor::real64 ? std::fma(a[k][row], b[k][column], sum)
                                             : a[k][row] * b[k][column] + sum;
            }
        }
    }
    return sums;
}

void multiply_bytes(const Op& op, Warp& warp, Mask lanes) {
    const auto factors = [&](U32 matrix) {
        const I32 sign = op.in[matrix].is_signed ? 0x80 : 0;
        return read_factors<Factor::byte, I32>(op, warp, matrix, [&](U64 bits, U32 nth) {
            return (static_cast<I32>(bits >> 8 * nth & 0xFF) ^ sign) - sign;
        });
    };
    const auto a = factors(0);
    const auto b = factors(1);
    std::array<std::array<I32, 8>, 8> products{};
    for (U32 row = 0; row < 8; ++row) {
        for (U32 k = 0; k < tile_count(op) * a.size() / 2; ++k) {
#pragma GCC unroll 1
            for (U32 column = 0; column < 8; ++column) {
                products[row][column] += a[k][row] * b[k][column];
            }
        }
    }
    std::array sums{warp.read(op.in[2]), warp.read(op.in[3])};
    for (U32 nth = 0; nth < 2; ++nth) {
        for (U32 lane = 0; lane < warp_size; ++lane) {
            const I64 sum =
                static_cast<I64>(sums[nth][lane]) + products[lane / 4][lane % 4 * 2 + nth];
            sums[nth][lane] = static_cast<U64>(
                op.modes.saturate ? std::clamp<I64>(sum, INT32_MIN, INT32_MAX) : sum);
        }
        warp.write(op.out[nth], sums[nth], lanes);
    }
    warp.spend(U64{warp_size} * tile_count(op));
}

void multiply_doubles(const Op& op, Warp& warp, Mask lanes) {
    write_sums(op, warp, plain_sums<Factor::real64>(op, warp), lanes);
    warp.spend(U64{warp_size} * tile_count(op));
}

template <Factor Kind> void multiply_aligned(const Op& op, Warp& warp, Mask lanes) {
    const float* const halves = value_of_each_half();
    const auto factors = [&](U32 matrix) {
        return read_factors<Kind, float>(op, warp, matrix, [&](U64 bits, U32 nth) {
            return static_cast<float>(factor_in<Kind>(bits, nth, halves));
        });
    };
    constexpr I32 lowest_of_halves = -14;
    constexpr I32 lowest_of_floats = -126;
    SumTile sums = read_sums(op, warp);
    if (!add_aligned_products(sums, op.from == f32_type ? lowest_of_floats : lowest_of_halves,
                              factors(0), factors(1),
                              Kind == Factor::half ? lowest_of_halves : lowest_of_floats)) {
        const SumTile plain = plain_sums<Kind>(op, warp);
        for (std::size_t nth = 0; nth < sums.size(); ++nth) {
            sums[nth] = std::isfinite(plain[nth]) ? sums[nth] : plain[nth];
        }
    }
    write_sums(op, warp, sums, lanes);
    warp.spend(U64{warp_size} * tile_count(op));
}

/// By Factor.
const std::array<Handler, 5>& tile_multipliers() {
    static const std::array handlers{for_this_cpu<multiply_aligned<Factor::half>>(),
                                     for_this_cpu<multiply_aligned<Factor::bfloat>>(),
                                     for_this_cpu<multiply_aligned<Factor::tf32>>(),
                                     for_this_cpu<multiply_doubles>(),
                                     for_this_cpu<multiply_bytes>()};
    return handlers;
}

/// The lane that holds the first of this lane's two halves before a tile is transposed. The second
/// is a line further on.
constexpr U32 lane_before_transposing(U32 lane) {
    return lane % 4 * 8 + lane / 8;
}

void transpose_tile(const Op& op, Warp& warp, Mask lanes) {
    const Lanes<U64> before = warp.read(op.in[0]);
    Lanes<U64> after;
    for (U32 lane = 0; lane < warp_size; ++lane) {
        const U32 from = lane_before_transposing(lane);
        const U32 shift = lane / 4 % 2 * 16;
        after[lane] = (before[from] >> shift & 0xFFFF) | (before[from + 4] >> shift & 0xFFFF) << 16;
    }
    warp.write(op.out[0], after, lanes);
    warp.spend(8);
}

/// Eight lanes, from the one that the second input names, each give a row of a tile.
void find_word_in_row(const Op& op, Warp& warp, Mask lanes) {
    constexpr U64 row_bytes = 16;
    const Lanes<U64> rows = warp.read(op.in[0]);
    const U64 first = warp.get(op.in[1], 0);
    Lanes<U64> words;
    for (U64 lane = 0; lane < warp_size; ++lane) {
        const U64 row = rows[(first + lane / 4) % warp_size];
        // A GPU reads a row at once, so each word of a misaligned row must be misaligned.
        words[lane] = (row + lane % 4 * 4) | U64{row % row_bytes != 0};
    }
    warp.write(op.out[0], words, lanes);
    warp.spend(8);
}

/// A tie goes away from zero.
U64 rounded_to_tf32(const Op& /*op*/, const LaneInputs& x) {
    const bool is_finite = std::isfinite(std::bit_cast<float>(static_cast<U32>(x.a)));
    return is_finite ? (x.a + (beyond_tf32 + 1) / 2) & ~U64{beyond_tf32} : x.a;
}

/// The types are those of the new sums, A, B and the old sums.
void decode_tile_product(Decoder& decoder) {
    const Type type = decoder.type(1);
    const Factor factor = type.bits == 8                    ? Factor::byte
                          : type.bits == 64                 ? Factor::real64
                          : type.bits == 32                 ? Factor::tf32
                          : type.kind == Type::Kind::bfloat ? Factor::bfloat
                                                            : Factor::half;
    Op& op = decoder.op;
    op.modes.saturate = decoder.take(Modifier::sat);
    op.run = tile_multipliers()[static_cast<std::size_t>(factor)];
    for (U32 nth = 0; nth < 2U / op.type.count; ++nth) {
        decoder.add_output(decoder.operand(nth), op.type);
    }
    for (U32 nth = 0; 2 + nth < decoder.text.operands.size(); ++nth) {
        const Type own = decoder.type(1 + nth % 2);
        decoder.add_input(decoder.operand(2 + nth), nth / 2 == 1      ? op.from
                                                    : own.bits == 64  ? b64_type
                                                    : own.is_signed() ? s32_type
                                                                      : b32_type);
    }
}

} // namespace

bool decode_matrix_step(Decoder& decoder) {
    const std::string& step = decoder.text.unknown_opcode;
    if (step == "$product") {
        decode_tile_product(decoder);
    } else if (step == "$transpose") {
        decoder.bind(b32_type, {b32_type});
        decoder.op.run = transpose_tile;
    } else if (step == "$row") {
        decoder.bind(u64_type, {u64_type, u32_type});
        decoder.op.run = find_word_in_row;
    } else if (decoder.text.has(Modifier::rna) && decoder.text.full_name() == "cvt.rna.tf32.f32") {
        decoder.ignore_suffixes();
        decoder.bind(b32_type, {b32_type});
        decoder.compute_with(rounded_to_tf32);
    } else {
        return false;
    }
    return true;
}

U32 tile_multiplications(const Op& op) {
    const std::array<Handler, 5>& handlers = tile_multipliers();
    const auto found = std::ranges::find(handlers, op.run);
    return found == handlers.end()
               ? 0
               : 8 * tile_count(op) *
                     factors_in_register(static_cast<Factor>(found - handlers.begin()));
}

bool multiplies_integers(const Op& op) {
    return op.run == tile_multipliers()[static_cast<std::size_t>(Factor::byte)];
}

bool mixes_lanes(const Op& op) {
    return op.run == transpose_tile || tile_multiplications(op) > 0;
}

Mask mixed_lanes(const Op& op, U32 input, U32 output, U32 lane) {
    if (op.run == transpose_tile) {
        return Mask{0x11} << lane_before_transposing(lane);
    }
    switch (input % 4) {
    case 0: return Mask{0xF} << lane / 4 * 4;
    // One register of halves holds the sums of both columns.
    case 1: return (op.out_count == 1 ? Mask{0xFF} : Mask{0xF} << 4 * output) << lane % 4 * 8;
    default: return input == 2 + output || op.out_count == 1 ? lane_bit(lane) : 0;
    }
}

} // namespace gridscope::sim
