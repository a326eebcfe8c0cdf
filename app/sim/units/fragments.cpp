// wmma, mma and ldmatrix, in terms of tiles of 8 lines. Lane 4g + t holds the t-th quarter of line
// g of a tile. A line is a row of A or of the accumulator, or a column of B. PTX prescribes this
// for mma, and leaves it open for wmma.

#include "sim/decode/operands.h"
#include "sim/units/lowering.h"

#include <algorithm>
#include <array>

namespace gridscope::sim {
namespace {

constexpr U32 tile_lines = 8;

struct MatrixShape {
    std::string_view name;
    U32 m;
    U32 n;
    U32 k;
    bool is_transposed = false; ///< A GPU works it out as B' × A', and holds the sums so.
};

MatrixShape take_shape(Lowering& code) {
    constexpr std::array<MatrixShape, 10> shapes{{{"m16n16k16", 16, 16, 16},
                                                  {"m32n8k16", 32, 8, 16},
                                                  {"m8n32k16", 32, 8, 16, true},
                                                  {"m16n16k8", 16, 16, 8},
                                                  {"m8n8k4", 8, 8, 4},
                                                  {"m8n8k16", 8, 8, 16},
                                                  {"m16n8k4", 16, 8, 4},
                                                  {"m16n8k8", 16, 8, 8},
                                                  {"m16n8k16", 16, 8, 16},
                                                  {"m16n8k32", 16, 8, 32}}};
    const std::string word = code.take_numbered('m');
    const auto shape = std::ranges::find(shapes, std::string_view(word), &MatrixShape::name);
    if (shape == shapes.end() || !code.take("sync")) {
        throw Unsupported{};
    }
    code.take("aligned");
    return *shape;
}

/// The type of a matrix's elements; nothing if the instruction names no more.
std::optional<Type> take_element(Lowering& code) {
    const std::string word =
        code.take_one({"f16", "bf16", "tf32", "f32", "f64", "s8", "u8", "s32"});
    return word == "tf32" ? f32_type : ptx::type_named(word);
}

Type need_element(Lowering& code) {
    const std::optional<Type> element = take_element(code);
    if (!element) {
        throw Unsupported{};
    }
    return *element;
}

/// How one matrix is spread over a warp's registers.
struct Fragment {
    Fragment(char matrix, MatrixShape shape, Type type)
        : role(matrix), element(type), lines(matrix == 'b' ? shape.n : shape.m),
          length(matrix == 'c' ? shape.n : shape.k),
          per_lane(matrix == 'c' ? 2 : std::max(1U, 4 / type.bytes())),
          tile_registers(std::max(1U, per_lane * type.bytes() / (type.bits == 64 ? 8 : 4))) {
        if (length % tile_length() != 0 || (matrix == 'c' && type.bits == 8)) {
            throw Unsupported{};
        }
    }

    U32 tile_length() const { return 4 * per_lane; }
    U32 register_count() const {
        return lines / tile_lines * (length / tile_length()) * tile_registers;
    }
    /// wmma gives A and B eight registers of halves in every shape, by repeating them.
    U32 wmma_register_count() const {
        return role != 'c' && element == ptx::f16_type ? 8 : register_count();
    }
    /// Of the tile that starts at this line, and this far along it.
    U32 first_register(U32 line, U32 along) const {
        const U32 down = line / tile_lines;
        const U32 across = along / tile_length();
        return tile_registers * (role == 'b' ? down * (length / tile_length()) + across
                                             : across * (lines / tile_lines) + down);
    }

    char role;
    Type element;
    U32 lines;
    U32 length;
    U32 per_lane;
    U32 tile_registers;
};

/// A load or store of a whole fragment.
class FragmentAccess {
public:
    FragmentAccess(Lowering& code, const Fragment& fragment, bool loads, bool lines_are_contiguous)
        : code_(code), fragment_(fragment), loads_(loads), space_(code.take_space()),
          address_(code.address(loads ? 1 : 0)), size_(fragment.element.bytes()),
          registers_(code.registers(loads ? 0 : 1, fragment.wmma_register_count())),
          is_along_(lines_are_contiguous),
          // A GPU loads whole words and transposes them, which the counters should show. In the
          // source as written, each element is followed by itself.
          transposes_(!is_along_ && loads && size_ == 2 && code.is_optimised) {}

    void emit() {
        find_lane_address();
        for (U32 line = 0; line < fragment_.lines; line += tile_lines) {
            for (U32 along = 0; along < fragment_.length; along += fragment_.tile_length()) {
                move_tile(line, along);
            }
        }
        for (U32 nth = fragment_.register_count(); nth < registers_.size(); ++nth) {
            code_.emit("mov.b32 {}, {};", registers_[nth],
                       registers_[nth % fragment_.register_count()]);
        }
    }

private:
    void find_lane_address() {
        const std::string stride =
            code_.operand_count() > 2
                ? code_.operand(2)
                : std::to_string(is_along_ ? fragment_.length : fragment_.lines);
        const bool by_words = is_along_ || transposes_;
        code_.emit("shr.u32 %$32g, %laneid, 2; and.b32 %$32t, %laneid, 3;"
                   "mul.lo.u32 %$32t, %$32t, {0}; mad.lo.u32 %$32t, {1}, {2}, {3};"
                   "mul.wide.u32 %$64lane, %$32t, {4}; add.u64 %$64lane, %$64lane, {5};"
                   "mul.wide.u32 %$64pitch, {2}, {4};",
                   fragment_.per_lane, by_words ? "%$32g" : "%$32t", stride,
                   by_words ? "%$32t" : "%$32g", size_, address_.name);
    }

    /// At so many strides and elements from the lane's own address.
    void move(const std::string& type, const std::string& data, U32 strides, U32 elements) {
        code_.emit("mad.lo.u64 %$64at, %$64pitch, {}, %$64lane;", strides);
        code_.emit(loads_ ? "ld{0}.{1} {2}, [%$64at+{3}];" : "st{0}.{1} [%$64at+{3}], {2};", space_,
                   type, data, address_.offset + I64{elements} * size_);
    }

    void move_tile(U32 line, U32 along) {
        const std::string* const data = &registers_[fragment_.first_register(line, along)];
        const std::string word = size_ == 8 ? "b64" : "b32";
        if (transposes_) {
            move(word, "%$32word", along, line);
            code_.emit("$transpose {}, %$32word;", data[0]);
        } else if (is_along_ && fragment_.tile_registers == 2) {
            move("v2." + word, fmt::format("{{{}, {}}}", data[0], data[1]), line, along);
        } else if (is_along_) {
            move(word, data[0], line, along);
        } else if (size_ >= 4) {
            for (U32 nth = 0; nth < fragment_.per_lane; ++nth) {
                move(word, data[nth], along + nth, line);
            }
        } else {
            move_packed_elements(data[0], line, along);
        }
    }

    void move_packed_elements(const std::string& data, U32 line, U32 along) {
        const std::string_view parts =
            size_ == 2 ? "{%$32part0, %$32part1}" : "{%$32part0, %$32part1, %$32part2, %$32part3}";
        if (!loads_) {
            code_.emit("mov.b32 {}, {};", parts, data);
        }
        for (U32 nth = 0; nth < fragment_.per_lane; ++nth) {
            move(size_ == 2 ? "b16" : "b8", fmt::format("%$32part{}", nth), along + nth, line);
        }
        if (loads_) {
            code_.emit("mov.b32 {}, {};", data, parts);
        }
    }

    Lowering& code_;
    const Fragment& fragment_;
    bool loads_;
    std::string space_;
    const ptx::Operand& address_;
    U32 size_;
    std::vector<std::string> registers_;
    bool is_along_;
    bool transposes_;
};

/// A tile of an accumulator, as a step names it.
struct TileSums {
    std::string type;
    std::string registers;
};

TileSums sums_in(const Fragment& fragment, const std::vector<std::string>& registers, U32 row,
                 U32 column) {
    const U32 first = fragment.first_register(row, column);
    return fragment.tile_registers == 1
               ? TileSums{"f16x2", registers[first] + ", " + registers[first]}
               : TileSums{spelling(fragment.element),
                          registers[first] + ", " + registers[first + 1]};
}

} // namespace

void lower_fragment_access(Lowering& code) {
    const bool loads = code.take("load");
    const std::string matrix = loads ? code.take_one({"a", "b", "c"})
                               : code.take("store") && code.take("d") ? "c"
                                                                      : "";
    const std::string order = code.take_one({"row", "col"});
    if (matrix.empty() || order.empty()) {
        throw Unsupported{};
    }
    const MatrixShape shape = take_shape(code);
    const char other = matrix == "a" ? 'b' : matrix == "b" ? 'a' : 'c';
    const Fragment fragment(shape.is_transposed ? other : matrix[0], shape, need_element(code));
    const bool has_columns = matrix == "b" || (matrix == "c" && shape.is_transposed);
    code.gather_warp();
    FragmentAccess(code, fragment, loads, (order == "row") != has_columns).emit();
    code.gather_warp();
}

void lower_matrix_product(Lowering& code) {
    const bool is_wmma = code.take("mma");
    const MatrixShape shape = take_shape(code);
    const std::string a_order = code.take_one({"row", "col"});
    const std::string b_order = code.take_one({"row", "col"});
    if (!is_wmma && (a_order != "row" || b_order != "col")) {
        throw Unsupported{};
    }
    const Fragment d('c', shape, need_element(code));
    const Type second = need_element(code);
    const std::optional<Type> third = take_element(code); // wmma leaves out the type of halves.
    const Fragment a('a', shape, third ? second : ptx::f16_type);
    const Fragment b('b', shape, third.value_or(ptx::f16_type));
    const Fragment c('c', shape, third ? need_element(code) : second);
    if (shape.k > 2 * a.tile_length() && a.element.bits != 64) {
        throw Unsupported{};
    }
    const bool saturates = d.element == s32_type && code.take("satfinite");
    code.take("rn");

    const auto factors = [&](std::size_t nth, const Fragment& of) {
        return code.registers(nth, is_wmma ? of.wmma_register_count() : of.register_count());
    };
    const std::vector<std::string> from_a = factors(shape.is_transposed ? 2 : 1, a);
    const std::vector<std::string> from_b = factors(shape.is_transposed ? 1 : 2, b);
    const std::vector<std::string> from_c = code.registers(3, c.register_count());
    const std::vector<std::string> into = code.registers(0, d.register_count());
    // D may be in the registers of A or B, which later tiles still need.
    std::vector<std::string> results;
    while (results.size() < into.size()) {
        results.push_back(fmt::format("%${}d{}", d.element.bits == 64 ? 64 : 32, results.size()));
    }
    const TileSums so_far{spelling(d.element),
                          fmt::format("%${0}sum0, %${0}sum1", d.element.bits == 64 ? 64 : 32)};
    // A tensor core rounds once for two tiles, except in wmma's tf32.
    const bool is_tile_by_tile = a.element.bits == 64 || (is_wmma && a.element.bits == 32);
    const U32 depth = std::min(shape.k, a.tile_length() * (is_tile_by_tile ? 1 : 2));
    code.gather_warp();
    for (U32 row = 0; row < shape.m; row += tile_lines) {
        for (U32 column = 0; column < shape.n; column += tile_lines) {
            TileSums sums = sums_in(c, from_c, row, column);
            for (U32 k = 0; k < shape.k; k += depth) {
                const TileSums next =
                    k + depth == shape.k ? sums_in(d, results, row, column) : so_far;
                const auto tiles_at = [&](U32 along) {
                    return fmt::format(", {}, {}", from_a[a.first_register(row, along)],
                                       from_b[b.first_register(column, along)]);
                };
                code.emit("$product{}.{}.{}.{}.{} {}{}, {}{};", saturates ? ".sat" : "", next.type,
                          spelling(a.element), spelling(b.element), sums.type, next.registers,
                          tiles_at(k), sums.registers,
                          depth > a.tile_length() ? tiles_at(k + a.tile_length()) : "");
                sums = next;
            }
        }
    }
    for (std::size_t nth = 0; nth < into.size(); ++nth) {
        code.emit("mov.b{} {}, {};", d.element.bits == 64 ? 64 : 32, into[nth], results[nth]);
    }
}

void lower_matrix_rows(Lowering& code) {
    const Opcode opcode = code.instruction.opcode;
    const bool transposes = code.take("trans");
    if (!code.take("sync") || !code.take("aligned") || !code.take("m8n8") || !code.take("b16")) {
        throw Unsupported{};
    }
    code.gather_warp();
    if (opcode == Opcode::movmatrix) {
        code.emit("$transpose {}, {};", code.operand(0), code.operand(1));
        return;
    }
    const bool loads = opcode == Opcode::ldmatrix;
    const std::size_t count = code.take("x4") ? 4 : code.take("x2") ? 2 : code.take("x1") ? 1 : 0;
    const std::string space = code.take_space();
    const std::vector<std::string> data = code.registers(loads ? 0 : 1, count);
    const ptx::Operand& rows = code.address(loads ? 1 : 0);
    code.emit("add.u64 %$64rows, {}, {};", rows.name, rows.offset);
    for (std::size_t nth = 0; nth < count; ++nth) {
        code.emit("$row %$64at, %$64rows, {};", nth * tile_lines);
        if (loads) {
            code.emit(transposes ? "ld{0}.b32 {1}, [%$64at]; $transpose {1}, {1};"
                                 : "ld{0}.b32 {1}, [%$64at];",
                      space, data[nth]);
        } else {
            code.emit(transposes ? "$transpose %$32word, {1}; st{0}.b32 [%$64at], %$32word;"
                                 : "st{0}.b32 [%$64at], {1};",
                      space, data[nth]);
        }
    }
    code.gather_warp();
}

} // namespace gridscope::sim
