#pragma once

#include "core/trace/faults.h"
#include "ptx/module.h"
#include "sim/lanes.h"

namespace gridscope::sim {

class Warp;
struct Op;

using ptx::b32_type;
using ptx::b64_type;
using ptx::f32_type;
using ptx::f64_type;
using ptx::Modifier;
using ptx::Opcode;
using ptx::predicate_type;
using ptx::s32_type;
using ptx::s64_type;
using ptx::Type;
using ptx::u32_type;
using ptx::u64_type;

/// A row of a warp's register file, as one instruction sees it. Constants and special registers
/// have rows too, so every operand is read in the same way.
struct Reg {
    U32 row = 0;
    bool wide = false; ///< The row is among the 64-bit ones.
    bool is_signed = false;
    std::uint8_t bits = 32;
    bool negated = false; ///< Of a predicate.

    /// Keeps `bits` bits and extends them to 64.
    U64 extend(U64 value) const {
        const U64 sign = is_signed ? U64{1} << (bits - 1) : 0;
        return ((value & low_bits(bits)) ^ sign) - sign;
    }
};

/// Whether a narrow row's values are the operand's as they stand.
constexpr bool is_plain_word(Reg reg) {
    return !reg.wide && reg.bits == 32 && !reg.is_signed && !reg.negated;
}

enum class Flow : std::uint8_t {
    next,
    branch,
    loop, ///< The one backward jump of a loop.
    indexed_branch,
    call,
    ret,
    exit,
    trap,
    barrier,
    collective, ///< Waits for the lanes that its mask names.
};

constexpr bool ends_basic_block(Flow flow) {
    return flow == Flow::branch || flow == Flow::indexed_branch || flow == Flow::ret ||
           flow == Flow::exit || flow == Flow::trap;
}

/// Reading a clock takes long, so that a loop that waits for one ends after few turns.
inline constexpr U64 clock_read_ticks = 200;

enum class Rounding : std::uint8_t { nearest, zero, down, up };

struct FloatModes {
    Rounding rounding = Rounding::nearest;
    bool integral = false; ///< .rni and the like
    bool flush = false;    ///< .ftz
    bool saturate = false;
    bool relu = false;
};

enum class AddressSpace : std::uint8_t { generic, global, shared, local };
enum class Scope : std::uint8_t { block, device };

struct MemoryModes {
    AddressSpace space = AddressSpace::generic;
    AccessKind kind = AccessKind::read;
    std::uint8_t count = 1;   ///< Numbers in a vector.
    std::uint8_t bytes = 0;   ///< For each lane.
    std::uint8_t ignored = 0; ///< A bit for each number of a vector load that nothing looks at.
    bool is_atomic = false;   ///< atom and red, and loads and stores with a memory order.
    bool is_strong = false;   ///< Atomic or volatile: it can carry a signal between threads.
    bool polls = false;       ///< Strong, and the kernel looks at what it read.
    bool releases = false;    ///< It has a fence built in.
    Scope scope = Scope::device;
};

enum class BarrierKind : std::uint8_t { sync, arrive, count, all, any };

/// One lane's inputs, each extended to 64 bits as its type demands.
struct LaneInputs {
    U64 a = 0;
    U64 b = 0;
    U64 c = 0;
    U64 d = 0;
};

using Handler = void (*)(const Op&, Warp&, Mask);
using LaneFunction = U64 (*)(const Op&, const LaneInputs&);

/// Where the first warp has an instruction's registers. Those of further warps follow each.
struct RowOperands {
    void* out = nullptr;
    std::array<const void*, 3> in{};
};

/// Computes `lanes[warp]` of each of `warps`.
using RowFunction = void (*)(const RowOperands&, const Mask* lanes, Mask warps);

/// A decoded instruction.
struct Op {
    Handler run = nullptr;
    Flow flow = Flow::next;
    bool is_guarded = false;
    std::uint8_t in_count = 0;
    std::uint8_t out_count = 0;
    Reg guard;
    std::array<Reg, 4> out;
    std::array<Reg, 6> in;
    /// Where a branch goes, or an index into one of the program's tables.
    U32 target = 0;
    U32 otherwise = 0; ///< Where the lanes go that fail a branch's guard.
    I64 offset = 0;    ///< Of an address.
    LaneFunction function = nullptr;
    RowFunction rows = nullptr; ///< The same as `run`, for many warps at once. Not all ops have it.
    Type type;
    Type from; ///< The inputs' type, in a conversion or a comparison.
    FloatModes modes;
    MemoryModes memory;
    BarrierKind barrier = BarrierKind::sync;
    U32 routine = 0;
    int line = 0;
    const ptx::Instruction* source = nullptr; ///< Null for an op that the decoder added.
};

} // namespace gridscope::sim
