#include "sim/global_array.h"

#include <thread>

namespace gridscope::sim {
namespace {

void raise_flag(std::atomic<bool>& flag) {
    if (!flag.load(std::memory_order_relaxed)) {
        flag.store(true, std::memory_order_relaxed);
    }
}

void extend_range(ElementRange& range, U64 first, U64 count) {
    range.first = range.count == 0 ? first : range.first;
    range.last = first + count - 1;
    range.count += count;
}

/// Adds `count` elements from `first` on, which all have this cell.
void add_to_summary(ElementSummary& summary, const ElementCell& cell, U64 first, U64 count) {
    summary.read += cell.reads > 0 ? count : 0;
    summary.written += cell.writes > 0 ? count : 0;
    summary.written_once += cell.writes == 1 ? count : 0;
    if (cell.writes == 0) {
        extend_range(summary.unwritten, first, count);
        if (cell.reads == 0) {
            extend_range(summary.untouched, first, count);
        }
    } else if (cell.lowest_writer != cell.highest_writer) {
        extend_range(summary.several_writers, first, count);
    }
}

} // namespace

class GlobalArray::PageLock {
public:
    explicit PageLock(Page& page) : is_locked_(page.is_locked) {
        // It is held for one request, which is far less than a sleep would take.
        for (U32 tries = 1; is_locked_.exchange(true, std::memory_order_acquire); ++tries) {
            if (tries % 64 == 0) {
                std::this_thread::yield();
            }
        }
    }
    ~PageLock() { is_locked_.store(false, std::memory_order_release); }
    PageLock(const PageLock&) = delete;
    PageLock& operator=(const PageLock&) = delete;

private:
    std::atomic<bool>& is_locked_;
};

class GlobalArray::Cells final : public ElementField {
public:
    explicit Cells(std::shared_ptr<const GlobalArray> array) : array_(std::move(array)) {}
    U64 size() const override { return array_->length_; }
    void read(U64 first, std::span<ElementCell> into) const override {
        for (ElementCell& cell : into) {
            cell = array_->cell(first++);
        }
    }

private:
    std::shared_ptr<const GlobalArray> array_;
};

class GlobalArray::Contents final : public ByteField {
public:
    explicit Contents(std::shared_ptr<const GlobalArray> array) : array_(std::move(array)) {}
    U64 size() const override { return array_->before_->size(); }
    void read(U64 first, std::span<std::byte> into) const override {
        const U64 page_bytes = page_elements * array_->element_bytes_;
        while (!into.empty()) {
            const std::byte* written = array_->pages_[first / page_bytes].bytes.get();
            const U64 count = std::min<U64>(into.size(), page_bytes - first % page_bytes);
            std::copy_n(written ? written + first % page_bytes : array_->before_->data() + first,
                        count, into.data());
            first += count;
            into = into.subspan(count);
        }
    }

private:
    std::shared_ptr<const GlobalArray> array_;
};

GlobalArray::GlobalArray(const Array& array)
    : before_(array.contents), length_(array.ref.length), element_bytes_(array.ref.element_bytes),
      element_bits_(std::has_single_bit(element_bytes_) ? std::countr_zero(element_bytes_) : -1),
      pages_(divide_up(array.bytes, page_elements * element_bytes_)) {}

void GlobalArray::prepare(Page& page, U64 start, AccessKind kind, bool tallies) const {
    if (kind != AccessKind::read && !page.bytes) {
        const U64 size = std::min<U64>(page_elements * element_bytes_, before_->size() - start);
        page.bytes = std::make_unique_for_overwrite<std::byte[]>(size);
        std::copy_n(before_->data() + start, size, page.bytes.get());
    }
    if (tallies && kind != AccessKind::read && !page.writes) {
        page.writes = std::make_unique_for_overwrite<std::array<Writes, page_elements>>();
    }
    if (tallies && kind != AccessKind::write && !page.reads) {
        page.reads = std::make_unique_for_overwrite<std::array<Reads, page_elements>>();
    }
}

template <AccessKind Kind>
Contest GlobalArray::tally(Page& page, U64 element, Slot slot, const Asker& asker) {
    const auto against = [&](Slot other) {
        return other == slot                                     ? Contest::none
               : other - asker.block_start < asker.block_threads ? Contest::within_block
                                                                 : Contest::between_blocks;
    };
    Contest contest = Contest::none;
    if (page.writes) {
        Writes& writes = (*page.writes)[element];
        if (writes.count > 0) {
            contest = std::max(against(writes.lowest), against(writes.highest));
        }
        if constexpr (Kind != AccessKind::read) {
            writes = {writes.count + (writes.count != ~U32{0} ? 1 : 0),
                      std::min(writes.lowest, slot), std::max(writes.highest, slot)};
        }
    }
    if (page.reads) {
        Reads reads = (*page.reads)[element];
        if (Kind != AccessKind::read && reads.count > 0) {
            contest = std::max({contest, against(reads.lowest),
                                reads.by_several ? Contest::within_block : Contest::none});
        }
        if constexpr (Kind != AccessKind::write) {
            reads.by_several |= reads.count > 0 && reads.lowest != slot;
            reads.count += reads.count != low_bits(31) ? 1 : 0;
            reads.lowest = std::min(reads.lowest, slot);
            (*page.reads)[element] = reads;
        }
    }
    return contest;
}

template <AccessKind Kind>
Contest GlobalArray::locate_as(const Request& request, const Asker* asker, Pointers& pointers) {
    const U64 page_bytes = page_elements * element_bytes_;
    const U64 last_byte = request.op.memory.bytes - 1U;
    Contest contest = Contest::none;
    // An aligned access never crosses a page, whose size is a multiple of every access's.
    for (EachLane lanes{request.lanes}; lanes.left != 0;) {
        const U64 number = element_at(request.offsets[*lanes]) / page_elements;
        const U64 start = number * page_bytes;
        Page& page = pages_[number];
        const PageLock lock(page);
        prepare(page, start, Kind, asker != nullptr);
        // Only reads are given the bytes from before the launch.
        std::byte* const bytes =
            page.bytes ? page.bytes.get() : const_cast<std::byte*>(before_->data()) + start;
        for (; lanes.left != 0 && request.offsets[*lanes] - start < page_bytes; ++lanes) {
            const U64 offset = request.offsets[*lanes] - start;
            pointers[*lanes] = bytes + offset;
            if (asker) {
                const U64 last = element_at(offset + last_byte);
                for (U64 element = element_at(offset); element <= last; ++element) {
                    contest = std::max(
                        contest, tally<Kind>(page, element, asker->warp_start + *lanes, *asker));
                }
            }
        }
    }
    return contest;
}

Contest GlobalArray::locate(const Request& request, const Asker* asker, Pointers& pointers) {
    switch (request.op.memory.kind) {
    case AccessKind::read:
        raise_flag(was_read_);
        return locate_as<AccessKind::read>(request, asker, pointers);
    case AccessKind::write: return locate_as<AccessKind::write>(request, asker, pointers);
    default:
        raise_flag(has_atomics_);
        return locate_as<AccessKind::atomic>(request, asker, pointers);
    }
}

ElementCell GlobalArray::cell(U64 element) const {
    const Page& page = pages_[element / page_elements];
    const Reads reads = page.reads ? (*page.reads)[element % page_elements] : Reads{};
    const Writes writes = page.writes ? (*page.writes)[element % page_elements] : Writes{};
    return {reads.count, writes.count, reads.lowest, writes.lowest,
            writes.count > 0 ? writes.highest : no_slot};
}

ElementSummary GlobalArray::summary() const {
    ElementSummary summary;
    for (U64 first = 0; first < length_; first += page_elements) {
        const Page& page = pages_[first / page_elements];
        const U64 count = std::min(page_elements, length_ - first);
        if (!page.reads && !page.writes) {
            add_to_summary(summary, {}, first, count);
            continue;
        }
        for (U64 element = first; element < first + count; ++element) {
            add_to_summary(summary, cell(element), element, 1);
        }
    }
    return summary;
}

BufferTrace GlobalArray::trace_of(const std::shared_ptr<const GlobalArray>& array) {
    return {std::make_shared<Cells>(array), array->summary(), array->has_atomics_,
            std::make_shared<Contents>(array)};
}

} // namespace gridscope::sim
