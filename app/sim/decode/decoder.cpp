#include "sim/decode/decoder.h"

#include "sim/exec/warp.h"
#include "sim/host_cpu.h"

#include <algorithm>
#include <utility>

namespace gridscope::sim {

Decoder::Decoder(const ptx::Instruction& instruction, Operands& names, DecodedKernel& whole)
    : text(instruction), operands(names), program(whole), modifiers_(instruction.modifiers()),
      types_(instruction.types()) {
    std::erase_if(types_, [](Type type) { return type.bits > 64; }); // No register is so wide.
    has_unknown_suffix_ = modifiers_.size() + types_.size() < instruction.suffixes.size();
    if (!types_.empty()) {
        op.type = types_.front();
        op.from = types_.back();
    }
}

bool Decoder::take(Modifier modifier) {
    return std::erase(modifiers_, modifier) > 0;
}

bool Decoder::take_any(std::initializer_list<Modifier> modifiers) {
    bool found = false;
    for (const Modifier modifier : modifiers) {
        found = take(modifier) || found;
    }
    return found;
}

Operation Decoder::take_operation() {
    return {text.opcode, std::exchange(modifiers_, {})};
}

void Decoder::ignore_suffixes() {
    modifiers_.clear();
    has_unknown_suffix_ = false;
}

Type Decoder::type(std::size_t nth) const {
    if (nth >= types_.size()) {
        throw Unsupported{};
    }
    return types_[nth];
}

bool Decoder::has_real_type() const {
    return std::ranges::any_of(types_, &Type::is_real);
}

const ptx::Operand& Decoder::operand(std::size_t nth) const {
    if (nth >= text.operands.size()) {
        throw Unsupported{};
    }
    return text.operands[nth];
}

std::span<const ptx::Operand> Decoder::parts(std::size_t nth) const {
    const ptx::Operand& whole = operand(nth);
    return whole.items.empty() ? std::span(&whole, 1) : std::span(whole.items);
}

void Decoder::add_input(Reg reg) {
    if (op.in_count == op.in.size()) {
        throw Unsupported{};
    }
    op.in[op.in_count++] = reg;
}

void Decoder::add_input(const ptx::Operand& operand, Type type) {
    add_input(operands.input(operand, type));
}

void Decoder::add_output(const ptx::Operand& operand, Type type) {
    if (op.out_count == op.out.size()) {
        throw Unsupported{};
    }
    op.out[op.out_count++] = operands.output(operand, type);
}

void Decoder::bind(Type output, std::initializer_list<Type> inputs) {
    if (text.operands.size() != inputs.size() + 1) {
        throw Unsupported{};
    }
    add_output(operand(0), output);
    for (const Type input : inputs) {
        add_input(operand(op.in_count + 1U), input);
    }
}

void Decoder::compute_with(LaneFunction function) {
    op.function = function;
    op.run = compute_lanes;
}

void Decoder::finish() const {
    if (!modifiers_.empty() || has_unknown_suffix_) {
        throw Unsupported{};
    }
}

void compute_lanes(const Op& op, Warp& warp, Mask lanes) {
    constexpr U32 few = 4;
    warp.spend(lane_count(lanes));
    if (lane_count(lanes) <= few) {
        for (const U32 lane : EachLane{lanes}) {
            warp.set(op.out[0], lane, op.function(op, warp.inputs(op, lane)));
        }
        return;
    }
    with_widest_vectors([&] {
        const auto nth = [&](U32 i) {
            return i < op.in_count ? warp.read(op.in[i]) : Lanes<U64>{};
        };
        std::array inputs{nth(0), nth(1), nth(2), nth(3)};
        for_lanes(lanes, [&](U32 lane) {
            inputs[0][lane] = op.function(
                op, {inputs[0][lane], inputs[1][lane], inputs[2][lane], inputs[3][lane]});
        });
        warp.write(op.out[0], inputs[0], lanes);
    });
}

void copy_inputs(const Op& op, Warp& warp, Mask lanes) {
    for (U32 i = 0; i < op.out_count; ++i) {
        warp.write(op.out[i], warp.read(op.in[i]), lanes);
    }
}

} // namespace gridscope::sim
