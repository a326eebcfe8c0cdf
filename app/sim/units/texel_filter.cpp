#include "sim/units/texel_filter.h"

#include "core/values/half.h"
#include "sim/host_cpu.h"

#include <algorithm>
#include <cmath>

namespace gridscope::sim {
namespace {

constexpr int double_fraction_bits = 52;
constexpr U64 double_exponent_field = U64{0x7FF} << double_fraction_bits;

bool has_signed_channels(const Texture& texture) {
    return texture.channel == Scalar::i8 || texture.channel == Scalar::i16;
}

/// The stored value that a normalised texture reads as 1.
I32 full_scale(const Texture& texture) {
    return static_cast<I32>(
        low_bits(8 * size_of(texture.channel) - (has_signed_channels(texture) ? 1 : 0)));
}

int significant_bits(const Texture& texture) {
    return texture.channel == Scalar::f32 ? 24 : 11;
}

Lanes<double> stored_values(const Texture& texture, const Lanes<U64>& stored) {
    Lanes<double> values;
    const auto read_as = [&]<class Number>(Number /*type*/) {
        std::ranges::transform(stored, values.begin(),
                               [](U64 bits) { return static_cast<Number>(bits); });
    };
    switch (texture.channel) {
    case Scalar::i8: read_as(std::int8_t{}); break;
    case Scalar::u8: read_as(std::uint8_t{}); break;
    case Scalar::i16: read_as(std::int16_t{}); break;
    case Scalar::u16: read_as(std::uint16_t{}); break;
    case Scalar::f32:
        std::ranges::transform(stored, values.begin(), [](U64 bits) {
            return std::bit_cast<float>(static_cast<U32>(bits));
        });
        break;
    default:
        std::ranges::transform(stored, values.begin(), [&](const U64& bits) {
            return read_number(texture.channel, reinterpret_cast<const std::byte*>(&bits));
        });
    }
    return values;
}

U32 unfiltered_colour(const Texture& texture, double value) {
    if (texture.has_normalised_values) {
        value = std::max(value / full_scale(texture), -1.0);
    } else if (!is_floating(texture.channel)) {
        return static_cast<U32>(truncated(value));
    }
    return std::bit_cast<U32>(static_cast<float>(value));
}

/// Filtered integers are fractions of 16 bits, whatever their own size.
float normalised_colour(const Texture& texture, I64 sum) {
    const bool is_byte = size_of(texture.channel) == 1;
    if (!has_signed_channels(texture)) {
        return static_cast<float>((sum * (is_byte ? 257 : 1) + 128) >> 8) / 65535;
    }
    const I64 wide = is_byte ? sum + ((sum + 16 * (sum >> 12) + 64) >> 7) : (sum + 128) >> 8;
    return std::max(static_cast<float>(wide) / 32767, -1.0F);
}

/// Floats are lined up with the largest, and keep four more bits than it has.
void cut_to_largest(std::array<Lanes<double>, slice_corners>& values, int bits) {
    for (U32 lane = 0; lane < warp_size; ++lane) {
        U64 largest = 0;
        for (const Lanes<double>& corner : values) {
            largest = std::max(largest, std::bit_cast<U64>(corner[lane]) & double_exponent_field);
        }
        for (Lanes<double>& corner : values) {
            const auto own = std::bit_cast<U64>(corner[lane]);
            const U64 lost = ((largest - (own & double_exponent_field)) >> double_fraction_bits) +
                             static_cast<U64>(double_fraction_bits - bits - 3);
            const U64 cut = lost > double_fraction_bits ? 63 : lost;
            corner[lane] = std::bit_cast<double>(own >> cut << cut);
        }
    }
}

} // namespace

U32 border_bits(const Texture& texture, U32 channel) {
    const float colour = channel < texture.channels ? texture.border[channel] : 0;
    if (texture.has_normalised_values) {
        const float inside = std::clamp(colour, has_signed_channels(texture) ? -1.0F : 0.0F, 1.0F);
        const double steps = 16.0 * (full_scale(texture) + 1);
        const double scaled = std::trunc(inside * steps) / steps * full_scale(texture);
        return static_cast<U32>(truncated(std::ceil(scaled - 0.5)));
    }
    const auto bits = std::bit_cast<U32>(colour);
    constexpr U32 beyond_half = 0x1FFF;
    return texture.channel == Scalar::f16 ? real_to_half(std::bit_cast<float>(bits & ~beyond_half))
                                          : bits;
}

Lanes<U64> fetched_colours(const Texture& texture, Lanes<U64> stored) {
    const bool is_plain = size_of(texture.channel) == sizeof(U32) ||
                          (!texture.has_normalised_values && !has_signed_channels(texture) &&
                           !is_floating(texture.channel));
    if (!is_plain) {
        std::ranges::transform(stored_values(texture, stored), stored.begin(),
                               [&](double value) { return unfiltered_colour(texture, value); });
    }
    return stored;
}

Lanes<U64> gathered_colours(const Texture& texture, Lanes<U64> stored) {
    if (!texture.has_normalised_values) {
        return fetched_colours(texture, stored);
    }
    std::ranges::transform(stored_values(texture, stored), stored.begin(), [&](double value) {
        return std::bit_cast<U32>(normalised_colour(texture, truncated(value) * weight_steps));
    });
    return stored;
}

Lanes<U64> blended_slices(const Texture& texture, const Lanes<U64>& weights,
                          const std::array<Lanes<U64>, slice_corners>& stored) {
    Lanes<U64> sums;
    with_widest_vectors([&] {
        if (lanes_where([&](U32 lane) { return weights[lane] != weight_steps; }) == 0) {
            std::ranges::transform(
                stored_values(texture, stored[0]), sums.begin(),
                [](double only) { return std::bit_cast<U64>(only * weight_steps); });
            return;
        }
        std::array<Lanes<double>, slice_corners> values;
        for (U32 corner = 0; corner < slice_corners; ++corner) {
            values[corner] = stored_values(texture, stored[corner]);
            for (U32 lane = 0; lane < warp_size; ++lane) {
                // Adding -0 leaves even the sign of a zero.
                const double value = values[corner][lane];
                values[corner][lane] = corner_weight(weights[lane], corner) == 0 ? -0.0 : value;
            }
        }
        if (is_floating(texture.channel)) {
            cut_to_largest(values, significant_bits(texture));
        }
        for (U32 lane = 0; lane < warp_size; ++lane) {
            double sum = -0.0;
            for (U32 corner = 0; corner < slice_corners; ++corner) {
                sum += values[corner][lane] * corner_weight(weights[lane], corner);
            }
            sums[lane] = std::bit_cast<U64>(sum);
        }
    });
    return sums;
}

Lanes<U64> filtered_colours(const Texture& texture, const Lanes<U64>& near, const Lanes<U64>& far) {
    Lanes<U64> colours;
    const auto each_sum = [&](auto colour_of) {
        for (U32 lane = 0; lane < warp_size; ++lane) {
            colours[lane] =
                colour_of(std::bit_cast<double>(near[lane]) + std::bit_cast<double>(far[lane]));
        }
    };
    if (is_floating(texture.channel)) {
        // A tie goes away from zero.
        const U64 last_place = U64{1} << (double_fraction_bits + 1 - significant_bits(texture));
        each_sum([&](double sum) {
            const U64 rounded =
                (std::bit_cast<U64>(sum / weight_steps) + last_place / 2) & -last_place;
            return std::bit_cast<U32>(static_cast<float>(std::bit_cast<double>(rounded)));
        });
    } else if (texture.is_filtered && texture.has_normalised_values) {
        each_sum([&](double sum) {
            return std::bit_cast<U32>(normalised_colour(texture, truncated(sum)));
        });
    } else {
        each_sum([&](double sum) { return unfiltered_colour(texture, sum / weight_steps); });
    }
    return colours;
}

} // namespace gridscope::sim
