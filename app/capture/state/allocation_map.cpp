#include "capture/state/allocation_map.h"

#include "core/text.h"

#include <fmt/format.h>

#include <cstring>
#include <utility>

namespace gridscope::capture {
namespace {

/// Left free on both sides of an allocation, so that a pointer outside it is still traced to it.
constexpr std::uint64_t margin = 1 << 20;
constexpr Address last_address = 0x7000'0000'0000;
constexpr std::uint64_t largest_allocation = 4ULL << 30;
constexpr std::uint64_t most_held_bytes = 8ULL << 30;

} // namespace

Allocation* AllocationMap::add(Allocation allocation) {
    if (allocation.address == 0) {
        allocation.address = next_ + margin;
        if (allocation.size > last_address - next_ ||
            (allocation.is_in_program() && !child_.map(allocation.address, allocation.size))) {
            return nullptr;
        }
        next_ = std::min(next_ + (divide_up(allocation.size, margin) + 2) * margin, last_address);
    }
    // What the host does with its own memory cannot be seen from here.
    if (allocation.is_in_program() || allocation.is_symbol) {
        allocation.filled = {allocation.address, allocation.size};
    }
    device_bytes_ += allocation.kind == MemoryKind::device ? allocation.size : 0;
    return &(allocations_[allocation.address] = allocation);
}

void AllocationMap::release(Allocation& allocation, Place place) {
    copied_.erase(allocation.address);
    if (allocation.is_registered) {
        held_bytes_ -= allocation.contents ? allocation.size : 0;
        allocations_.erase(allocations_.find(allocation.address));
        return;
    }
    if (allocation.is_in_program()) {
        child_.unmap(allocation.address, allocation.size);
    } else {
        device_bytes_ -= allocation.size;
    }
    // Its bytes stay for a while: on a GPU too, a kernel usually still finds them.
    allocation.freed = place;
    freed_.push_back(allocation.address);
    freed_bytes_ += allocation.size;
    forget_old_frees();
}

void AllocationMap::forget_old_frees() {
    constexpr std::size_t most_frees = 1024;
    constexpr std::uint64_t most_freed_bytes = 128 << 20;
    while (freed_.size() > most_frees || (freed_.size() > 1 && freed_bytes_ > most_freed_bytes)) {
        const auto oldest = allocations_.find(freed_.front());
        freed_bytes_ -= oldest->second.size;
        held_bytes_ -= oldest->second.contents ? oldest->second.size : 0;
        allocations_.erase(oldest);
        freed_.pop_front();
    }
}

void AllocationMap::release_all(Place place) {
    std::vector<Address> live;
    for (const auto& [address, allocation] : allocations_) {
        if (!allocation.freed && !allocation.is_symbol) {
            live.push_back(address);
        }
    }
    for (const Address address : live) {
        release(allocations_.at(address), place);
    }
}

Allocation* AllocationMap::find(Address address) {
    const std::uint64_t slack = was_handed_out(address) ? margin : 0;
    const auto after = allocations_.upper_bound(address + slack);
    if (after == allocations_.begin()) {
        return nullptr;
    }
    Allocation& before = std::prev(after)->second;
    return address < before.address + before.size + slack ? &before : nullptr;
}

bool AllocationMap::was_handed_out(Address address) const {
    return address >= first_address && address < next_;
}

bool AllocationMap::has_start_in(Address first, std::uint64_t size) const {
    const auto next = allocations_.lower_bound(first);
    return next != allocations_.end() && next->first - first < size;
}

void AllocationMap::count_as_held(const Allocation& allocation) {
    held_bytes_ += allocation.size;
    if (allocation.size > largest_allocation || held_bytes_ > most_held_bytes) {
        throw Error(fmt::format("{} takes {}. gridscope holds at most {} in one allocation, and "
                                "{} in all. Try the program with a smaller size.",
                                allocation.name, bytes_text(allocation.size),
                                bytes_text(largest_allocation), bytes_text(most_held_bytes)));
    }
}

Bytes& AllocationMap::contents_of(Allocation& allocation) {
    if (!allocation.contents) {
        count_as_held(allocation);
        allocation.contents = std::make_shared<Bytes>(allocation.size);
    }
    return *allocation.contents;
}

bool AllocationMap::is_read_in_program(const Allocation* allocation) const {
    return allocation == nullptr ||
           (allocation->is_in_program() && !borrowed_.contains(allocation->address));
}

void AllocationMap::copy_or_borrow(Allocation& allocation) {
    constexpr std::uint64_t least_worth_it = 16 << 20;
    count_as_held(allocation);
    if (!allocation.is_registered && allocation.size >= least_worth_it &&
        !has_room_for_old(allocation.size)) {
        allocation.contents = child_.borrow(allocation.address, allocation.size);
    }
    (allocation.contents ? borrowed_ : copied_).insert(allocation.address);
    if (!allocation.contents) {
        allocation.contents = std::make_shared<Bytes>(allocation.size);
    }
}

void AllocationMap::give_back_borrowed() {
    for (const Address address : std::exchange(borrowed_, {})) {
        Allocation& allocation = allocations_.at(address);
        reclaim(allocation.contents.get());
        if (const auto bytes = std::exchange(allocation.contents, {}); bytes.use_count() == 1) {
            child_.give_back(address, std::move(*bytes));
        } else {
            child_.write(address, *bytes);
        }
        held_bytes_ -= allocation.size;
        ++allocation.version;
    }
}

void AllocationMap::read(Address from, std::span<std::byte> into) {
    Allocation* allocation = find(from);
    if (is_read_in_program(allocation)) {
        child_.read(from, into);
    } else {
        std::memcpy(into.data(), &contents_of(*allocation)[from - allocation->address],
                    into.size());
    }
}

void AllocationMap::write(Address to, std::span<const std::byte> bytes) {
    Allocation* allocation = find(to);
    if (is_read_in_program(allocation)) {
        child_.write(to, bytes);
        return;
    }
    const std::uint64_t offset = to - allocation->address;
    if (std::memcmp(&contents_of(*allocation)[offset], bytes.data(), bytes.size()) == 0) {
        return;
    }
    std::memcpy(&start_writing(*allocation)[offset], bytes.data(), bytes.size());
}

bool AllocationMap::has_room_for_old(std::uint64_t bytes) {
    constexpr std::uint64_t always_spare = 160 << 20;
    std::erase_if(old_, [](const auto& old) { return old.first.expired(); });
    for (const auto& [contents, size] : old_) {
        bytes += size;
    }
    constexpr std::uint64_t spare_for_copies = 64 << 20;
    std::uint64_t copies = 0;
    for (const Address address : copied_) {
        copies += allocations_.at(address).size;
    }
    return bytes + copies <=
           always_spare + std::min(copies, spare_for_copies) + held_bytes_ * 2 / 5;
}

Bytes& AllocationMap::start_writing(Allocation& allocation, std::shared_ptr<const Bytes>* before) {
    std::shared_ptr<Bytes>& contents = allocation.contents;
    if (contents.use_count() > 1 && reclaim && !has_room_for_old(allocation.size)) {
        reclaim(contents.get());
    }
    if (contents.use_count() > 1) {
        old_.emplace_back(contents, allocation.size);
        if (before != nullptr) {
            *before = contents;
        }
        contents = std::make_shared<Bytes>(*contents);
    }
    ++allocation.version;
    return *contents;
}

void AllocationMap::end_writing(Allocation& allocation) {
    if (is_read_in_program(&allocation)) {
        child_.write(allocation.address, *allocation.contents);
    }
}

void AllocationMap::fill_with_zeros(Allocation& allocation) {
    // Device memory that was never used has no bytes yet, and will start as zeros.
    if (allocation.contents || allocation.is_in_program()) {
        write(allocation.address, Bytes(allocation.size));
    }
}

std::shared_ptr<const Bytes> AllocationMap::snapshot(Allocation& allocation) {
    constexpr std::uint64_t piece = 1 << 20;
    if (allocation.is_in_program() && !allocation.contents) {
        copy_or_borrow(allocation);
    }
    contents_of(allocation);
    Bytes now;
    for (std::uint64_t at = 0; is_read_in_program(&allocation) && at < allocation.size;
         at += piece) {
        now.resize(std::min(piece, allocation.size - at));
        child_.read(allocation.address + at, now);
        if (std::memcmp(now.data(), &(*allocation.contents)[at], now.size()) != 0) {
            std::memcpy(&start_writing(allocation)[at], now.data(), now.size());
        }
    }
    return allocation.contents;
}

} // namespace gridscope::capture
