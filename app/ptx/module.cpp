#include "ptx/module.h"

#include <algorithm>

namespace gridscope::ptx {

bool Instruction::has(std::string_view modifier) const {
    return std::find(modifiers.begin(), modifiers.end(), modifier) != modifiers.end();
}

const Function* Module::find(std::string_view name) const {
    const auto found =
        std::find_if(functions.begin(), functions.end(),
                     [&](const Function& function) { return function.name == name; });
    return found == functions.end() ? nullptr : &*found;
}

std::uint32_t type_bytes(std::string_view type) {
    static const std::map<std::string_view, std::uint32_t> sizes = {
        {"b8", 1},   {"u8", 1},  {"s8", 1},  {"b16", 2}, {"u16", 2},  {"s16", 2},   {"f16", 2},
        {"bf16", 2}, {"b32", 4}, {"u32", 4}, {"s32", 4}, {"f32", 4},  {"f16x2", 4}, {"bf16x2", 4},
        {"b64", 8},  {"u64", 8}, {"s64", 8}, {"f64", 8}, {"b128", 16}};
    const auto found = sizes.find(type);
    return found == sizes.end() ? 0 : found->second;
}

const Variable& group_scratch() {
    static const Variable scratch{
        .space = StateSpace::shared, .name = "%reserved_smem_offset_1", .bytes = 1024};
    return scratch;
}

} // namespace gridscope::ptx
