#include "sim/units/unit_use.h"

#include <array>

namespace gridscope::sim {

std::string_view unit_name(Unit unit) {
    constexpr std::array names{"tensor cores", "textures", "surfaces", "asynchronous copies"};
    return names.at(static_cast<std::size_t>(unit));
}

std::optional<Unit> unit_of(const ptx::Instruction& instruction) {
    switch (instruction.opcode) {
    case ptx::Opcode::wmma:
    case ptx::Opcode::mma:
    case ptx::Opcode::ldmatrix:
    case ptx::Opcode::stmatrix:
    case ptx::Opcode::movmatrix: return Unit::tensor_cores;
    case ptx::Opcode::tex:
    case ptx::Opcode::tld4: return Unit::textures;
    case ptx::Opcode::suld:
    case ptx::Opcode::sust: return Unit::surfaces;
    case ptx::Opcode::cp:
    case ptx::Opcode::mbarrier: return Unit::asynchronous_copies;
    default: return std::nullopt;
    }
}

UnitLines units_used_by(const compiler::Kernel& kernel) {
    UnitLines lines;
    if (!kernel.optimised) {
        return lines;
    }
    for (const ptx::Function* function : kernel.optimised->reached_from(kernel.symbol)) {
        for (const ptx::Instruction& instruction : function->body) {
            if (const std::optional<Unit> unit = unit_of(instruction)) {
                lines[*unit].insert(instruction.line);
            }
        }
    }
    return lines;
}

} // namespace gridscope::sim
