#include "core/trace/lost_printing.h"

#include "core/text.h"

#include <fmt/format.h>

namespace gridscope {

std::string lost_printing(const Trace& trace, const Launch& launch) {
    if (trace.printed_is_cut) {
        return "The printf output is cut off: the kernel printed more than gridscope keeps.";
    }
    const bool is_unchecked = trace.checked_blocks == 0; // Then every block printed.
    if (trace.printed.empty() || is_unchecked || trace.checked_blocks >= launch.grid.count()) {
        return {};
    }
    return fmt::format("The printf output is cut off: it comes from only {} of the {}.",
                       grouped(trace.checked_blocks), counted(launch.grid.count(), "block"));
}

} // namespace gridscope
