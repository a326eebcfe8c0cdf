#pragma once

#include "core/trace/cells.h"
#include "core/trace/faults.h"

#include <map>

namespace gridscope {

/// The blocks that a trace holds: all of the grid, or a sorted sample.
/// A thread's Slot is its block's position here × threads per block + its index in the block.
class Coverage {
public:
    static Coverage all(std::uint64_t grid_blocks);
    static Coverage sample(std::uint64_t grid_blocks, std::vector<std::uint64_t> blocks);

    bool is_complete() const { return size() == grid_blocks_; }
    std::uint64_t size() const { return sample_ ? sample_->size() : grid_blocks_; }
    std::uint64_t block_at(std::uint64_t position) const;
    std::optional<std::uint64_t> position_of(std::uint64_t block) const;
    ThreadRef thread_at(Slot slot, std::uint32_t threads_per_block) const;
    std::optional<Slot> slot_of(ThreadRef thread, std::uint32_t threads_per_block) const;

private:
    std::uint64_t grid_blocks_ = 0;
    std::optional<std::vector<std::uint64_t>> sample_;
};

enum class Timing : std::uint8_t { simulated, measured };

/// Nanoseconds, measured or predicted, unless a Schedule says that it has no unit.
using Ticks = std::uint64_t;

/// Where and when a block or a warp ran, from the start of the scene's first block.
struct Span {
    std::uint32_t sm = 0;
    Ticks start = 0;
    Ticks end = 0;

    bool operator==(const Span&) const = default;
};

/// The spans of a launch's warps, at block × warps per block + warp. A GPU keeps its own, which are
/// fetched as they are read, and are lost with its cells.
class WarpSpans {
public:
    WarpSpans() : WarpSpans(std::vector<Span>()) {}
    explicit WarpSpans(std::vector<Span> spans) : field_(host_field(std::move(spans))) {}
    explicit WarpSpans(std::shared_ptr<const CellField<Span>> field) : field_(std::move(field)) {}

    std::uint64_t size() const { return field_ ? field_->size() : 0; }
    bool empty() const { return size() == 0; }
    Span at(std::uint64_t warp) const { return field_->at(warp); }
    std::vector<Span> read_all() const { return field_->read_all(); }
    const CellField<Span>& field() const { return *field_; }

private:
    std::shared_ptr<const CellField<Span>> field_;
};

struct Schedule {
    Timing timing = Timing::simulated;
    /// In linear block order. Both are empty when only a sample of the blocks ran.
    std::vector<Span> blocks;
    WarpSpans warps;
    Ticks timer_step = 0; ///< Of the GPU's timer; 0 when simulated.
    /// The kernel faulted, so the times come from the mapping build and its probes inflate them.
    bool with_mapping_probes = false;
    /// From a recording whose simulated times only rank its blocks. They are shown with no unit.
    bool is_unitless = false;
};

/// Each means what Nsight Compute means by it, so atomics are in none.
struct Counters {
    std::uint64_t global_load_requests = 0;
    std::uint64_t global_load_sectors = 0;
    std::uint64_t global_store_requests = 0;
    std::uint64_t global_store_sectors = 0;
    std::uint64_t shared_load_conflicts = 0;
    std::uint64_t shared_store_conflicts = 0;
    std::uint64_t shared_requests = 0;
    std::uint64_t global_bytes_used = 0; ///< Distinct bytes of each request, added up.
    std::uint64_t active_lanes = 0;      ///< Added up over global and shared requests.

    bool operator==(const Counters&) const = default;
    Counters& operator+=(const Counters& other);
};

struct BufferTrace {
    std::shared_ptr<const ElementField> cells;
    ElementSummary summary;
    bool has_atomics = false;
    std::shared_ptr<const ByteField> contents; ///< After the launch.
};

struct Printed {
    ThreadRef thread;
    std::string text;
};

/// A launch that a kernel asks for. Whoever runs the kernel runs that afterwards.
struct ChildLaunch {
    std::string
        symbol; ///< Empty for a copy, whose arguments are where to, from where and the size.
    Dim3 grid;
    Dim3 block;
    std::uint64_t shared_bytes = 0;
    std::vector<Bytes> arguments; ///< With the parent's addresses.
    bool is_tail = false;         ///< It follows all of the parent's other children.
    ThreadRef parent;
    int line = 0;
};

/// What one launch did.
struct Trace {
    Coverage coverage;
    std::shared_ptr<const ThreadField> threads; ///< By Slot.
    ThreadSummary thread_summary;
    std::vector<BufferTrace> buffers; ///< In the order of Launch::buffers.
    Schedule schedule;
    Faults faults;
    /// The blocks behind `lines`, `printed` and the checks that only the simulator makes.
    std::uint64_t checked_blocks = 0;
    std::map<int, Counters> lines;
    std::vector<Printed> printed;
    bool printed_is_cut = false; ///< The kernel printed more than is kept.
    /// Blocks touched each other's results, so those results can depend on the order of blocks.
    bool depends_on_block_order = false;
    std::vector<ChildLaunch> children; ///< Not saved.

    Counters counters() const;
};

} // namespace gridscope
