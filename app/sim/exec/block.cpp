#include "sim/exec/block.h"

#include <algorithm>
#include <utility>

namespace gridscope::sim {
namespace {

constexpr U64 effort_between_checks = 100'000;
/// A block that spins while it changes memory lets others run after this many rounds.
constexpr U32 rounds_in_a_turn = 1024;

} // namespace

Block::Block(Machine& whole, Worker& host)
    : machine(whole), worker(host), program(whole.program),
      threads(whole.launch.threads_per_block()), shared_banks(whole.device.shared_banks()) {
    warps.reserve(machine.launch.warps_per_block());
    for (U32 index = 0; index < machine.launch.warps_per_block(); ++index) {
        warps.emplace_back(*this, index);
    }
    for (U32 i = 0; i < program.shared_arrays; ++i) {
        shared_.emplace_back(program.arrays[program.global_arrays + i].bytes);
    }
    for (Analysis* analysis : machine.analyses) {
        observers.add(analysis->observer_for(*this));
    }
}

void Block::start(U64 nth) {
    const U32 position = machine.order[nth];
    prepare(nth, machine.coverage.block_at(position));
    first_slot = position * threads;
    for (Warp& warp : warps) {
        warp.start();
    }
    for (Observer* observer : observers.of(Event::block_started)) {
        observer->block_started(*this);
    }
}

void Block::prepare(U64 nth, U64 block) {
    turn = nth;
    id = block;
    const Index3 index = machine.launch.grid.at(id);
    coordinates = {static_cast<U32>(index.x), static_cast<U32>(index.y), static_cast<U32>(index.z)};
    polls_global = false;
    arrivals_ = {};
    endless_loop_.reset();
    for (Bytes& array : shared_) {
        std::ranges::fill(array, std::byte{0});
        worker.effort += array.size() / 128;
    }
    loops.start();
}

bool Block::is_at_one_place() const {
    const U32 pc = waiters_.front().path->pc;
    return std::ranges::all_of(warps, [&](const Warp& warp) {
        return std::ranges::all_of(warp.paths(), [&](const Path& path) {
            return path.pc == pc && path.depth == 0 && path.state == Path::State::ready;
        });
    });
}

Block::Halt Block::run_until(Halt wanted) {
    U64 changes = worker.changes;
    for (U32 rounds = 0; rounds < rounds_in_a_turn;) {
        bool is_live = false;
        bool spins = false;
        for (Warp& warp : warps) {
            warp.run();
            is_live = is_live || warp.live != 0;
            spins =
                spins || std::ranges::count(warp.paths(), Path::State::yielded, &Path::state) > 0;
        }
        if (!is_live) {
            return Halt::finished;
        }
        if (release_barrier()) {
            // After a spin it goes on, so that other blocks get their turn in the end.
            if (wanted == Halt::regrouped && rounds == 0 && is_at_one_place()) {
                return Halt::regrouped;
            }
            continue;
        }
        if (!spins) {
            polls_global = false;
            time_out(stuck_thread(Timeout::Cause::deadlock));
        }
        if (std::exchange(changes, worker.changes) == worker.changes) {
            break;
        }
        ++rounds;
    }
    return Halt::spins;
}

void Block::retire() {
    for (Observer* observer : observers.of(Event::block_ended)) {
        observer->block_ended(*this);
    }
    ++worker.blocks;
    worker.effort_at_progress = worker.effort;
    for (const Warp& warp : warps) {
        worker.faults.count_threads(warp.marks);
    }
}

U64 Block::fingerprint() const {
    U64 hash = 0;
    for (const Warp& warp : warps) {
        hash = hash * 31 + warp.fingerprint();
    }
    return hash;
}

Timeout Block::stuck_thread(Timeout::Cause cause) const {
    // Those at a barrier are only waiting for the ones that are really stuck.
    for (const bool at_barrier : {false, true}) {
        for (const Warp& warp : warps) {
            for (const Path& path : warp.paths()) {
                if ((path.state == Path::State::at_barrier) == at_barrier) {
                    return {cause, warp.thread_ref(lowest_lane(path.lanes)),
                            program.ops[path.pc].line};
                }
            }
        }
    }
    return {cause, {id, 0}};
}

void Block::time_out(const Timeout& timeout) const {
    if (machine.mode == Mode::parallel) {
        throw SerialRestart{};
    }
    throw Stopped{timeout};
}

void Block::review(const Warp& warp, const Op& op, const Path& path) {
    machine.job.throw_if_cancelled();
    if (machine.mode == Mode::unchecked) {
        review_loop(warp, op, path, 0);
        return;
    }
    const U64 spent = worker.effort - worker.effort_at_progress;
    const U64 budget = machine.block_budget;
    // A long block may be endless, and only a serial run stops at the same place every time.
    if (machine.mode == Mode::parallel && (machine.is_abandoned || spent > budget / 4)) {
        throw SerialRestart{};
    }
    if (spent < budget - budget / 16) {
        worker.next_check = worker.effort + std::min(effort_between_checks, budget / 16);
        return;
    }
    const EndlessLoop here{
        {op.flow == Flow::loop, -I64{path.depth}, path.pc},
        {Timeout::Cause::work, warp.thread_ref(lowest_lane(path.lanes)), op.line}};
    if (!endless_loop_ || endless_loop_->rank < here.rank) {
        endless_loop_ = here;
    }
    if (spent > budget) {
        time_out(endless_loop_->timeout);
    }
}

void Block::review_loop(const Warp& warp, const Op& op, const Path& path, U64 other_state) {
    machine.job.throw_if_cancelled();
    if (machine.is_abandoned) {
        throw Stopped{};
    }
    if (loops.repeats(*this, op, path.depth,
                      other_state * 31 + warp.index + path.lanes * U64{64})) {
        time_out({Timeout::Cause::work, warp.thread_ref(lowest_lane(path.lanes)), op.line});
    }
    worker.next_check = loops.is_watching() ? 0 : worker.effort + effort_between_checks;
}

bool Block::release_barrier() {
    waiters_.clear();
    bool all_wait = true;
    bool is_counted = false;
    for (Warp& warp : warps) {
        for (const Path& path : warp.paths()) {
            if (path.state == Path::State::at_barrier) {
                const Op& op = program.ops[path.pc];
                waiters_.push_back({&warp, &path, &op});
                is_counted = is_counted || warp.get(op.in[1], lowest_lane(path.lanes)) != 0;
            } else {
                all_wait = false;
            }
        }
    }
    if (is_counted) {
        return release_counted_barrier();
    }
    if (all_wait) {
        release(waiters_, true);
    }
    return all_wait;
}

/// `bar.sync number, count` waits for that many threads, which it counts by whole warps.
bool Block::release_counted_barrier() {
    const auto input = [](const BarrierWaiter& waiter, U32 nth) {
        return waiter.warp->get(waiter.op->in[nth], lowest_lane(waiter.path->lanes));
    };
    for (U32 number = 0; number < arrivals_.size(); ++number) {
        std::vector<BarrierWaiter> waiting;
        Mask waiting_warps = 0;
        for (const BarrierWaiter& waiter : waiters_) {
            if (input(waiter, 0) == number && input(waiter, 1) != 0) {
                waiting.push_back(waiter);
                waiting_warps |= lane_bit(waiter.warp->index);
            }
        }
        const U32 arrived = lane_count(waiting_warps) + arrivals_[number];
        if (!waiting.empty() && arrived * warp_size >= input(waiting[0], 1)) {
            arrivals_[number] = 0;
            release(waiting, false);
            return true;
        }
    }
    return false;
}

void Block::release(std::span<const BarrierWaiter> waiters, bool is_whole_block) {
    for (Observer* observer : observers.of(Event::barrier_opened)) {
        observer->barrier_opened(*this, waiters, is_whole_block);
    }
    U64 voters = 0;
    U64 votes = 0;
    Ticks latest = 0;
    for (const auto [warp, path, op] : waiters) {
        latest = std::max(latest, warp->clock);
        if (op->out_count > 0) {
            voters += lane_count(path->lanes);
            votes += lane_count(path->lanes & warp->test(op->in[2]));
        }
    }
    for (const auto [warp, path, op] : waiters) {
        warp->clock = latest;
        warp->spend(8);
        warp->leave_barrier(*path, op->barrier == BarrierKind::count ? votes
                                   : op->barrier == BarrierKind::any ? U64{votes > 0}
                                                                     : U64{votes == voters});
    }
}

} // namespace gridscope::sim
