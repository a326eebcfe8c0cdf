// Which texels a coordinate means, as in the CUDA Programming Guide's "Texture Fetching".

#include "sim/units/texture_steps.h"

#include "platform/error.h"
#include "sim/decode/decoder.h"
#include "sim/exec/block.h"
#include "sim/host_cpu.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gridscope::sim {
namespace {

/// Calls `visit(texture, lanes)` for each texture that the first input names.
template <class Visit> void each_texture(const Op& op, Warp& warp, Mask lanes, Visit visit) {
    if (lanes == 0) {
        return;
    }
    const std::vector<Texture>& textures = warp.block.machine.launch.textures;
    const Lanes<U64> handles = warp.read(op.in[0]);
    warp.spend(lane_count(lanes) / 2);
    while (lanes != 0) {
        const U64 handle = handles[lowest_lane(lanes)];
        const auto texture = std::ranges::find(textures, handle, &Texture::handle);
        if (texture == textures.end()) {
            throw Error(fmt::format(
                "The kernel uses a texture or surface object that does not exist{}. Host code "
                "makes "
                "them, so the kernel must run in its whole program, after the object is created "
                "and before it is destroyed.",
                op.line > 0 ? fmt::format(", at line {}", op.line) : ""));
        }
        const Mask same = lanes & lanes_where([&](U32 lane) { return handles[lane] == handle; });
        visit(*texture, same);
        lanes &= ~same;
    }
}

const Array& array_behind(const Warp& warp, const Texture& texture) {
    const std::vector<Buffer>& buffers = warp.block.machine.launch.buffers;
    const auto buffer = std::ranges::find(buffers, texture.buffer, &Buffer::name);
    if (buffer == buffers.end()) {
        throw Error("The launch does not have the buffer of a texture: " + texture.buffer + ".");
    }
    return warp.block.program.arrays[static_cast<std::size_t>(buffer - buffers.begin())];
}

float float_in(U64 bits) {
    return std::bit_cast<float>(static_cast<U32>(bits));
}

I32 addressed(I64 index, I64 size, AddressMode mode) {
    if (index >= 0 && index < size) {
        return static_cast<I32>(index);
    }
    const I64 turned = (index % (2 * size) + 2 * size) % (2 * size);
    switch (mode) {
    case AddressMode::wrap: return static_cast<I32>(turned % size);
    case AddressMode::mirror: return static_cast<I32>(std::min(turned, 2 * size - 1 - turned));
    case AddressMode::clamp: return static_cast<I32>(index < 0 ? 0 : size - 1);
    default: return TexelPair::outside;
    }
}

I64 floor_of(double value) {
    constexpr double far = 0x1p60;
    const double near = std::isnan(value) ? 0 : std::clamp(value, -far, far);
    const auto whole = static_cast<I64>(near);
    return whole - (near < static_cast<double>(whole) ? 1 : 0);
}

/// Only linear memory is wider, and that is not filtered.
constexpr I64 widest_array = 1 << 17;

enum class Coordinate : std::uint8_t { index, layer, real, neighbours };

/// In texels. A normalised coordinate is first cut to a fixed point, finer for a longer axis.
Lanes<double> places_along(const Texture& texture, I64 size, const Lanes<U64>& given) {
    Lanes<double> places;
    std::ranges::transform(given, places.begin(), float_in);
    if (texture.has_normalised_coordinates) {
        const double steps = size <= 8192 ? 0x1p21 : size <= 65536 ? 0x1p22 : 0x1p23;
        for (double& place : places) {
            place = std::floor(place * steps) * (static_cast<double>(size) / steps);
        }
    }
    return places;
}

/// Beyond the middle of an outer texel, that texel has all the weight.
Lanes<U64> clamped_pairs(const Lanes<double>& places, I32 size, bool is_filtered) {
    const double last = double{weight_steps} * (size - 1);
    const double shift = is_filtered ? 0.5 - weight_steps / 2.0 : 0;
    const I32 fraction_bits = is_filtered ? weight_steps - 1 : 0;
    Lanes<U64> pairs;
    for (U32 lane = 0; lane < warp_size; ++lane) {
        const double wanted = places[lane] * weight_steps + shift;
        const auto steps = static_cast<I32>(std::min(wanted > 0 ? wanted : 0, last));
        pairs[lane] = TexelPair{steps >> 8, (steps >> 8) + 1, steps & fraction_bits}.bits();
    }
    return pairs;
}

/// The inputs are the texture, the coordinate and its axis.
template <Coordinate Kind> void find_texel_pair(const Op& op, Warp& warp, Mask lanes) {
    const Lanes<U64> given = warp.read(op.in[1]);
    const auto axis = static_cast<int>(warp.get(op.in[2], 0) % 3);
    each_texture(op, warp, lanes, [&](const Texture& texture, Mask own) {
        const auto size = static_cast<I64>(texture.extent[axis]);
        AddressMode mode = texture.address_modes[static_cast<std::size_t>(axis)];
        // Only normalised coordinates wrap or mirror.
        if (Kind == Coordinate::layer ||
            (!texture.has_normalised_coordinates && mode != AddressMode::border)) {
            mode = AddressMode::clamp;
        }
        Lanes<U64> pairs{};
        if constexpr (Kind <= Coordinate::layer) {
            for_lanes(own, [&](U32 lane) {
                pairs[lane] =
                    TexelPair{addressed(static_cast<I32>(given[lane]), size, mode)}.bits();
            });
        } else if (const Lanes<double> places = places_along(texture, size, given);
                   Kind == Coordinate::real && mode == AddressMode::clamp && size <= widest_array) {
            pairs = clamped_pairs(places, static_cast<I32>(size), texture.is_filtered);
        } else {
            const bool is_point = Kind == Coordinate::real && !texture.is_filtered;
            for_lanes(own, [&](U32 lane) {
                const I64 steps = floor_of((places[lane] - 0.5) * weight_steps + 0.5);
                const I64 texel = is_point ? floor_of(places[lane]) : steps >> 8;
                pairs[lane] =
                    TexelPair{addressed(texel, size, mode), addressed(texel + 1, size, mode),
                              is_point ? 0 : static_cast<I32>(steps - texel * weight_steps)}
                        .bits();
            });
        }
        warp.write(op.out[0], pairs, own);
    });
}

/// From a direction and a layer, to normalised coordinates on one face of that layer's cube.
void find_cube_face(const Op& op, Warp& warp, Mask lanes) {
    for (const U32 lane : EachLane{lanes}) {
        const LaneInputs in = warp.inputs(op, lane);
        const std::array to{float_in(in.a), float_in(in.b), float_in(in.c)};
        const auto longer = [&](U32 a, U32 b) { return std::abs(to[a]) > std::abs(to[b]); };
        const U32 axis = longer(0, 1) && longer(0, 2) ? 0 : longer(1, 2) ? 1 : 2;
        const float sign = to[axis] < 0 ? -1.0F : 1.0F;
        const std::array place = axis == 0   ? std::array{-sign * to[2], -to[1]}
                                 : axis == 1 ? std::array{to[0], sign * to[2]}
                                             : std::array{sign * to[0], -to[1]};
        for (U32 nth = 0; nth < 2; ++nth) {
            warp.set(op.out[nth], lane,
                     std::bit_cast<U32>((place[nth] * (1 / std::abs(to[axis])) + 1) / 2));
        }
        warp.set(op.out[2], lane, 6 * in.d + U64{2} * axis + (sign < 0 ? 1 : 0));
    }
    warp.spend(lane_count(lanes));
}

/// `op.offset` is the channel.
void start_with_border(const Op& op, Warp& warp, Mask lanes) {
    each_texture(op, warp, lanes, [&](const Texture& texture, Mask own) {
        Lanes<U64> bits;
        bits.fill(border_bits(texture, static_cast<U32>(op.offset)));
        warp.write(op.out[0], bits, own);
    });
}

/// The inputs are the pairs of three axes, and `op.offset` is the slice.
void weigh_corners(const Op& op, Warp& warp, Mask lanes) {
    const std::array axes{warp.read(op.in[0]), warp.read(op.in[1]), warp.read(op.in[2])};
    Lanes<U64> weights;
    for (U32 lane = 0; lane < warp_size; ++lane) {
        const auto fraction = [&](U32 axis) { return TexelPair::from(axes[axis][lane]).fraction; };
        weights[lane] = slice_weights(fraction(0), fraction(1),
                                      op.offset == 0 ? weight_steps - fraction(2) : fraction(2));
    }
    warp.write(op.out[0], weights, lanes);
    warp.spend(warp_size / 2);
}

/// Gives a texel's address and whether to load it. The inputs are the texture, the pairs of three
/// axes, the weights and the format of the load. `op.offset` has a bit for each axis on which the
/// texel is the second of its pair.
void find_texel(const Op& op, Warp& warp, Mask lanes) {
    const Lanes<U64> weights = warp.read(op.in[4]);
    const auto corner = static_cast<U32>(op.offset);
    const Mask weighted = lanes_where(
        [&](U32 lane) { return corner_weight(weights[lane], corner % slice_corners) != 0; });
    warp.write(op.out[1], Lanes<U64>{}, lanes);
    each_texture(op, warp, lanes & weighted, [&](const Texture& texture, Mask own) {
        if (TexelFormat::of(texture).key() != warp.get(op.in[5], 0)) {
            return;
        }
        const std::array<U64, 3> strides{texture.texel_bytes(), texture.pitch,
                                         texture.pitch * texture.extent.y};
        Lanes<U64> addresses;
        addresses.fill(array_behind(warp, texture).address + texture.first_byte);
        Lanes<U64> inside;
        inside.fill(1);
        for (U32 axis = 0; axis < strides.size(); ++axis) {
            const Lanes<U64> pairs = warp.read(op.in[1 + axis]);
            for (U32 lane = 0; lane < warp_size; ++lane) {
                const I32 texel = TexelPair::from(pairs[lane]).texel((corner >> axis & 1) != 0);
                inside[lane] &= texel == TexelPair::outside ? 0 : 1;
                addresses[lane] += static_cast<U32>(texel) * strides[axis];
            }
        }
        warp.write(op.out[0], addresses, own);
        warp.write(op.out[1], inside, own);
    });
}

/// The inputs are the texture and a channel of a texel.
template <auto Colours> void deliver_colour(const Op& op, Warp& warp, Mask lanes) {
    each_texture(op, warp, lanes, [&](const Texture& texture, Mask own) {
        warp.write(op.out[0], Colours(texture, warp.read(op.in[1])), own);
    });
}

/// The inputs are the texture, the weights, and one channel of four texels.
void blend_channel(const Op& op, Warp& warp, Mask lanes) {
    const std::array texels{warp.read(op.in[2]), warp.read(op.in[3]), warp.read(op.in[4]),
                            warp.read(op.in[5])};
    each_texture(op, warp, lanes, [&](const Texture& texture, Mask own) {
        warp.write(op.out[0], blended_slices(texture, warp.read(op.in[1]), texels), own);
    });
}

/// The inputs are the texture and the sums of two slices.
void deliver_blend(const Op& op, Warp& warp, Mask lanes) {
    each_texture(op, warp, lanes, [&](const Texture& texture, Mask own) {
        warp.write(op.out[0], filtered_colours(texture, warp.read(op.in[1]), warp.read(op.in[2])),
                   own);
    });
}

enum class Boundary : std::uint8_t { trap, clamp, zero };

/// The inputs are the surface, x in bytes, y, z and the bytes of the access.
template <Boundary Mode> void find_surface_bytes(const Op& op, Warp& warp, Mask lanes) {
    const auto bytes = static_cast<I64>(warp.get(op.in[4], 0));
    each_texture(op, warp, lanes, [&](const Texture& surface, Mask own) {
        const Array& array = array_behind(warp, surface);
        const std::array<I64, 3> last{
            static_cast<I64>(surface.extent.x * surface.texel_bytes()) - bytes,
            static_cast<I64>(surface.extent.y) - 1, static_cast<I64>(surface.extent.z) - 1};
        const std::array<U64, 3> strides{1, surface.pitch, surface.pitch * surface.extent.y};
        for (const U32 lane : EachLane{own}) {
            U64 offset = surface.first_byte;
            bool is_inside = true;
            for (std::size_t axis = 0; axis < last.size(); ++axis) {
                const I64 given = static_cast<I32>(warp.get(op.in[1 + axis], lane));
                const I64 nearest = std::max<I64>(std::min(given, last[axis]), 0);
                is_inside = is_inside && given == nearest;
                offset +=
                    static_cast<U64>(Mode == Boundary::clamp ? nearest : given) * strides[axis];
            }
            // A place past the end of a row is out of bounds, though the next row's bytes lie
            // there.
            offset = Mode == Boundary::trap && !is_inside ? array.bytes : offset;
            warp.set(op.out[0], lane, array.address + offset);
            warp.set(op.out[1], lane, Mode != Boundary::zero || is_inside);
        }
    });
}

struct TextureStep {
    Handler run;
    std::vector<Type> outputs;
    std::vector<Type> inputs;
};

} // namespace

bool decode_texture_step(Decoder& decoder) {
    using Types = std::vector<Type>;
    constexpr Type word = b32_type;
    constexpr Type wide = b64_type;
    static const Types one_axis{wide, word, word};
    static const Types place{wide, word, word, word, word};
    static const std::map<std::string, TextureStep> steps{
        {"$index", {find_texel_pair<Coordinate::index>, {wide}, one_axis}},
        {"$layer", {find_texel_pair<Coordinate::layer>, {wide}, one_axis}},
        {"$coordinate", {for_this_cpu<find_texel_pair<Coordinate::real>>(), {wide}, one_axis}},
        {"$neighbours", {find_texel_pair<Coordinate::neighbours>, {wide}, one_axis}},
        {"$face", {find_cube_face, Types(3, word), Types(4, word)}},
        {"$border", {for_this_cpu<start_with_border>(), {word}, {wide}}},
        {"$weights", {for_this_cpu<weigh_corners>(), {wide}, Types(3, wide)}},
        {"$tap", {for_this_cpu<find_texel>(), {wide, word}, {wide, wide, wide, wide, wide, word}}},
        {"$colour", {for_this_cpu<deliver_colour<fetched_colours>>(), {word}, {wide, word}}},
        {"$gathered", {deliver_colour<gathered_colours>, {word}, {wide, word}}},
        {"$blend", {for_this_cpu<blend_channel>(), {wide}, {wide, wide, word, word, word, word}}},
        {"$round", {for_this_cpu<deliver_blend>(), {word}, {wide, f64_type, f64_type}}},
        {"$surface_trap", {find_surface_bytes<Boundary::trap>, {wide, word}, place}},
        {"$surface_clamp", {find_surface_bytes<Boundary::clamp>, {wide, word}, place}},
        {"$surface_zero", {find_surface_bytes<Boundary::zero>, {wide, word}, place}},
    };
    const auto found = steps.find(decoder.text.unknown_opcode);
    if (found == steps.end()) {
        return false;
    }
    std::size_t next = 0;
    for (const Type type : found->second.outputs) {
        decoder.add_output(decoder.operand(next++), type);
    }
    for (const Type type : found->second.inputs) {
        decoder.add_input(decoder.operand(next++), type);
    }
    if (next < decoder.text.operands.size()) {
        decoder.op.offset = static_cast<I64>(decoder.operand(next).bits);
    }
    decoder.op.run = found->second.run;
    return true;
}

} // namespace gridscope::sim
