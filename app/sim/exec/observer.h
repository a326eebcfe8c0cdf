#pragma once

#include "sim/exec/warp.h"
#include "sim/memory/request.h"
#include "sim/memory/request_shape.h"

#include <span>

namespace gridscope::sim {

struct Run;

/// Lanes of a warp that wait at a barrier.
struct BarrierWaiter {
    Warp* warp;
    const Path* path;
    const Op* op;
};

/// One for each function of Observer.
enum class Event : std::uint8_t {
    block_started,
    block_ended,
    will_access,
    accessed,
    finished_access,
    executed,
    stepped,
    barrier_opened,
    synchronised_warp,
    fenced,
};

/// Watches what blocks do. It is called once for a whole warp, never for each lane, and only for
/// the events that it asks for.
class Observer {
public:
    virtual ~Observer() = default;
    virtual std::vector<Event> events() const = 0;

    virtual void block_started(Block& /*block*/) {}
    virtual void block_ended(Block& /*block*/) {}
    /// Before any byte of a global or constant array moves.
    virtual void will_access(Warp& /*warp*/, const Request& /*request*/) {}
    /// Once for each array that a memory instruction's lanes went to, or missed.
    virtual void accessed(Warp& /*warp*/, const Request& /*request*/) {}
    /// Once for each memory instruction, after all its requests.
    virtual void finished_access(Warp& /*warp*/, const WarpAddresses& /*addresses*/) {}
    /// `passed` are the path's lanes whose guard was true. A jump is reported before it is made,
    /// and an op that the decoder added has no `source`.
    virtual void executed(Warp& /*warp*/, const Op& /*op*/, const Path& /*path*/, Mask /*passed*/) {
    }
    /// Lanes have exited, or reached or left a barrier.
    virtual void stepped(Warp& /*warp*/, Step::Kind /*kind*/, Mask /*lanes*/, int /*line*/) {}
    /// `is_whole_block` is false for a barrier that names its number of threads.
    virtual void barrier_opened(Block& /*block*/, std::span<const BarrierWaiter> /*waiters*/,
                                bool /*is_whole_block*/) {}
    virtual void synchronised_warp(Warp& /*warp*/, Mask /*members*/) {}
    virtual void fenced(Warp& /*warp*/, Mask /*lanes*/, Scope /*scope*/) {}
};

/// Something that a run is asked to find out about a launch.
class Analysis {
public:
    virtual ~Analysis() = default;
    /// Called once for each Block, on the thread that dispatches them. Blocks can run on different
    /// cores, so an analysis that keeps state gives each an observer of its own.
    virtual Observer& observer_for(Block& block) = 0;
    /// Adds what it found, once the launch has ended.
    virtual void report(Run& /*run*/) {}
};

/// An analysis that is its own observer: one with no state, with a lock, or for a serial run.
class DirectAnalysis : public Analysis, public Observer {
public:
    Observer& observer_for(Block& /*block*/) final { return *this; }
};

/// The observers of one Block, by event.
class ObserverLists {
public:
    void add(Observer& observer) {
        for (const Event event : observer.events()) {
            lists_[static_cast<std::size_t>(event)].push_back(&observer);
        }
    }
    std::span<Observer* const> of(Event event) const {
        return lists_[static_cast<std::size_t>(event)];
    }

private:
    std::array<std::vector<Observer*>, static_cast<std::size_t>(Event::fenced) + 1> lists_;
};

} // namespace gridscope::sim
