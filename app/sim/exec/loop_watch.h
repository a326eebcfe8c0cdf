#pragma once

#include "sim/decode/program.h"

namespace gridscope::sim {

class Block;

/// Proves that a loop is endless: all that steers it comes back to a state that it was in before.
/// A finite loop never does. It looks for a short while, each time that a block's work has doubled.
class LoopWatch {
public:
    void start();
    /// For lanes that go round a loop or make a call. While it is watching, it must be told of all.
    bool repeats(const Block& block, const Op& op, U32 depth, U64 other_state);
    bool is_watching() const { return rounds_left_ > 0; }

private:
    void watch(const DecodedKernel& program, const Op& loop, U32 depth);
    U64 state_of(const Block& block) const;

    U64 next_look_ = 0; ///< In the block's effort.
    U64 rounds_left_ = 0;
    const Op* loop_ = nullptr;
    U32 depth_ = 0;
    std::vector<Reg> steering_; ///< The registers that the loop's branches depend on.
    bool is_steered_by_memory_ = false;
    bool is_steered_from_outside_ = false; ///< By the clock.
    U64 first_state_ = 0;
    U64 first_changes_ = 0;
};

} // namespace gridscope::sim
