#pragma once

#include "core/trace/trace.h"
#include "sim/exec/call_stack.h"

namespace gridscope::sim {

class Block;

/// Lanes of a warp that are at one place in the code.
struct Path {
    enum class State : std::uint8_t { ready, yielded, at_barrier, at_collective };
    U32 pc = 0;
    Mask lanes = 0;
    U32 depth = 0; ///< Of calls.
    State state = State::ready;
};

/// Of the bytes of a vector or an array.
template <class Items> U64 hash_of(const Items& items) {
    return std::hash<std::string_view>{}(
        {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(items[0])});
}

/// The lanes that have done each thing at least once.
struct LaneMarks {
    Mask read = 0;
    Mask wrote = 0;
    Mask out_of_bounds = 0;
    Mask misaligned = 0;
    Mask asserted = 0;
    Mask read_unwritten = 0;
};

/// What the lanes at a shuffle or a vote show each other.
struct Exchange {
    Lanes<U64> values;
    Lanes<Mask> members;
};

/// Where a warp's registers are. Each row lies `stride` rows after the one before.
struct RegisterRows {
    Lanes<U32>* narrow = nullptr;
    Lanes<U64>* wide = nullptr;
    std::size_t stride = 1;
};

class Warp {
public:
    Warp(Block& owner, U32 place);

    void start();
    /// Starts with registers that the caller keeps and has filled, and with no paths.
    void start_in(const RegisterRows& rows);
    /// Puts lanes at a place in the code.
    void add(Path path);
    /// Takes them all off again.
    void clear_paths() { paths_.clear(); }
    void forget_polls() { impatience_ = 0; }
    /// Whether it has polled memory so often that it should let others run.
    bool is_impatient() const;
    /// Shows the lanes' inputs to each other, for a collective op.
    void fill_exchange(const Op& op, Mask lanes);
    /// Runs until every lane has exited, waits, or spins on memory that another thread must change.
    void run();
    /// Lets the lanes at a barrier go on. A barrier that reduces gives them `result`.
    void leave_barrier(const Path& waiting, U64 result);
    /// Notes a read that may be part of a wait for another thread.
    void note_poll(U64 address);
    U64 fingerprint() const;

    template <class Bits> Lanes<Bits>& row(Reg reg) {
        if constexpr (sizeof(Bits) == 8) {
            return wide_row(reg);
        } else {
            return narrow_row(reg);
        }
    }
    void* place_of(Reg reg) const {
        return reg.wide ? static_cast<void*>(&wide_row(reg)) : &narrow_row(reg);
    }
    U64 get(Reg reg, U32 lane) const {
        return reg.extend(reg.wide ? wide_row(reg)[lane]
                                   : narrow_row(reg)[lane] ^ U32{reg.negated});
    }
    void set(Reg reg, U32 lane, U64 value) {
        if (reg.wide) {
            wide_row(reg)[lane] = reg.extend(value);
        } else {
            narrow_row(reg)[lane] = static_cast<U32>(reg.extend(value));
        }
    }
    LaneInputs inputs(const Op& op, U32 lane) const {
        const auto nth = [&](U32 i) { return i < op.in_count ? get(op.in[i], lane) : 0; };
        return {nth(0), nth(1), nth(2), nth(3)};
    }
    Lanes<U64> read(Reg reg) const;
    void write(Reg reg, const Lanes<U64>& values, Mask lanes);
    /// The lanes in which a predicate is true.
    Mask test(Reg predicate) const;

    /// Counts work against the budget, in units of about one lane's scalar arithmetic.
    void spend(U64 amount) { effort_ += amount; }
    U32 thread(U32 lane) const { return index * warp_size + lane; }
    ThreadRef thread_ref(U32 lane) const;
    const std::vector<Path>& paths() const { return paths_; }

    Block& block;
    const U32 index;
    const Mask present; ///< A block's last warp may lack some lanes.
    Mask live = 0;
    Ticks clock = 0; ///< Modelled time since the block started.
    LaneMarks marks;
    std::array<CallStack, warp_size> stacks;
    Exchange exchange{};

private:
    std::optional<Path> take_earliest();
    void follow(Path path);
    /// These return false where the lanes must wait their turn instead of going straight on.
    bool steer(const Op& op, Path& path, Mask taking);
    bool go_round(const Op& op, Path& path);
    void jump_by_index(const Op& op, const Path& path);
    void call(const Op& op, const Path& path);
    void return_from(const Path& path);
    void exit(const Op& op, Mask lanes);
    void wait_at_barrier(const Op& op, const Path& path);
    void wait_at_collective(const Op& op, const Path& path);
    bool finish_collectives();
    void report(const Op& op, const Path& path, Mask passed);

    Lanes<U32>& narrow_row(Reg reg) const { return rows_.narrow[reg.row * rows_.stride]; }
    Lanes<U64>& wide_row(Reg reg) const { return rows_.wide[reg.row * rows_.stride]; }

    U64& effort_;
    RegisterFile registers_; ///< Empty after `start_in`.
    RegisterRows rows_;
    std::vector<Path> paths_;
    U32 impatience_ = 0;
    U64 changes_at_poll_ = 0;
    std::array<U64, 2> polled_{};
};

inline Lanes<U64> Warp::read(Reg reg) const {
    Lanes<U64> values;
    if (reg.wide) {
        values = wide_row(reg);
    } else {
        const Lanes<U32>& narrow = narrow_row(reg);
        for (U32 lane = 0; lane < warp_size; ++lane) {
            values[lane] = narrow[lane] ^ U32 { reg.negated };
        }
    }
    if (reg.bits < 64) {
        for (U64& value : values) {
            value = reg.extend(value);
        }
    }
    return values;
}

inline void Warp::write(Reg reg, const Lanes<U64>& values, Mask lanes) {
    const auto write_as = [&]<class Bits>(Lanes<Bits>& to) {
        Lanes<Bits> extended;
        for (U32 lane = 0; lane < warp_size; ++lane) {
            extended[lane] = static_cast<Bits>(reg.extend(values[lane]));
        }
        blend(to, extended, lanes);
    };
    if (reg.wide) {
        write_as(row<U64>(reg));
    } else {
        write_as(row<U32>(reg));
    }
}

} // namespace gridscope::sim
