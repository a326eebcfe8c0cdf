// tex, tld4, suld and sust. Which texture an instruction reads is known only when it runs, so it
// gets a guarded load for each kind of texel that the launch's textures have.

#include "sim/decode/operands.h"
#include "sim/units/lowering.h"
#include "sim/units/texture_steps.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace gridscope::sim {
namespace {

struct TextureGeometry {
    U32 axes = 1; ///< Without that of the layers.
    bool has_layers = false;
    bool is_cube = false;
};

TextureGeometry take_geometry(Lowering& code) {
    const std::string word = code.take_one({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"});
    if (word.empty()) {
        throw Unsupported{};
    }
    return {word.ends_with("1d")   ? 1U
            : word.ends_with("2d") ? 2U
                                   : 3U,
            word.starts_with('a'), word.ends_with("cube")};
}

/// x, y and z as far as the geometry has them, and then the layer, which PTX puts first.
std::vector<std::string> coordinates_in(const ptx::Operand& address, TextureGeometry geometry) {
    const std::size_t count = geometry.axes + (geometry.has_layers ? 1 : 0);
    if (address.items.size() != 1 || address.items[0].items.size() < count) {
        throw Unsupported{};
    }
    std::vector<std::string> coordinates;
    coordinates.reserve(count);
    for (std::size_t nth = 0; nth < count; ++nth) {
        coordinates.push_back(
            ptx::print(address.items[0].items[(nth + (geometry.has_layers ? 1 : 0)) % count]));
    }
    return coordinates;
}

class TextureRead {
public:
    explicit TextureRead(Lowering& code)
        : code_(code), geometry_(take_geometry(code)), handle_(code.address(1).name),
          results_(code.registers(0, 4)) {
        for (const Texture& texture : code.launch.textures) {
            formats_.insert(TexelFormat::of(texture));
            channels_ = std::max(channels_, texture.channels);
            may_filter_ = may_filter_ || texture.is_filtered;
            may_have_border_ |= std::ranges::count(texture.address_modes, AddressMode::border) > 0;
            may_filter_border_below_ =
                may_filter_border_below_ ||
                (texture.is_filtered && texture.address_modes[1] == AddressMode::border);
        }
    }

    void fetch(bool by_index) {
        find_texels(by_index ? "$index" : "$coordinate");
        if (may_filter_ && !by_index) {
            filter();
        } else {
            load(0, every_corner);
            for (U32 channel = 0; channel < channels_; ++channel) {
                code_.emit("$colour {}, {}, %$32texel0{};", results_[channel], handle_, channel);
            }
        }
        for (U32 channel = channels_; channel < results_.size(); ++channel) {
            code_.emit("mov.b32 {}, 0;", results_[channel]);
        }
    }

    /// One channel of each of the four texels that filtering would read.
    void gather(U32 channel) {
        constexpr std::array corners{2U, 3U, 1U, 0U};
        channels_ = std::max(channels_, channel + 1);
        find_texels("$neighbours");
        for (U32 nth = 0; nth < corners.size(); ++nth) {
            load(corners[nth], every_corner);
            code_.emit("$gathered {}, {}, %$32texel{}{};", results_[nth], handle_, corners[nth],
                       channel);
        }
    }

private:
    static constexpr std::string_view every_corner = "-1";

    void find_texels(std::string_view step) {
        std::vector<std::string> coordinates = coordinates_in(code_.address(1), geometry_);
        if (geometry_.is_cube) {
            coordinates.resize(4, "0");
            code_.emit("$face %$32s, %$32t, %$32face, {};",
                       fmt::format("{}", fmt::join(coordinates, ", ")));
            coordinates = {"%$32s", "%$32t", "%$32face"};
            geometry_ = {.axes = 2, .has_layers = true};
        }
        // To a GPU a line of texels is a plane of one row, read along its upper edge.
        if (coordinates.size() == 1 && may_filter_border_below_) {
            coordinates.emplace_back("0");
            geometry_.axes = 2;
        }
        std::vector<std::string> axes(3, std::to_string(TexelPair{.first = 0}.bits()));
        for (U32 axis = 0; axis < coordinates.size(); ++axis) {
            axes[axis] = fmt::format("%$64axis{}", axis);
            code_.emit("{} {}, {}, {}, {};", axis < geometry_.axes ? step : "$layer", axes[axis],
                       handle_, coordinates[axis], axis);
        }
        axes_ = fmt::format("{}", fmt::join(axes, ", "));
    }

    void filter() {
        const U32 slices = geometry_.axes == 3 ? 2 : 1;
        const U32 corners = geometry_.axes == 1 ? 2 : slice_corners;
        for (U32 slice = 0; slice < slices; ++slice) {
            code_.emit("$weights %$64weights, {}, {};", axes_, slice);
            for (U32 corner = 0; corner < corners; ++corner) {
                load(slice * slice_corners + corner, "%$64weights");
            }
            for (U32 channel = 0; channel < channels_; ++channel) {
                code_.emit("$blend %$64sum{0}{1}, {2}, %$64weights, %$32texel0{1}, %$32texel1{1}, "
                           "%$32texel{3}{1}, %$32texel{4}{1};",
                           slice, channel, handle_, 2 % corners, 3 % corners);
            }
        }
        for (U32 channel = 0; channel < channels_; ++channel) {
            code_.emit("$round {}, {}, %$64sum0{}, {};", results_[channel], handle_, channel,
                       slices == 2 ? fmt::format("%$64sum1{}", channel) : "0d8000000000000000");
        }
    }

    /// A texel that lies outside, or has no weight, stays the border's.
    void load(U32 corner, std::string_view weights) {
        const std::string texel = fmt::format("%$32texel{}", corner % slice_corners);
        for (U32 channel = 0; channel < channels_; ++channel) {
            code_.emit(may_have_border_ ? "$border {0}{1}, {2}, {1};" : "mov.b32 {0}{1}, 0;", texel,
                       channel, handle_);
        }
        for (const TexelFormat format : formats_) {
            code_.emit("$tap %$64at, %$32inside, {}, {}, {}, {}, {};", handle_, axes_, weights,
                       format.key(), corner);
            code_.emit(
                format.channels == 4
                    ? "@%$32inside ld.global.nc.v4.b{0} {{{1}0, {1}1, {1}2, {1}3}}, [%$64at];"
                : format.channels == 2
                    ? "@%$32inside ld.global.nc.v2.b{0} {{{1}0, {1}1}}, [%$64at];"
                    : "@%$32inside ld.global.nc.b{0} {1}0, [%$64at];",
                format.bits, texel);
        }
    }

    Lowering& code_;
    TextureGeometry geometry_;
    std::string handle_;
    std::vector<std::string> results_;
    std::string axes_;
    std::set<TexelFormat> formats_;
    U32 channels_ = 1;
    bool may_filter_ = false;
    bool may_have_border_ = false;
    bool may_filter_border_below_ = false;
};

} // namespace

void lower_texture_read(Lowering& code) {
    // With no mipmaps, every level of detail is the first.
    const std::size_t operands = code.take("level") ? 3 : 2;
    const std::string channel = code.take_one({"r", "g", "b", "a"});
    const bool has_result = code.take("v4") && !code.take_one({"u32", "s32", "f32"}).empty();
    const std::string coordinate = code.take_one({"s32", "f32"});
    if (!has_result || coordinate.empty() || code.operand_count() != operands) {
        throw Unsupported{};
    }
    TextureRead read(code);
    if (channel.empty()) {
        read.fetch(coordinate == "s32");
    } else {
        read.gather(static_cast<U32>(std::string_view("rgba").find(channel)));
    }
}

void lower_surface_access(Lowering& code) {
    const bool loads = code.instruction.opcode == Opcode::suld;
    const TextureGeometry geometry = take_geometry(code);
    const U32 count = code.take("v4") ? 4 : code.take("v2") ? 2 : 1;
    const std::optional<Type> type = ptx::type_named(code.take_one({"b8", "b16", "b32", "b64"}));
    const std::string boundary = code.take_one({"trap", "clamp", "zero"});
    code.take_one({"ca", "cg", "cs", "cv", "wb", "wt"});
    if (!code.take("b") || !type || boundary.empty() || geometry.is_cube) {
        throw Unsupported{};
    }
    const ptx::Operand& address = code.address(loads ? 1 : 0);
    std::vector<std::string> coordinates = coordinates_in(address, geometry);
    coordinates.resize(3, "0");
    const std::vector<std::string> data = code.registers(loads ? 0 : 1, count);
    code.emit("$surface_{} %$64at, %$32inside, {}, {}, {};", boundary, address.name,
              fmt::format("{}", fmt::join(coordinates, ", ")), count * type->bytes());
    for (const std::string& each : data) {
        if (loads) {
            code.emit("mov.{} {}, 0;", spelling(*type), each);
        }
    }
    code.emit(loads ? "@%$32inside ld.global{0}.{1} {{{2}}}, [%$64at];"
                    : "@%$32inside st.global{0}.{1} [%$64at], {{{2}}};",
              count == 1 ? "" : fmt::format(".v{}", count), spelling(*type),
              fmt::format("{}", fmt::join(data, ", ")));
}

} // namespace gridscope::sim
