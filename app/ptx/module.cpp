#include "ptx/module.h"

#include <algorithm>

namespace gridscope::ptx {
namespace {

template <class Word> std::vector<Word> words_among(const std::vector<Suffix>& suffixes) {
    std::vector<Word> words;
    for (const Suffix& suffix : suffixes) {
        if (const Word* word = std::get_if<Word>(&suffix)) {
            words.push_back(*word);
        }
    }
    return words;
}

} // namespace

bool Instruction::has(Modifier modifier) const {
    return std::ranges::find(suffixes, Suffix(modifier)) != suffixes.end();
}

std::vector<Modifier> Instruction::modifiers() const {
    return words_among<Modifier>(suffixes);
}

std::vector<Type> Instruction::types() const {
    return words_among<Type>(suffixes);
}

std::optional<StateSpace> Instruction::space() const {
    for (const Modifier modifier : modifiers()) {
        switch (modifier) {
        case Modifier::global: return StateSpace::global;
        case Modifier::local: return StateSpace::local;
        case Modifier::const_: return StateSpace::constant;
        case Modifier::shared:
        case Modifier::shared_cta:
        case Modifier::shared_cluster: return StateSpace::shared;
        case Modifier::param:
        case Modifier::param_entry:
        case Modifier::param_func: return StateSpace::param;
        default: break;
        }
    }
    return std::nullopt;
}

std::uint32_t Instruction::vector_length() const {
    return has(Modifier::v2) ? 2 : has(Modifier::v4) ? 4 : has(Modifier::v8) ? 8 : 1;
}

std::string_view Instruction::opcode_name() const {
    return opcode == Opcode::unknown ? unknown_opcode : spelling(opcode);
}

std::string Instruction::full_name() const {
    std::string name(opcode_name());
    for (const Suffix& suffix : suffixes) {
        name += '.';
        if (const Modifier* modifier = std::get_if<Modifier>(&suffix)) {
            name += spelling(*modifier);
        } else if (const Type* type = std::get_if<Type>(&suffix)) {
            name += spelling(*type);
        } else {
            name += std::get<std::string>(suffix);
        }
    }
    return name;
}

const Function* Module::find(std::string_view name) const {
    const auto found =
        std::find_if(functions.begin(), functions.end(),
                     [&](const Function& function) { return function.name == name; });
    return found == functions.end() ? nullptr : &*found;
}

std::vector<const Function*> Module::reached_from(std::string_view name) const {
    std::vector<const Function*> reached;
    const auto reach = [&](const Function* function) {
        if (function != nullptr && std::ranges::count(reached, function) == 0) {
            reached.push_back(function);
        }
    };
    reach(find(name));
    for (std::size_t done = 0; done != reached.size();) {
        for (const Instruction& instruction : reached[done++]->body) {
            for (const Operand& operand : instruction.operands) {
                reach(instruction.opcode == Opcode::call ? find(operand.name) : nullptr);
            }
        }
    }
    return reached;
}

const Variable& group_scratch() {
    static const Variable scratch{
        .space = StateSpace::shared, .name = "%reserved_smem_offset_1", .bytes = 1024};
    return scratch;
}

} // namespace gridscope::ptx
