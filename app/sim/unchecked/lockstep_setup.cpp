#include "sim/memory/access.h"
#include "sim/ops/vector_ops.h"
#include "sim/unchecked/lockstep.h"

#include <algorithm>
#include <cstring>

namespace gridscope::sim {

Lockstep::Lockstep(Machine& machine, const Preparation& preparation)
    : worker(machine.program), block(machine, worker), preparation_(preparation) {
    const RegisterFile& first = machine.program.registers;
    // An odd stride keeps the rows from falling into the same sets of the cache.
    const std::size_t stride = block.warps.size() | 1;
    file_.narrow.reserve((first.narrow.size() + 1) * stride);
    file_.wide.reserve((first.wide.size() + 1) * stride);
    for (const Lanes<U32>& row : first.narrow) {
        file_.narrow.insert(file_.narrow.end(), stride, row);
    }
    for (const Lanes<U64>& row : first.wide) {
        file_.wide.insert(file_.wide.end(), stride, row);
    }
    // An operand that an op lacks names row 0, so there must be one.
    file_.narrow.resize(file_.narrow.size() + stride);
    file_.wide.resize(file_.wide.size() + stride);
    rows_ = {file_.narrow.data(), file_.wide.data(), stride};
    for (Warp& warp : block.warps) {
        warp.start_in({rows_.narrow + warp.index, rows_.wide + warp.index, stride});
        everyone_.warps |= lane_bit(warp.index);
        everyone_.lanes[warp.index] = warp.present;
    }
    everyone_.settle(++last_stamp_);
    fill_fixed_rows();
    bind_ops();
}

RowOperands Lockstep::operands_of(const Op& op) const {
    RowOperands operands{block.warps[0].place_of(op.out[0])};
    for (U32 nth = 0; nth < op.in_count; ++nth) {
        operands.in[nth] = block.warps[0].place_of(op.in[nth]);
    }
    return operands;
}

void Lockstep::fill_fixed_rows() {
    for (const SpecialRegister& special : block.program.specials) {
        for (Warp& warp : block.warps) {
            Lanes<U32>& values = warp.row<U32>({special.row});
            if (special.kind == SpecialRegister::Kind::thread_index) {
                values = block.machine.thread_indices[warp.index][special.axis];
            } else {
                values.fill(warp.index);
            }
        }
    }
    for (const Op& op : preparation_.fixed) {
        for (Warp& warp : block.warps) {
            op.run(op, warp, all_lanes);
        }
    }
}

U64* Lockstep::stamp_of(Reg reg) {
    const auto found = spreads_.find({reg.row, reg.wide});
    return found == spreads_.end() ? &unread_stamp_ : &found->second.stamp;
}

void Lockstep::bind_ops() {
    const Handler accesses = access_handler();
    bound_.reserve(block.program.ops.size());
    for (const Op& op : block.program.ops) {
        BoundOp& bound = bound_.emplace_back(BoundOp{.op = &op});
        bound.outdates_all = has_hidden_registers(op);
        if (op.rows != nullptr) {
            bound.rows = op.is_guarded || needs_rounding_mode(op) ? nullptr : op.rows;
            bound.operands = operands_of(op);
        } else if (op.run == accesses) {
            Spread& spread = spreads_[{op.in[0].row, op.in[0].wide}];
            spread.distances.resize(block.warps.size());
            bound.access = &accesses_.emplace_back(op, block, spread);
        }
        bound.whole_warps = whole_warps_form(op);
        may_spin_ |= op.memory.polls;
        may_wait_for_other_blocks_ |= op.memory.polls && is_strong_and_global(op);
    }
    for (BoundOp& bound : bound_) {
        for (U32 nth = 0; nth < bound.op->out_count; ++nth) {
            bound.outdates[nth] = stamp_of(bound.op->out[nth]);
        }
    }
    for (const Reg reg : preparation_.cleared) {
        outdated_at_start_.push_back(stamp_of(reg));
    }
    for (const SpecialRegister& special : block.program.specials) {
        outdated_at_start_.push_back(stamp_of({special.row}));
    }
    std::erase(outdated_at_start_, &unread_stamp_);
}

void Lockstep::start(U64 id) {
    block.prepare(id, id);
    const std::size_t warps = block.warps.size();
    for (const SpecialRegister& special : block.program.specials) {
        if (special.kind == SpecialRegister::Kind::block_index ||
            special.kind == SpecialRegister::Kind::sm) {
            Lanes<U32> values;
            values.fill(special.kind == SpecialRegister::Kind::sm
                            ? static_cast<U32>(id % block.machine.device.sm_count)
                            : block.coordinates[special.axis]);
            std::fill_n(rows_.narrow + special.row * rows_.stride, warps, values);
        }
    }
    for (const Reg reg : preparation_.cleared) {
        std::memset(block.warps[0].place_of(reg), 0,
                    warps * (reg.wide ? sizeof(Lanes<U64>) : sizeof(Lanes<U32>)));
    }
    for (U64* const stamp : outdated_at_start_) {
        *stamp = 0;
    }
    for (Warp& warp : block.warps) {
        warp.start_in({rows_.narrow + warp.index, rows_.wide + warp.index, rows_.stride});
    }
    running_ = {.pc = block.program.routines[0].entry, .gang = everyone_};
    waiting_.clear();
    is_alone_ = false;
}

} // namespace gridscope::sim
