#pragma once

#include "sim/exec/block.h"
#include "sim/ops/collectives.h"
#include "sim/unchecked/gang_access.h"
#include "sim/unchecked/streamline.h"

#include <deque>

namespace gridscope::sim {

/// Runs a block with all its warps in step, so that an instruction is looked at once for all of
/// them. As within a warp, the threads that are earliest in the code go first. At anything unusual,
/// such as a call or a spin, the warps go on alone as they do in a checked run, until they all
/// meet at a barrier.
class Lockstep {
public:
    enum class Outcome : std::uint8_t { finished, needs_turn, spins };

    Lockstep(Machine& machine, const Preparation& preparation);
    Lockstep(const Lockstep&) = delete;
    Lockstep& operator=(const Lockstep&) = delete;

    void start(U64 id);
    /// Goes on from where it last stopped. With `ahead`, it stops before whatever must wait for
    /// the blocks before it.
    Outcome run(const RunningAhead* ahead);

    Worker worker;
    Block block;

private:
    /// An op, with its registers found.
    struct BoundOp {
        const Op* op = nullptr;
        RowFunction rows = nullptr; ///< Null unless a plain call of it is all that there is to do.
        RowOperands operands;
        GangAccess* access = nullptr;
        WholeWarpsFunction whole_warps = nullptr;
        std::array<U64*, 4> outdates{}; ///< The stamps of its outputs' spreads.
        bool outdates_all = false;
    };
    struct Place {
        U32 pc = 0;
        bool is_at_barrier = false;
        Gang gang;
    };
    enum class Next : std::uint8_t { go_on, finished, go_alone };

    void fill_fixed_rows();
    void bind_ops();
    RowOperands operands_of(const Op& op) const;
    U64* stamp_of(Reg reg);

    bool execute(const BoundOp& bound, const Gang& gang, const RunningAhead* ahead);
    void outdate(const BoundOp& bound);
    void outdate_every_spread();
    /// The threads of the running gang that pass the op's guard.
    const Gang& passing(const Op& op);
    Next steer(const Op& op);
    Next go_round(const Op& op);
    Next run_collective(const Op& op);
    Next wait_at_barrier(const Op& op);
    void leave_rest_at(U32 pc, const Gang& going);
    /// Adds the running gang to those that wait.
    void put_aside();
    Next take_earliest();
    void settle(Gang& gang);
    /// Nothing once the warps must go on alone.
    std::optional<Outcome> run_in_step(const RunningAhead* ahead);
    void disband();
    void regroup();

    const Preparation& preparation_;
    RegisterFile file_;
    RegisterRows rows_;
    std::vector<BoundOp> bound_;
    std::deque<GangAccess> accesses_;
    std::map<std::pair<U32, bool>, Spread> spreads_; ///< By address register.
    U64 unread_stamp_ = 0;                           ///< For the other registers.
    std::vector<U64*> outdated_at_start_;
    bool may_spin_ = false;
    bool may_wait_for_other_blocks_ = false;

    Gang everyone_;
    Gang guarded_;
    U64 last_stamp_ = 0;
    Place running_;
    std::vector<Place> waiting_;
    bool is_alone_ = false;
};

} // namespace gridscope::sim
