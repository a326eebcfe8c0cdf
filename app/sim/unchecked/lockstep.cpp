#include "sim/unchecked/lockstep.h"

#include "sim/host_cpu.h"
#include "sim/ops/vector_ops.h"

#include <algorithm>

namespace gridscope::sim {
namespace {

enum class Passing : std::uint8_t { none, some, all };

/// Where only some pass, it leaves them in `passed`.
Passing test_gang(const Lanes<U32>* predicate, bool negated, const Gang& gang, Gang& passed) {
    if (gang.whole_warps > 0) {
        Lanes<U32> sums{};
        for (U32 warp = 0; warp < gang.whole_warps; ++warp) {
            GRIDSCOPE_INDEPENDENT_LANES
            for (U32 lane = 0; lane < warp_size; ++lane) {
                sums[lane] += predicate[warp][lane];
            }
        }
        U32 total = 0;
        for (const U32 sum : sums) {
            total += sum;
        }
        if (total == 0 || total == gang.whole_warps * warp_size) {
            return (total == 0) == negated ? Passing::all : Passing::none;
        }
    }
    Mask any = 0;
    Mask failed = 0;
    for (const U32 warp : EachLane{gang.warps}) {
        const Mask set = lanes_where([&](U32 lane) { return predicate[warp][lane] != 0; });
        passed.lanes[warp] = gang.lanes[warp] & (negated ? ~set : set);
        any |= passed.lanes[warp];
        failed |= passed.lanes[warp] ^ gang.lanes[warp];
    }
    passed.warps = gang.warps;
    return any == 0 ? Passing::none : failed == 0 ? Passing::all : Passing::some;
}

} // namespace

void Lockstep::settle(Gang& gang) {
    gang.settle(++last_stamp_);
    if (gang.whole_warps > 0 && gang.whole_warps == everyone_.whole_warps) {
        gang.stamp = everyone_.stamp;
    }
}

const Gang& Lockstep::passing(const Op& op) {
    static const auto test = for_this_cpu<test_gang>();
    const Passing found = !op.is_guarded ? Passing::all
                                         : test(rows_.narrow + op.guard.row * rows_.stride,
                                                op.guard.negated, running_.gang, guarded_);
    if (found == Passing::all) {
        return running_.gang;
    }
    if (found == Passing::none) {
        guarded_.warps = 0;
    } else {
        settle(guarded_);
    }
    return guarded_;
}

Lockstep::Outcome Lockstep::run(const RunningAhead* ahead) {
    for (;;) {
        if (!is_alone_) {
            if (const std::optional<Outcome> outcome = run_in_step(ahead)) {
                return *outcome;
            }
            disband();
        }
        // A warp on its own cannot stop to wait for the block's turn.
        if (ahead != nullptr) {
            return Outcome::needs_turn;
        }
        const Block::Halt halt = block.run_until(Block::Halt::regrouped);
        if (halt != Block::Halt::regrouped) {
            return halt == Block::Halt::finished ? Outcome::finished : Outcome::spins;
        }
        regroup();
    }
}

std::optional<Lockstep::Outcome> Lockstep::run_in_step(const RunningAhead* ahead) {
    const Gang& gang = running_.gang;
    for (;;) {
        const BoundOp* const first = &bound_[running_.pc];
        const BoundOp* next = first;
        for (;; ++next) {
            if (next->rows != nullptr) {
                next->rows(next->operands, gang.lanes.data(), gang.warps);
                *next->outdates[0] = 0;
            } else if (next->op->flow != Flow::next) {
                break;
            } else if (!execute(*next, next->op->is_guarded ? passing(*next->op) : gang, ahead)) {
                running_.pc += static_cast<U32>(next - first);
                return Outcome::needs_turn;
            }
        }
        running_.pc += static_cast<U32>(next - first);
        worker.effort += static_cast<U64>(next - first + 1) * (4 + 2 * lane_count(gang.warps));
        const Next then = steer(*next->op);
        if (then == Next::finished) {
            return Outcome::finished;
        }
        if (then == Next::go_alone) {
            return std::nullopt;
        }
    }
}

void Lockstep::disband() {
    waiting_.push_back(running_);
    for (const Place& place : waiting_) {
        for (const U32 warp : EachLane{place.gang.warps}) {
            block.warps[warp].add({place.pc, place.gang.lanes[warp]});
        }
    }
    waiting_.clear();
    is_alone_ = true;
}

void Lockstep::regroup() {
    running_ = {.gang = everyone_};
    for (Warp& warp : block.warps) {
        running_.pc = warp.paths().empty() ? running_.pc : warp.paths().front().pc;
        running_.gang.lanes[warp.index] = warp.live;
        warp.clear_paths();
    }
    settle(running_.gang);
    outdate_every_spread();
    is_alone_ = false;
}

bool Lockstep::execute(const BoundOp& bound, const Gang& gang, const RunningAhead* ahead) {
    const Op& op = *bound.op;
    if (gang.warps == 0) {
        return true;
    }
    // Only the warps' own handler notes whether a store changed anything.
    const bool is_watched = block.loops.is_watching() && op.memory.kind != AccessKind::read;
    if (op.rows != nullptr && needs_rounding_mode(op)) {
        run_rows_rounded(op, bound.operands, gang.lanes.data(), gang.warps);
    } else if (op.rows != nullptr) {
        op.rows(bound.operands, gang.lanes.data(), gang.warps);
    } else if (bound.access == nullptr || is_watched || !bound.access->run(gang, ahead)) {
        if (ahead != nullptr && bound.access != nullptr &&
            op.memory.space != AddressSpace::shared && op.memory.space != AddressSpace::local) {
            return false;
        }
        for (const U32 warp : EachLane{gang.warps}) {
            op.run(op, block.warps[warp], gang.lanes[warp]);
        }
    }
    outdate(bound);
    return true;
}

void Lockstep::outdate(const BoundOp& bound) {
    for (U32 nth = 0; nth < bound.op->out_count; ++nth) {
        *bound.outdates[nth] = 0;
    }
    if (bound.outdates_all) {
        outdate_every_spread();
    }
}

void Lockstep::outdate_every_spread() {
    for (auto& [reg, spread] : spreads_) {
        spread.stamp = 0;
    }
}

Lockstep::Next Lockstep::steer(const Op& op) {
    if (op.flow == Flow::loop) {
        return go_round(op);
    }
    if (op.flow == Flow::barrier || op.flow == Flow::collective) {
        return op.is_guarded              ? Next::go_alone
               : op.flow == Flow::barrier ? wait_at_barrier(op)
                                          : run_collective(op);
    }
    const Gang& going = passing(op);
    if (going.warps == 0) {
        running_.pc = ends_basic_block(op.flow) ? op.otherwise : running_.pc + 1;
        return take_earliest();
    }
    if (op.flow != Flow::branch && op.flow != Flow::ret && op.flow != Flow::exit) {
        return Next::go_alone;
    }
    if (&going != &running_.gang) {
        leave_rest_at(op.otherwise, going);
    }
    if (op.flow == Flow::branch) {
        running_.pc = op.target;
    } else {
        for (const U32 warp : EachLane{running_.gang.warps}) {
            block.warps[warp].live &= ~running_.gang.lanes[warp];
        }
        running_.gang.warps = 0;
    }
    return take_earliest();
}

void Lockstep::leave_rest_at(U32 pc, const Gang& going) {
    for (const U32 warp : EachLane{going.warps}) {
        running_.gang.lanes[warp] &= ~going.lanes[warp];
    }
    settle(running_.gang);
    running_.pc = pc;
    put_aside();
    running_.gang = going;
}

void Lockstep::put_aside() {
    const auto same = std::ranges::find_if(waiting_, [&](const Place& place) {
        return place.pc == running_.pc && place.is_at_barrier == running_.is_at_barrier;
    });
    if (same == waiting_.end()) {
        waiting_.push_back(running_);
        return;
    }
    Gang& joined = same->gang;
    for (const U32 warp : EachLane{running_.gang.warps}) {
        joined.lanes[warp] =
            running_.gang.lanes[warp] | (has_lane(joined.warps, warp) ? joined.lanes[warp] : 0);
    }
    joined.warps |= running_.gang.warps;
    settle(joined);
}

Lockstep::Next Lockstep::take_earliest() {
    const auto rank = [](const Place& place) { return std::pair(place.is_at_barrier, place.pc); };
    if (running_.gang.warps != 0) {
        if (!running_.is_at_barrier && std::ranges::all_of(waiting_, [&](const Place& other) {
                return rank(running_) < rank(other);
            })) {
            return Next::go_on;
        }
        put_aside();
    }
    if (waiting_.empty()) {
        return Next::finished;
    }
    const auto earliest = std::ranges::min_element(waiting_, {}, rank);
    running_ = *earliest;
    waiting_.erase(earliest);
    if (running_.is_at_barrier) {
        if (!waiting_.empty()) {
            return Next::go_alone; // Threads wait at different barriers.
        }
        running_.is_at_barrier = false;
        ++running_.pc;
    }
    return Next::go_on;
}

Lockstep::Next Lockstep::go_round(const Op& op) {
    if (may_spin_ && std::ranges::any_of(block.warps, &Warp::is_impatient)) {
        return Next::go_alone;
    }
    if (worker.effort >= worker.next_check) {
        const Gang& gang = running_.gang;
        U64 threads = gang.warps;
        for (const U32 warp : EachLane{gang.warps}) {
            threads = threads * 0x9E37'79B9'7F4A'7C15 + gang.lanes[warp];
        }
        const U32 first = lowest_lane(gang.warps);
        block.review_loop(block.warps[first], op, {running_.pc, gang.lanes[first]}, threads);
    }
    running_.pc = op.target;
    return Next::go_on;
}

Lockstep::Next Lockstep::wait_at_barrier(const Op& op) {
    const U32 first = lowest_lane(running_.gang.warps);
    const bool is_counted =
        block.warps[first].get(op.in[1], lowest_lane(running_.gang.lanes[first])) != 0;
    if (op.barrier != BarrierKind::sync || is_counted) {
        return Next::go_alone;
    }
    if (may_spin_ && !may_wait_for_other_blocks_) {
        // Threads that reach a barrier are not stuck waiting for each other.
        for (const U32 warp : EachLane{running_.gang.warps}) {
            block.warps[warp].forget_polls();
        }
    }
    if (waiting_.empty()) {
        ++running_.pc;
        return Next::go_on;
    }
    running_.is_at_barrier = true;
    return take_earliest();
}

Lockstep::Next Lockstep::run_collective(const Op& op) {
    const Gang& gang = running_.gang;
    if (const BoundOp& bound = bound_[running_.pc];
        bound.whole_warps != nullptr && gang.is_of_whole_warps &&
        bound.whole_warps(op, block.warps[0], gang.warps)) {
        outdate(bound);
        ++running_.pc;
        return Next::go_on;
    }
    for (const U32 index : EachLane{gang.warps}) {
        Warp& warp = block.warps[index];
        warp.fill_exchange(op, gang.lanes[index]);
        const Mask absent = warp.live & ~gang.lanes[index];
        for (const U32 lane : EachLane{absent == 0 ? 0 : gang.lanes[index]}) {
            if ((warp.exchange.members[lane] & absent) != 0) {
                return Next::go_alone;
            }
        }
    }
    for (const U32 warp : EachLane{gang.warps}) {
        op.run(op, block.warps[warp], gang.lanes[warp]);
    }
    outdate(bound_[running_.pc++]);
    return Next::go_on;
}

} // namespace gridscope::sim
