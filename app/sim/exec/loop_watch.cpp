#include "sim/exec/loop_watch.h"

#include "sim/exec/block.h"
#include "sim/memory/access.h"

#include <algorithm>
#include <set>

namespace gridscope::sim {
namespace {

constexpr U64 effort_before_first_look = 16'000'000;
/// A look takes one round for this much effort of each warp, so that it costs little beside the
/// work.
constexpr U64 effort_for_a_round = 16'384;

bool reads_clock(const Op& op) {
    return op.source != nullptr && op.source->opcode == Opcode::mov && op.in_count == 0;
}

/// Whether its outputs follow from its inputs, and it touches no register besides those.
bool is_plain_arithmetic(const Op& op) {
    return op.flow == Flow::next && op.run != access_handler() && op.run != access_frame &&
           (op.rows != nullptr || (op.function != nullptr && op.in_count <= 3));
}

/// All that the branches of a loop's body depend on.
class SteeringSlice {
public:
    SteeringSlice(const DecodedKernel& program, const Op& loop)
        : ops_(program.ops), first_(loop.target), last_(program.index_of(loop)) {
        const bool has_functions =
            std::ranges::any_of(std::span(program.routines).subspan(1),
                                [](const Routine& each) { return each.source->is_defined; });
        for (U32 at = first_; at <= last_; ++at) {
            const Op& op = ops_[at];
            if (op.flow != Flow::next) {
                joins_.insert({at + 1, op.target, op.otherwise});
            }
            reads_memory |= has_hidden_registers(op) || op.flow == Flow::indexed_branch ||
                            (op.flow == Flow::call && has_functions);
        }
        for (U32 at = first_; at <= last_; ++at) {
            if (ops_[at].flow != Flow::next) {
                take(at);
            }
        }
    }

    std::vector<Reg> registers; ///< Those that carry a value from one turn or branch to the next.
    bool reads_memory = false;

private:
    static bool is_same(Reg one, Reg other) {
        return one.row == other.row && one.wide == other.wide;
    }
    bool writes(U32 at, Reg reg) const {
        return std::ranges::any_of(std::span(ops_[at].out).first(ops_[at].out_count),
                                   [&](Reg out) { return is_same(out, reg); });
    }

    void take(U32 at) {
        const Op& op = ops_[at];
        if (!taken_.insert(at).second) {
            return;
        }
        for (const Reg input : std::span(op.in).first(op.in_count)) {
            follow(input, at);
        }
        if (op.is_guarded) {
            follow(op.guard, at);
        }
    }

    void take_writer(U32 at) {
        reads_memory |= !is_plain_arithmetic(ops_[at]);
        take(at);
    }

    /// A row is used again for other temporaries, so a write just before counts alone.
    void follow(Reg reg, U32 reader) {
        for (U32 at = reader; at > first_ && !joins_.contains(at); --at) {
            if (writes(at - 1, reg) && !ops_[at - 1].is_guarded) {
                take_writer(at - 1);
                return;
            }
            if (writes(at - 1, reg)) {
                take_writer(at - 1);
            }
        }
        if (std::ranges::none_of(registers, [&](Reg known) { return is_same(known, reg); })) {
            registers.push_back(reg);
            for (U32 at = first_; at <= last_; ++at) {
                if (writes(at, reg)) {
                    take_writer(at);
                }
            }
        }
    }

    const std::vector<Op>& ops_;
    U32 first_;
    U32 last_;
    std::set<U32> joins_;
    std::set<U32> taken_;
};

} // namespace

void LoopWatch::start() {
    next_look_ = effort_before_first_look;
    rounds_left_ = 0;
}

void LoopWatch::watch(const DecodedKernel& program, const Op& loop, U32 depth) {
    loop_ = &loop;
    depth_ = depth;
    const SteeringSlice slice(program, loop);
    steering_ = slice.registers;
    is_steered_by_memory_ = slice.reads_memory;
    is_steered_from_outside_ =
        is_steered_by_memory_ && std::ranges::any_of(program.ops, reads_clock);
}

U64 LoopWatch::state_of(const Block& block) const {
    if (is_steered_by_memory_) {
        return block.fingerprint();
    }
    U64 hash = 0;
    for (const Warp& warp : block.warps) {
        for (const Reg reg : steering_) {
            const void* const row = warp.place_of(reg);
            hash = hash * 31 + (reg.wide ? hash_of(*static_cast<const Lanes<U64>*>(row))
                                         : hash_of(*static_cast<const Lanes<U32>*>(row)));
        }
        for (const Path& path : warp.paths()) {
            hash += std::rotl(U64{path.pc} * path.lanes, 20);
        }
    }
    return hash;
}

bool LoopWatch::repeats(const Block& block, const Op& op, U32 depth, U64 other_state) {
    if (!is_watching()) {
        const U64 spent = block.worker.effort - block.worker.effort_at_progress;
        if (spent < next_look_) {
            return false;
        }
        next_look_ = 2 * spent;
        rounds_left_ = spent / effort_for_a_round / block.warps.size();
        loop_ = nullptr;
    }
    --rounds_left_;
    const DecodedKernel& program = block.program;
    if (&op == loop_ && depth == depth_) {
        // Threads that wait for another block are the scheduler's to judge.
        const bool may_move_on =
            is_steered_by_memory_ && (block.polls_global || block.worker.changes != first_changes_);
        return !is_steered_from_outside_ && !may_move_on &&
               first_state_ == state_of(block) * 31 + other_state;
    }
    const bool is_within =
        loop_ != nullptr &&
        (depth > depth_ || (depth == depth_ && &op < loop_ && &op >= &program.ops[loop_->target]));
    if (!is_within) {
        loop_ = nullptr;
        if (op.flow == Flow::loop) {
            watch(program, op, depth);
            first_changes_ = block.worker.changes;
            first_state_ = state_of(block) * 31 + other_state;
        }
    }
    return false;
}

} // namespace gridscope::sim
