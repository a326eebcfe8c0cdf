#pragma once

#include "gpu/probes/regions.h"

namespace gridscope::gpu {

/// Which region each address in a function was worked out from. An access whose origin is known
/// needs one comparison, and an overrun is blamed on its own array even where it lands in another.
class Origins {
public:
    Origins(const ptx::Function& function, const std::vector<Region>& regions,
            const Bindings& bindings);

    /// Nothing where the address came from memory, from a caller, or from one of several regions.
    std::optional<std::size_t> region_of(const std::string& name) const;

private:
    /// A region's index, or one of the three below.
    using Origin = int;
    static constexpr Origin pending = -1;
    static constexpr Origin number = -2;
    static constexpr Origin mixed = -3;

    static Origin either(Origin a, Origin b);
    static Origin sum(Origin a, Origin b);
    Origin of(const ptx::Operand& operand) const;
    Origin of_result(const ptx::Instruction& instruction, std::size_t lane) const;

    std::map<std::string, Origin> origins_;
    std::map<std::pair<std::string, std::int64_t>, Origin> arguments_; ///< By name and offset.
};

} // namespace gridscope::gpu
