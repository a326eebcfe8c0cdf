#pragma once

#include "capture/child/child_program.h"
#include "capture/state/byte_ranges.h"

#include <deque>
#include <map>
#include <set>

namespace gridscope::capture {

struct Allocation {
    Address address = 0;
    std::uint64_t size = 0;
    MemoryKind kind = MemoryKind::device;
    std::string name; ///< The variable that it was allocated into, or the symbol.
    Place place;
    std::uint64_t pitch = 0;    ///< From cudaMallocPitch.
    std::uint64_t width = 0;    ///< Of a row, without the padding that `pitch` includes.
    bool is_symbol = false;     ///< A __device__, __constant__ or __managed__ variable.
    bool is_registered = false; ///< The program's own memory, from cudaHostRegister.
    std::optional<Place> freed;

    /// Null until it is used. Where the program holds the bytes, these are the last ones seen. They
    /// never change while a scene shares them.
    std::shared_ptr<Bytes> contents;
    std::uint64_t version = 0; ///< Rises whenever they may have changed.
    ByteRanges filled;         ///< The bytes that were ever given a value.

    bool is_in_program() const { return kind != MemoryKind::device && !freed; }
};

/// The program's address space as CUDA sees it. Device memory is held here, at addresses that the
/// program has not mapped, so that touching it from the host crashes as it would beside a GPU.
class AllocationMap {
public:
    explicit AllocationMap(ChildProgram& child) : child_(child) {}

    /// Gives it an address unless it has one. Null if the program has no room for it.
    Allocation* add(Allocation allocation);
    void release(Allocation& allocation, Place place);
    void release_all(Place place);
    /// The allocation, freed or not, that holds the address or that it lies just outside.
    Allocation* find(Address address);
    /// Whether the address is, or once was, near any that were handed out.
    bool was_handed_out(Address address) const;
    /// Whether any allocation starts in this range.
    bool has_start_in(Address first, std::uint64_t size) const;
    const std::map<Address, Allocation>& all() const { return allocations_; }
    std::uint64_t device_bytes() const { return device_bytes_; }

    // The range lies within one allocation, or else in the program's own memory.
    void read(Address from, std::span<std::byte> into);
    void write(Address to, std::span<const std::byte> bytes);
    void fill_with_zeros(Allocation& allocation);
    /// As it is now. The pointer stays the same for as long as the bytes do.
    std::shared_ptr<const Bytes> snapshot(Allocation& allocation);

    /// Its bytes, to be changed in place until `end_writing`. If a scene still has them they are
    /// copied, and `before` keeps the old ones.
    Bytes& start_writing(Allocation& allocation, std::shared_ptr<const Bytes>* before = nullptr);
    void end_writing(Allocation& allocation);
    /// Large pinned and managed memory is moved here by `snapshot`. The program must get it back
    /// before it goes on.
    void give_back_borrowed();
    /// Whether scenes may keep this many more bytes that the program has overwritten.
    bool has_room_for_old(std::uint64_t bytes);
    /// Asked to let go of these bytes, where there is no such room.
    std::function<void(const Bytes*)> reclaim;

private:
    Bytes& contents_of(Allocation& allocation);
    void count_as_held(const Allocation& allocation);
    bool is_read_in_program(const Allocation* allocation) const;
    void copy_or_borrow(Allocation& allocation);
    void forget_old_frees();

    static constexpr Address first_address = 0x2000'0000'0000;
    ChildProgram& child_;
    std::map<Address, Allocation> allocations_;
    std::deque<Address> freed_;
    std::set<Address> borrowed_;
    std::set<Address> copied_; ///< The program holds their bytes too.
    std::vector<std::pair<std::weak_ptr<const Bytes>, std::uint64_t>> old_; ///< With their sizes.
    Address next_ = first_address;
    std::uint64_t device_bytes_ = 0;
    std::uint64_t freed_bytes_ = 0;
    std::uint64_t held_bytes_ = 0;
};

} // namespace gridscope::capture
