#pragma once

#include "sim/exec/observer.h"

#include <mutex>
#include <unordered_set>

namespace gridscope::sim {

/// Throws TooWide once the run has touched more pages of global memory than this.
class PageLimit final : public DirectAnalysis {
public:
    explicit PageLimit(U64 most_pages) : most_pages_(most_pages) {}

    std::vector<Event> events() const override { return {Event::will_access}; }
    void will_access(Warp& warp, const Request& request) override;

private:
    U64 most_pages_;
    std::mutex mutex_;
    std::unordered_set<U64> pages_;
};

} // namespace gridscope::sim
