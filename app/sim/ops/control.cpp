#include "sim/decode/decoder.h"
#include "sim/exec/block.h"
#include "sim/ops/memory_ops.h"

namespace gridscope::sim {
namespace {

constexpr Ticks fence_ticks = 20;

void do_nothing(const Op& /*op*/, Warp& /*warp*/, Mask /*lanes*/) {}

void sleep_for_ticks(const Op& op, Warp& warp, Mask lanes) {
    constexpr U64 longest = 1'000'000; // As on a GPU, where it is in nanoseconds.
    warp.clock += std::min(warp.get(op.in[0], lowest_lane(lanes)), longest);
}

void fence_memory(const Op& op, Warp& warp, Mask lanes) {
    for (Observer* observer : warp.block.observers.of(Event::fenced)) {
        observer->fenced(warp, lanes, op.memory.scope);
    }
    warp.clock += fence_ticks;
    warp.spend(lane_count(lanes));
}

std::vector<Slice> parameters_of(Decoder& decoder, const ptx::Operand& list) {
    std::vector<Slice> slices;
    for (const ptx::Operand& item : list.items) {
        const std::optional<Slice> slice = decoder.operands.parameter(item.name);
        if (!slice) {
            throw Unsupported{};
        }
        slices.push_back(*slice);
    }
    return slices;
}

std::string describe_missing(const std::string& function) {
    if (function.find("Launch") != std::string::npos ||
        function.find("GetParameterBuffer") != std::string::npos) {
        return "launches from a kernel other than with <<<>>>";
    }
    if (constexpr std::string_view runtime = "__cudaCDP2"; function.starts_with(runtime)) {
        return "cuda" + function.substr(runtime.size()) + " in a kernel";
    }
    return "calls to " + function + ", whose code is not in this file";
}

/// call (results), function, (arguments), prototype: all but the function may be missing.
void decode_call(Decoder& decoder) {
    const auto is_list = [&](std::size_t nth) {
        return nth < decoder.text.operands.size() &&
               decoder.operand(nth).kind == ptx::Operand::Kind::list;
    };
    CallSlots site;
    const std::size_t place = is_list(0) ? 1 : 0;
    if (place == 1) {
        site.results = parameters_of(decoder, decoder.operand(0));
    }
    if (is_list(place + 1)) {
        site.arguments = parameters_of(decoder, decoder.operand(place + 1));
    }
    const ptx::Operand& function = decoder.operand(place);
    const Routine* callee = decoder.operands.routine_named(function.name);
    if (callee && !callee->source->is_defined && callee->builtin == Routine::Builtin::none) {
        throw Unsupported{describe_missing(function.name)};
    }
    decoder.add_input(function, u64_type);
    decoder.op.target = static_cast<U32>(decoder.program.calls.size());
    decoder.program.calls.push_back(std::move(site));
}

/// The inputs are the barrier's number, its thread count or 0, and a predicate to reduce.
void decode_barrier(Decoder& decoder) {
    Op& op = decoder.op;
    decoder.take_any({Modifier::cta, Modifier::aligned, Modifier::sync});
    const bool reduces = decoder.take(Modifier::red);
    if (reduces) {
        op.barrier = decoder.take(Modifier::popc)  ? BarrierKind::count
                     : decoder.take(Modifier::or_) ? BarrierKind::any
                                                   : BarrierKind::all;
        decoder.take(Modifier::and_);
        decoder.add_output(decoder.operand(0), decoder.type());
    } else if (decoder.take(Modifier::arrive)) {
        op.barrier = BarrierKind::arrive;
    }
    const std::size_t first = reduces ? 1 : 0;
    decoder.add_input(decoder.operand(first), u32_type);
    if (decoder.text.operands.size() == (reduces ? 4 : 2)) {
        decoder.add_input(decoder.operand(first + 1), u32_type);
    } else {
        decoder.add_input(decoder.operands.constant(0, u32_type));
    }
    if (reduces) {
        decoder.add_input(decoder.text.operands.back(), predicate_type);
        if (op.in[2].wide) {
            throw Unsupported{};
        }
    }
}

bool decode_jump(Decoder& decoder) {
    static const std::map<Opcode, Flow> flows = {
        {Opcode::bra, Flow::branch}, {Opcode::brx, Flow::indexed_branch},
        {Opcode::call, Flow::call},  {Opcode::ret, Flow::ret},
        {Opcode::exit, Flow::exit},  {Opcode::trap, Flow::trap},
        {Opcode::brkpt, Flow::trap}};
    const auto found = flows.find(decoder.text.opcode);
    if (found == flows.end()) {
        return false;
    }
    decoder.op.flow = found->second;
    decoder.take_any({Modifier::uni, Modifier::idx});
    if (decoder.op.flow == Flow::call) {
        decode_call(decoder);
    } else if (decoder.op.flow == Flow::branch) {
        decoder.operand(0); // The labels are resolved once the code is laid out.
    } else if (decoder.op.flow == Flow::indexed_branch) {
        decoder.add_input(decoder.operand(0), u32_type);
        decoder.operand(1);
    }
    return true;
}

} // namespace

bool decode_control(Decoder& decoder) {
    const Opcode opcode = decoder.text.opcode;
    Op& op = decoder.op;
    if ((opcode == Opcode::bar || opcode == Opcode::barrier) && !decoder.text.has(Modifier::warp)) {
        if (decoder.text.has(Modifier::cluster)) {
            throw Unsupported{"thread block clusters", true};
        }
        op.flow = Flow::barrier;
        decode_barrier(decoder);
    } else if (opcode == Opcode::membar || opcode == Opcode::fence) {
        decoder.take_any({Modifier::sc, Modifier::acq_rel, Modifier::acquire, Modifier::release});
        op.memory.scope = take_scope(decoder);
        op.run = fence_memory;
    } else if (opcode == Opcode::nanosleep) {
        decoder.add_input(decoder.operand(0), u32_type);
        op.run = sleep_for_ticks;
    } else if (opcode == Opcode::prefetch || opcode == Opcode::prefetchu) {
        decoder.ignore_suffixes(); // There is no cache to fill.
        op.run = do_nothing;
    } else {
        return decode_jump(decoder);
    }
    return true;
}

} // namespace gridscope::sim
