#include "sim/observers/page_limit.h"

#include "sim/checks/shadow.h"
#include "sim/memory/global_array.h"
#include "sim/simulator.h"

namespace gridscope::sim {

void PageLimit::will_access(Warp& /*warp*/, const Request& request) {
    const std::lock_guard lock(mutex_);
    for_pages(
        request, Shadow::page_bytes, [](U64 offset) { return offset / Shadow::page_bytes; },
        [&](U64 page, Mask /*lanes*/) { pages_.insert(request.start + page); });
    if (pages_.size() > most_pages_) {
        throw TooWide{};
    }
}

} // namespace gridscope::sim
