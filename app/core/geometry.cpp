#include "core/geometry.h"

#include <fmt/format.h>

#include <array>
#include <limits>

namespace gridscope {
namespace {

std::string join_axes(std::array<std::uint64_t, 3> axes, int rank, std::string_view separator) {
    return fmt::format("{}", fmt::join(axes.begin(), axes.begin() + rank, separator));
}

std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b) {
    constexpr auto most = std::numeric_limits<std::uint64_t>::max();
    return b != 0 && a > most / b ? most : a * b;
}

} // namespace

std::uint64_t Dim3::operator[](int axis) const {
    return std::array{x, y, z}.at(axis);
}

std::uint64_t Dim3::count() const {
    return saturating_product(saturating_product(x, y), z);
}

int Dim3::rank() const {
    if (z != 1) {
        return 3;
    }
    return y != 1 ? 2 : 1;
}

std::string size_text(Dim3 size) {
    return join_axes({size.x, size.y, size.z}, size.rank(), " × ");
}

std::string size_code(Dim3 size) {
    const std::string axes = join_axes({size.x, size.y, size.z}, size.rank(), ", ");
    return size.rank() == 1 ? axes : "dim3(" + axes + ")";
}

std::string index_text(Dim3 size, std::uint64_t place) {
    const Index3 index = size.at(place);
    const std::string axes = join_axes({index.x, index.y, index.z}, size.rank(), ", ");
    return size.rank() == 1 ? axes : "(" + axes + ")";
}

} // namespace gridscope
