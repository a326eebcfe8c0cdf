#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace gridscope {

inline constexpr std::uint32_t warp_size = 32;

constexpr std::uint64_t divide_up(std::uint64_t total, std::uint64_t part) {
    return (total + part - 1) / part;
}

/// A blockIdx, a threadIdx, or an element's column, row and slice.
struct Index3 {
    std::uint64_t x = 0;
    std::uint64_t y = 0;
    std::uint64_t z = 0;

    bool operator==(const Index3&) const = default;
};

/// Wider than CUDA's dim3, so that a size past every limit can still be shown.
struct Dim3 {
    std::uint64_t x = 1;
    std::uint64_t y = 1;
    std::uint64_t z = 1;

    bool operator==(const Dim3&) const = default;
    std::uint64_t operator[](int axis) const;
    /// Saturates instead of wrapping.
    std::uint64_t count() const;
    /// The number of axes up to the last that is not 1; at least 1.
    int rank() const;
    std::uint64_t linear(Index3 index) const { return index.x + x * (index.y + y * index.z); }
    Index3 at(std::uint64_t place) const { return {place % x, place / x % y, place / x / y}; }
};

/// A thread of a launch, by its block's linear index and its linear index in that block.
struct ThreadRef {
    std::uint64_t block = 0;
    std::uint32_t thread = 0;

    // NOLINTNEXTLINE(modernize-use-nullptr): it takes the implied `!= 0` for a pointer.
    auto operator<=>(const ThreadRef&) const = default;
    std::uint32_t warp() const { return thread / warp_size; }
    std::uint32_t lane() const { return thread % warp_size; }
};

/// "256", "16 × 8".
std::string size_text(Dim3 size);
/// "256", "dim3(16, 8)".
std::string size_code(Dim3 size);
/// The coordinates of a linear index: "5", "(5, 3)".
std::string index_text(Dim3 size, std::uint64_t place);

} // namespace gridscope
