#pragma once

#include "core/values/value.h"
#include "ptx/instruction_set.h"

#include <map>
#include <optional>
#include <variant>

namespace gridscope::ptx {

struct Operand {
    enum class Kind : std::uint8_t {
        name,    ///< A register, special register (%tid.x), variable, function, label or `_`.
        integer, ///< In `bits`.
        f32,     ///< In `bits`, as written (0f3F800000).
        f64,     ///< In `bits`.
        address, ///< [name+offset]; `name` is empty for [offset]. A texture's has `items` too.
        vector,  ///< {a, b}, in `items`.
        pair,    ///< a|b, in `items`.
        list,    ///< (a, b) of a call, in `items`.
    };
    Kind kind = Kind::name;
    std::string name;
    std::uint64_t bits = 0;
    std::int64_t offset = 0; ///< Of an address, or of `name+offset`.
    bool negated = false;    ///< !%p
    std::vector<Operand> items;
};

enum class StateSpace : std::uint8_t { reg, param, local, shared, global, constant };

/// A word that follows an opcode. One that is not in the instruction set is kept as it was written.
using Suffix = std::variant<Modifier, Type, std::string>;

/// Also holds a label, which has `label` and nothing else.
struct Instruction {
    std::string label;
    std::optional<Operand> guard;
    Opcode opcode = Opcode::unknown;
    std::string unknown_opcode;   ///< As it was written, where `opcode` is unknown.
    std::vector<Suffix> suffixes; ///< In their order: global, v4, f32.
    std::vector<Operand> operands;
    /// In the user's own file, through `inlined_at` where the code came from a header; else 0.
    int line = 0;
    int column = 0;
    std::string pragma; ///< Of a `.pragma` just before it: "nounroll".

    bool is_label() const { return !label.empty(); }
    bool has(Modifier modifier) const;
    std::vector<Modifier> modifiers() const;
    std::vector<Type> types() const;
    /// The state space that it names. An access with none uses a generic address.
    std::optional<StateSpace> space() const;
    /// 4 for `.v4`, and 1 where it moves no vector.
    std::uint32_t vector_length() const;
    /// "ld"
    std::string_view opcode_name() const;
    /// "ld.global.f32"
    std::string full_name() const;
};

/// Eight bytes of an initialiser that hold the address of a variable or a function.
struct AddressInitialiser {
    std::size_t offset = 0;
    std::string target;
    std::int64_t addend = 0;
    bool generic = false;
};

struct Variable {
    StateSpace space = StateSpace::reg;
    std::string name;
    Type type;
    std::uint32_t alignment = 0;
    std::uint64_t bytes = 0;          ///< 0 for `extern __shared__`.
    std::uint32_t register_count = 0; ///< `%r<15>` has the name "%r" and the count 15.
    std::uint32_t lanes = 1;          ///< 2 for `.v2`.
    bool is_array = false;
    bool is_extern = false;
    Bytes initialiser; ///< Shorter than `bytes` where the rest is zero.
    std::vector<AddressInitialiser> addresses;
};

/// The parser flattens nested scopes, renaming what they declare so that each name is unique.
struct Function {
    std::string name;
    bool is_entry = false;
    bool is_defined = false;
    std::vector<Variable> returns;
    std::vector<Variable> parameters;
    /// "maxntid" → {256, 1, 1}, "maxnreg" → {32}.
    std::map<std::string, std::vector<std::uint32_t>> directives;
    std::vector<Variable> variables;
    /// For `brx.idx`: the labels of each `.branchtargets`.
    std::map<std::string, std::vector<std::string>> branch_targets;
    /// For indirect calls: the text of each `.callprototype`.
    std::map<std::string, std::string> call_prototypes;
    std::vector<Instruction> body;
};

/// A `.b8`, `.b16`, `.b32` or `.b64` of a debug section: a number, or a label plus that number.
struct SectionItem {
    std::uint8_t bytes = 1;
    std::uint64_t value = 0;
    std::string label; ///< The section defines this label here when `bytes` is 0.
};

struct Module {
    std::string version; ///< "9.0"
    std::string target;  ///< "sm_75"
    std::vector<Variable> variables;
    std::vector<Function> functions; ///< A definition replaces its declaration.
    std::map<int, std::string> files;
    std::map<std::string, std::vector<SectionItem>> sections; ///< ".debug_info"

    /// The definition where there is one, else the declaration, else null.
    const Function* find(std::string_view name) const;
    /// That function and those that it calls by name, directly or not.
    std::vector<const Function*> reached_from(std::string_view name) const;
};

/// The shared memory that a GPU sets aside for cooperative groups that span several warps. Its
/// name is a 32-bit special register that holds its address.
const Variable& group_scratch();

/// As PTX spells it, without the dot: "const".
std::string_view space_name(StateSpace space);

/// Lines refer to the `.file` whose name ends in `user_file`, or to file 1 when that is empty.
/// Throws an Error that names the PTX line.
Module parse(std::string_view text, std::string_view user_file = {});
/// Adds declarations, labels and instructions, given as text, to the end of a function.
void append(Function& function, std::string_view statements);
/// PTX that ptxas accepts, without debug sections.
std::string print(const Module& module);
std::string print(const Instruction& instruction);
std::string print(const Operand& operand);

} // namespace gridscope::ptx
