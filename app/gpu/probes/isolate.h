#pragma once

#include "compiler/kernel.h"

namespace gridscope::gpu {

/// What stands in for __assertfail. It takes the same parameters, and its body only exits.
inline constexpr std::string_view assertion_function = "gs_assertion";

/// A kernel's optimised module with only what it uses, and with nothing that reaches the host:
/// printf does nothing and a failed assertion ends its thread. Throws a Failure where the kernel
/// calls any other function that it does not define.
ptx::Module isolate(const compiler::Kernel& kernel);

/// The one kernel of an isolated module.
ptx::Function& entry_of(ptx::Module& module);
/// Replaces the kernel's own launch bounds.
void cap_registers(ptx::Function& entry, std::uint32_t registers);
/// The operand of a `call` that names the function or holds its address.
std::size_t callee_position(const ptx::Instruction& call);

} // namespace gridscope::gpu
