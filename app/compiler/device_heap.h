#pragma once

// malloc, free, new and delete in a kernel. CUDA's own allocator is in its driver, so the simulator
// runs one written in PTX, on a variable that stands for the heap.

#include "compiler/kernel.h"

namespace gridscope::compiler {

inline constexpr std::string_view heap_symbol = "$heap";
inline constexpr std::uint64_t default_heap_bytes = 8 << 20;
/// The allocator's own, before the blocks. The first 8 hold the size of the rest, or 0 for the
/// default.
inline constexpr std::uint64_t heap_header_bytes = 4096;
inline constexpr std::uint64_t heap_element_bytes = 4;

/// Defines malloc and free, if the module calls them.
void link_heap(ptx::Module& module);
/// Adds the heap to its arrays, if it can reach either.
void add_heap(Kernel& kernel);

inline bool uses_heap(const Kernel& kernel) {
    return kernel.arrays.contains(std::string(heap_symbol));
}

} // namespace gridscope::compiler
