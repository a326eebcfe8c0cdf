#pragma once

#include "compiler/kernel.h"
#include "core/devices/device.h"
#include "core/trace/replay.h"
#include "sim/decode/op.h"

#include <unordered_map>

namespace gridscope::sim {

inline constexpr U32 no_array = ~U32{0};

/// A buffer or a variable.
struct Array : ReplayArray {
    U64 bytes = 0;
    bool is_scratch = false; ///< It belongs to CUDA's own code, which is not checked for races.
    U64 address = 0;         ///< In its own space; local arrays have one for each call.
    std::shared_ptr<const Bytes> contents; ///< Of a global or constant array, before the launch.
};

/// Bytes of a call's frame.
struct Slice {
    U32 offset = 0;
    U32 bytes = 0;
};

struct LocalVariable {
    U32 array = 0;
    Slice place;
    Reg address; ///< Set on entry.
};

/// A function of the module.
struct Routine {
    enum class Builtin : std::uint8_t {
        none,
        print,
        fail_assertion,
        prepare_child,
        launch_child,
        queue_copy,
        succeed
    };
    const ptx::Function* source = nullptr;
    Builtin builtin = Builtin::none;
    U32 entry = 0;
    U32 frame_bytes = 0;
    std::vector<Slice> parameters;
    std::vector<Slice> results;
    std::vector<LocalVariable> locals;
    std::vector<Reg> registers; ///< Saved when it calls itself.
};

struct CallSlots {
    std::vector<Slice> arguments;
    std::vector<Slice> results;
};

/// A special register that differs between warps or blocks.
struct SpecialRegister {
    enum class Kind : std::uint8_t { thread_index, block_index, warp, sm };
    Kind kind = Kind::thread_index;
    U32 axis = 0;
    U32 row = 0;
};

struct RegisterFile {
    std::vector<Lanes<U32>> narrow;
    std::vector<Lanes<U64>> wide;
};

/// A kernel decoded for one launch, whose sizes and arguments are constants in it.
struct DecodedKernel {
    std::vector<Op> ops;
    std::vector<Routine> routines;                ///< The kernel first.
    std::unordered_map<U64, U32> routine_numbers; ///< By address.
    std::unordered_map<U64, U32> table_arrays;    ///< Of virtual functions, by address.
    std::vector<CallSlots> calls;
    U32 memory_ops = 0; ///< Each load, store and atomic has its number in `target`.
    std::vector<std::vector<U32>> jump_tables;
    /// The launch's buffers in their order, then the other global and constant arrays, then the
    /// shared ones, then the local ones.
    std::vector<Array> arrays;
    U32 global_arrays = 0;
    U32 shared_arrays = 0;
    int shared_region_bits = 0;
    RegisterFile registers; ///< As each warp starts.
    std::vector<SpecialRegister> specials;
    /// Why some instructions cannot run. Each throws its message when a thread reaches it.
    std::vector<std::string> refusals;
    std::optional<std::string> refusal; ///< The first that is reason not to start at all.

    U32 index_of(const Op& op) const { return static_cast<U32>(&op - ops.data()); }
    /// Null if that is the address of none.
    const Routine* routine_at(U64 address) const {
        const auto found = routine_numbers.find(address);
        return found == routine_numbers.end() ? nullptr : &routines[found->second];
    }
};

/// Whether the op uses registers in ways that its `in` and `out` do not show.
bool has_hidden_registers(const Op& op);

/// `module` is one of the kernel's two.
DecodedKernel decode(const compiler::Kernel& kernel, const ptx::Module& module,
                     const Launch& launch, const Device& device);

} // namespace gridscope::sim
