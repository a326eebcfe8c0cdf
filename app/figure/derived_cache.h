#pragma once

#include <list>
#include <memory>
#include <mutex>

namespace gridscope::figure {

/// Keeps what was worked out from an immutable source, so that not every frame does it again.
/// An entry is dropped at the first call after its source has gone.
template <class Source, class Derived> class DerivedCache {
public:
    template <class Derive>
    std::shared_ptr<const Derived> get(const std::shared_ptr<const Source>& source, Derive derive) {
        const std::scoped_lock lock(mutex_);
        entries_.remove_if([](const Entry& entry) { return entry.source.expired(); });
        for (const Entry& entry : entries_) {
            if (entry.source.lock() == source) {
                return entry.derived;
            }
        }
        entries_.push_back({source, std::make_shared<const Derived>(derive(*source))});
        return entries_.back().derived;
    }

private:
    struct Entry {
        std::weak_ptr<const Source> source;
        std::shared_ptr<const Derived> derived;
    };
    std::mutex mutex_;
    std::list<Entry> entries_;
};

} // namespace gridscope::figure
