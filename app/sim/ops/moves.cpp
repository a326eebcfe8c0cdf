#include "sim/exec/block.h"
#include "sim/host_cpu.h"
#include "sim/memory/addresses.h"
#include "sim/ops/reals.h"

namespace gridscope::sim {
namespace {

U64 packed(const Op& op, const LaneInputs& x) {
    const U32 bits = op.in[0].bits;
    return op.in_count == 2 ? x.a | x.b << bits
                            : x.a | x.b << bits | x.c << 2 * bits | x.d << 3 * bits;
}

void unpack(const Op& op, Warp& warp, Mask lanes) {
    Lanes<U64> values = warp.read(op.in[0]);
    for (const Reg output : std::span(op.out).first(op.out_count)) {
        warp.write(output, values, lanes);
        for (U64& value : values) {
            value >>= output.bits;
        }
    }
}

// Each shuffle of a double takes one apart and puts it together again.

void pack_words(const Op& op, Warp& warp, Mask lanes) {
    const Lanes<U32>& low = warp.row<U32>(op.in[0]);
    const Lanes<U32>& high = warp.row<U32>(op.in[1]);
    Lanes<U64> whole;
    for (U32 lane = 0; lane < warp_size; ++lane) {
        whole[lane] = low[lane] | U64{high[lane]} << 32;
    }
    blend(warp.row<U64>(op.out[0]), whole, lanes);
}

void unpack_words(const Op& op, Warp& warp, Mask lanes) {
    const Lanes<U64>& whole = warp.row<U64>(op.in[0]);
    for (U32 nth = 0; nth < 2; ++nth) {
        Lanes<U32> half;
        for (U32 lane = 0; lane < warp_size; ++lane) {
            half[lane] = static_cast<U32>(whole[lane] >> 32 * nth);
        }
        blend(warp.row<U32>(op.out[nth]), half, lanes);
    }
}

void read_clock(const Op& op, Warp& warp, Mask lanes) {
    warp.clock += clock_read_ticks;
    Lanes<U64> now;
    now.fill(warp.clock);
    warp.write(op.out[0], now, lanes);
}

bool is_clock(std::string_view name) {
    return name == "%clock" || name == "%clock64" || name == "%globaltimer" ||
           name == "%globaltimer_lo";
}

void decode_mov(Decoder& decoder) {
    const Type type = decoder.type();
    const auto outputs = decoder.parts(0);
    const auto inputs = decoder.parts(1);
    const std::size_t count = outputs.size() * inputs.size();
    if (count != 1 && count != 2 && count != 4) {
        throw Unsupported{};
    }
    const Type part{.bits = static_cast<std::uint8_t>(std::max<U64>(type.total_bits() / count, 1))};
    for (const ptx::Operand& output : outputs) {
        decoder.add_output(output, outputs.size() > 1 ? part : type);
    }
    if (is_clock(inputs[0].name)) {
        decoder.op.run = read_clock;
        return;
    }
    for (const ptx::Operand& input : inputs) {
        decoder.add_input(input, inputs.size() > 1 ? part : type);
    }
    if (inputs.size() > 1) {
        decoder.compute_with(packed);
    } else {
        decoder.op.run = outputs.size() > 1 ? unpack : copy_inputs;
    }
    Op& op = decoder.op;
    const auto are_two_words = [](const auto& regs, U32 used) {
        return used == 2 && is_plain_word(regs[0]) && is_plain_word(regs[1]);
    };
    if (are_two_words(op.in, op.in_count) && op.out[0].wide) {
        op.run = for_this_cpu<pack_words>();
    } else if (are_two_words(op.out, op.out_count) && op.in[0].wide) {
        op.run = for_this_cpu<unpack_words>();
    }
}

/// Only shared addresses differ from their generic form.
void decode_cvta(Decoder& decoder) {
    const bool from_generic = decoder.take(Modifier::to);
    decoder.bind(decoder.type(), {decoder.type()});
    if (!decoder.take_any({Modifier::shared, Modifier::shared_cta})) {
        decoder.take_any({Modifier::global, Modifier::local, Modifier::const_, Modifier::param});
        decoder.op.run = copy_inputs;
        vectorise(decoder.op, {Opcode::mov}, {b64_type});
    } else if (from_generic) {
        decoder.compute_with([](const Op&, const LaneInputs& x) { return x.a & low_bits(32); });
    } else {
        decoder.compute_with([](const Op&, const LaneInputs& x) {
            return region_start(shared_region) + (x.a & low_bits(32));
        });
    }
}

template <Space Wanted> void is_in_space(const Op& op, Warp& warp, Mask lanes) {
    const DecodedKernel& program = warp.block.program;
    for (const U32 lane : EachLane{lanes}) {
        const U64 region = region_of(warp.get(op.in[0], lane));
        Space space = region >= first_local_region ? Space::local : Space::global;
        if (region == shared_region) {
            space = Space::shared;
        } else if (region - first_array_region < program.global_arrays) {
            space = program.arrays[region - first_array_region].ref.space;
        }
        warp.set(op.out[0], lane, space == Wanted);
    }
}

void decode_isspacep(Decoder& decoder) {
    decoder.bind(predicate_type, {u64_type});
    decoder.op.run = decoder.take_any({Modifier::shared, Modifier::shared_cta})
                         ? is_in_space<Space::shared>
                     : decoder.take(Modifier::local)  ? is_in_space<Space::local>
                     : decoder.take(Modifier::const_) ? is_in_space<Space::constant>
                                                      : is_in_space<Space::global>;
    decoder.take(Modifier::global);
}

U64 select_by_sign(const Op& op, const LaneInputs& x) {
    const bool first = op.from.is_real() ? real_value(op.from, x.c, op.modes.flush) >= 0
                                         : static_cast<I64>(x.c) >= 0;
    return first ? x.a : x.b;
}

} // namespace

bool decode_move(Decoder& decoder) {
    const Opcode opcode = decoder.text.opcode;
    if (opcode == Opcode::mov) {
        decode_mov(decoder);
    } else if (opcode == Opcode::cvta) {
        decode_cvta(decoder);
    } else if (opcode == Opcode::isspacep) {
        decode_isspacep(decoder);
    } else if (opcode == Opcode::selp) {
        decoder.bind(decoder.type(), {decoder.type(), decoder.type(), predicate_type});
        decoder.compute_with([](const Op&, const LaneInputs& x) { return x.c != 0 ? x.a : x.b; });
    } else if (opcode == Opcode::slct) {
        decoder.op.modes.flush = decoder.take(Modifier::ftz);
        decoder.bind(decoder.type(), {decoder.type(), decoder.type(), decoder.type(1)});
        decoder.compute_with(select_by_sign);
    } else {
        return false;
    }
    return true;
}

} // namespace gridscope::sim
