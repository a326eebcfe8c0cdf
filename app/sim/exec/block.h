#pragma once

#include "sim/exec/loop_watch.h"
#include "sim/exec/machine.h"
#include "sim/exec/warp.h"

namespace gridscope::sim {

/// A block in progress. It is used for one block of the grid after another.
class Block {
public:
    Block(Machine& whole, Worker& host);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

    /// `nth` is its place in the order of dispatch.
    void start(U64 nth);
    /// The same, but the caller starts the warps.
    void prepare(U64 nth, U64 block);
    enum class Halt : std::uint8_t {
        finished,  ///< Every thread has exited.
        spins,     ///< Some wait for memory to change, and other blocks should run.
        regrouped, ///< All have just passed one barrier, outside any call.
    };
    Halt run_until(Halt wanted);
    /// True when every thread has exited; false when some spin.
    bool run() { return run_until(Halt::finished) == Halt::finished; }
    /// Hands over what its threads did, whether or not they have finished.
    void retire();
    /// Changes whenever any thread's state does.
    U64 fingerprint() const;
    /// Some thread that has not finished, and where it is.
    Timeout stuck_thread(Timeout::Cause cause) const;

    /// For a warp that goes round a loop or makes a call. Throws where the launch must end.
    void check_budget(const Warp& warp, const Op& op, const Path& path) {
        if (worker.effort >= worker.next_check) {
            review(warp, op, path);
        }
    }
    /// What an unchecked run does for `check_budget`. `other_state` is a hash of any paths that
    /// the warps do not hold themselves.
    void review_loop(const Warp& warp, const Op& op, const Path& path, U64 other_state);
    [[noreturn]] void time_out(const Timeout& timeout) const;
    /// A warp has passed a `bar.arrive`.
    void arrive(U64 barrier) { ++arrivals_[barrier % arrivals_.size()]; }
    std::byte* shared_bytes(U32 array) { return shared_[array - program.global_arrays].data(); }
    void notify(Warp& warp, Step::Kind kind, Mask lanes, int line) const {
        for (Observer* observer : observers.of(Event::stepped)) {
            observer->stepped(warp, kind, lanes, line);
        }
    }

    Machine& machine;
    Worker& worker;
    const DecodedKernel& program;
    const U32 threads;
    const U32 shared_banks;
    U64 turn = 0;
    U64 id = 0; ///< Its linear index in the grid.
    std::array<U32, 3> coordinates{};
    Slot first_slot = 0;
    bool polls_global = false; ///< The latest poll was of memory that another block could change.
    std::vector<Warp> warps;
    ObserverLists observers;
    LoopWatch loops;

private:
    /// The outermost loop that is still going round when the budget has nearly run out.
    struct EndlessLoop {
        std::tuple<bool, I64, U32> rank;
        Timeout timeout;
    };

    void review(const Warp& warp, const Op& op, const Path& path);
    bool is_at_one_place() const;
    bool release_barrier();
    bool release_counted_barrier();
    void release(std::span<const BarrierWaiter> waiters, bool is_whole_block);

    std::vector<Bytes> shared_;
    std::array<U32, 16> arrivals_{};
    std::vector<BarrierWaiter> waiters_;
    std::optional<EndlessLoop> endless_loop_;
};

} // namespace gridscope::sim
