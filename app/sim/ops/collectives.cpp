// What the lanes of a warp do together. By the time one of these runs, every lane that it names
// has put its first input and its mask in the warp's Exchange, or has exited.

#include "sim/ops/collectives.h"

#include "sim/decode/decoder.h"
#include "sim/exec/block.h"
#include "sim/host_cpu.h"

namespace gridscope::sim {
namespace {

Mask members_for(const Warp& warp, U32 lane) {
    return (warp.exchange.members[lane] | lane_bit(lane)) & warp.live;
}

/// Calls `visit(members, lanes)` for each group of lanes that give the same mask.
template <class Visit> void each_group(const Warp& warp, Mask lanes, Visit visit) {
    while (lanes != 0) {
        const Mask given = warp.exchange.members[lowest_lane(lanes)];
        const Mask group =
            lanes & lanes_where([&](U32 lane) { return warp.exchange.members[lane] == given; });
        visit(given | group, group);
        lanes &= ~group;
    }
}

void set_all(Warp& warp, Reg output, Mask lanes, U64 value) {
    Lanes<U64> values;
    values.fill(value);
    warp.write(output, values, lanes);
}

enum class Shuffle : std::uint8_t { up, down, butterfly, indexed };

/// `warp_size` where the source is out of range.
template <Shuffle Mode> U32 shuffle_source(U32 lane, U32 operand, U32 shape) {
    const U32 distance = operand & 31;
    const U32 segment = shape >> 8 & 31;
    const U32 limit = (lane & segment) | (shape & 31 & ~segment);
    const U32 from = Mode == Shuffle::up          ? lane - distance
                     : Mode == Shuffle::down      ? lane + distance
                     : Mode == Shuffle::butterfly ? lane ^ distance
                                                  : (lane & segment) | (distance & ~segment);
    const bool in_range = Mode == Shuffle::up ? lane >= limit + distance : from <= limit;
    return in_range ? from : warp_size;
}

template <Shuffle Mode> std::optional<U32> source_lane(const Op& op, const Warp& warp, U32 lane) {
    const U32 from = shuffle_source<Mode>(lane, static_cast<U32>(warp.get(op.in[1], lane)),
                                          static_cast<U32>(warp.get(op.in[2], lane)));
    return from < warp_size ? std::optional(from) : std::nullopt;
}

struct ShuffleRoutes {
    Lanes<U32> sources; ///< A lane whose source is out of range keeps its own value.
    Lanes<U32> in_range;
};

template <Shuffle Mode>
ShuffleRoutes shuffle_routes(const Lanes<U32>& operands, const Lanes<U32>& shapes) {
    ShuffleRoutes routes;
    for (U32 lane = 0; lane < warp_size; ++lane) {
        const U32 from = shuffle_source<Mode>(lane, operands[lane], shapes[lane]);
        routes.in_range[lane] = from < warp_size ? 1 : 0;
        routes.sources[lane] = from < warp_size ? from : lane;
    }
    return routes;
}

/// The usual case, in loops that are vectorised. False where the shuffle is not of that kind.
template <Shuffle Mode> bool shuffle_whole_warp(const Op& op, Warp& warp) {
    Mask common = all_lanes;
    for (const Mask members : warp.exchange.members) {
        common &= members;
    }
    if (common != all_lanes || op.in[1].wide || op.in[2].wide || op.out[0].wide || op.out[1].wide) {
        return false;
    }
    const auto [sources, in_range] =
        shuffle_routes<Mode>(warp.row<U32>(op.in[1]), warp.row<U32>(op.in[2]));
    Lanes<U32>& results = warp.row<U32>(op.out[0]);
    for (U32 lane = 0; lane < warp_size; ++lane) {
        results[lane] = static_cast<U32>(warp.exchange.values[sources[lane]]);
    }
    if (op.out_count == 2) {
        warp.row<U32>(op.out[1]) = in_range;
    }
    return true;
}

template <Shuffle Mode> void shuffle(const Op& op, Warp& warp, Mask lanes) {
    static const auto whole = for_this_cpu<shuffle_whole_warp<Mode>, VectorWidth::avx2>();
    if (lanes == all_lanes && whole(op, warp)) {
        return;
    }
    for (const U32 lane : EachLane{lanes}) {
        const std::optional<U32> source = source_lane<Mode>(op, warp, lane);
        const U32 from = source.value_or(lane);
        // What a lane outside the mask gives is undefined; here it is 0.
        warp.set(op.out[0], lane,
                 has_lane(members_for(warp, lane), from) ? warp.exchange.values[from] : 0);
        if (op.out_count == 2) {
            warp.set(op.out[1], lane, source.has_value());
        }
    }
}

/// `op.function` is given the lanes that said yes, and all that voted.
void vote(const Op& op, Warp& warp, Mask lanes) {
    const Mask yes = lanes_where([&](U32 lane) { return warp.exchange.values[lane] != 0; });
    each_group(warp, lanes, [&](Mask members, Mask group) {
        members &= warp.live;
        set_all(warp, op.out[0], group, op.function(op, {yes & members, members}));
    });
}

template <bool All> void match(const Op& op, Warp& warp, Mask lanes) {
    const Lanes<U64>& values = warp.exchange.values;
    for (const U32 lane : EachLane{lanes}) {
        const Mask members = members_for(warp, lane);
        const Mask same =
            members & lanes_where([&](U32 other) { return values[other] == values[lane]; });
        warp.set(op.out[0], lane, All && same != members ? 0 : same);
        if (op.out_count == 2) {
            warp.set(op.out[1], lane, same == members);
        }
    }
}

void reduce_lanes(const Op& op, Warp& warp, Mask lanes) {
    each_group(warp, lanes, [&](Mask members, Mask group) {
        const U32 first = lowest_lane(group);
        U64 result = warp.exchange.values[first];
        for (const U32 lane : EachLane{members & warp.live & ~lane_bit(first)}) {
            result = op.function(op, {result, warp.exchange.values[lane]});
        }
        set_all(warp, op.out[0], group, result);
    });
}

void sync_lanes(const Op& /*op*/, Warp& warp, Mask lanes) {
    each_group(warp, lanes, [&](Mask members, Mask /*group*/) {
        for (Observer* observer : warp.block.observers.of(Event::synchronised_warp)) {
            observer->synchronised_warp(warp, members);
        }
    });
}

void active_mask(const Op& op, Warp& warp, Mask lanes) {
    set_all(warp, op.out[0], lanes, lanes);
}

/// Whether each of the warps has the same values in the register as `like`.
bool is_same_in(Mask warps, const Lanes<U32>* rows, const Lanes<U32>& like) {
    U32 differences = 0;
    for (const U32 warp : EachLane{warps}) {
        for (U32 lane = 0; lane < warp_size; ++lane) {
            differences |= rows[warp][lane] ^ like[lane];
        }
    }
    return differences == 0;
}

bool names_all_lanes(const Op& op, Warp& first, Mask warps) {
    Lanes<U32> all;
    all.fill(all_lanes);
    return is_same_in(warps, &first.row<U32>(op.in[op.in_count - 1U]), all);
}

template <Shuffle Mode> bool shuffle_whole_warps(const Op& op, Warp& first, Mask warps) {
    const Lanes<U32>* const operands = &first.row<U32>(op.in[1]);
    const Lanes<U32>* const shapes = &first.row<U32>(op.in[2]);
    const U32 lowest = lowest_lane(warps);
    if (!names_all_lanes(op, first, warps) || !is_same_in(warps, operands, operands[lowest]) ||
        !is_same_in(warps, shapes, shapes[lowest])) {
        return false;
    }
    const auto [sources, in_range] = shuffle_routes<Mode>(operands[lowest], shapes[lowest]);
    for (const U32 warp : EachLane{warps}) {
        const Lanes<U32> values = (&first.row<U32>(op.in[0]))[warp];
        Lanes<U32>& results = (&first.row<U32>(op.out[0]))[warp];
        GRIDSCOPE_INDEPENDENT_LANES
        for (U32 lane = 0; lane < warp_size; ++lane) {
            results[lane] = values[sources[lane]];
        }
        if (op.out_count == 2) {
            (&first.row<U32>(op.out[1]))[warp] = in_range;
        }
    }
    return true;
}

bool vote_in_whole_warps(const Op& op, Warp& first, Mask warps) {
    if (!names_all_lanes(op, first, warps)) {
        return false;
    }
    for (const U32 warp : EachLane{warps}) {
        const Lanes<U32>& votes = (&first.row<U32>(op.in[0]))[warp];
        const Mask set = lanes_where([&](U32 lane) { return votes[lane] != 0; });
        (&first.row<U32>(op.out[0]))[warp].fill(
            static_cast<U32>(op.function(op, {op.in[0].negated ? ~set : set, all_lanes})));
    }
    return true;
}

bool sync_whole_warps(const Op& /*op*/, Warp& /*first*/, Mask /*warps*/) {
    return true;
}

struct CollectiveForm {
    Handler run;
    LaneFunction function = nullptr;
};

CollectiveForm collective_for(const Operation& operation) {
    using X = const LaneInputs&;
    using O = const Op&;
    static const std::map<Operation, CollectiveForm> forms = {
        {{Opcode::shfl, {Modifier::up}}, {shuffle<Shuffle::up>}},
        {{Opcode::shfl, {Modifier::down}}, {shuffle<Shuffle::down>}},
        {{Opcode::shfl, {Modifier::bfly}}, {shuffle<Shuffle::butterfly>}},
        {{Opcode::shfl, {Modifier::idx}}, {shuffle<Shuffle::indexed>}},
        {{Opcode::vote, {Modifier::ballot}}, {vote, [](O, X x) { return x.a; }}},
        {{Opcode::vote, {Modifier::any}}, {vote, [](O, X x) { return U64{x.a != 0}; }}},
        {{Opcode::vote, {Modifier::all}}, {vote, [](O, X x) { return U64{x.a == x.b}; }}},
        {{Opcode::vote, {Modifier::uni}},
         {vote, [](O, X x) { return U64{x.a == 0 || x.a == x.b}; }}},
        {{Opcode::match, {Modifier::any}}, {match<false>}},
        {{Opcode::match, {Modifier::all}}, {match<true>}},
        {{Opcode::bar, {Modifier::warp}}, {sync_lanes}},
    };
    if (const auto found = forms.find(operation); found != forms.end()) {
        return found->second;
    }
    if (operation.opcode == Opcode::redux && operation.modifiers.size() == 1) {
        return {reduce_lanes, integer_reduction(operation.modifiers[0])};
    }
    throw Unsupported{};
}

} // namespace

std::optional<U32> shuffled_lane(const Op& op, const Warp& warp, U32 lane) {
    return op.source->has(Modifier::up)     ? source_lane<Shuffle::up>(op, warp, lane)
           : op.source->has(Modifier::down) ? source_lane<Shuffle::down>(op, warp, lane)
           : op.source->has(Modifier::bfly) ? source_lane<Shuffle::butterfly>(op, warp, lane)
                                            : source_lane<Shuffle::indexed>(op, warp, lane);
}

WholeWarpsFunction whole_warps_form(const Op& op) {
    static const std::map<Handler, WholeWarpsFunction> forms{
        {shuffle<Shuffle::up>, for_this_cpu<shuffle_whole_warps<Shuffle::up>>()},
        {shuffle<Shuffle::down>, for_this_cpu<shuffle_whole_warps<Shuffle::down>>()},
        {shuffle<Shuffle::butterfly>, for_this_cpu<shuffle_whole_warps<Shuffle::butterfly>>()},
        {shuffle<Shuffle::indexed>, for_this_cpu<shuffle_whole_warps<Shuffle::indexed>>()},
        {vote, for_this_cpu<vote_in_whole_warps>()},
        {sync_lanes, sync_whole_warps}};
    const auto found = op.flow == Flow::collective ? forms.find(op.run) : forms.end();
    return found == forms.end() || std::ranges::any_of(op.in, &Reg::wide) ||
                   std::ranges::any_of(op.out, &Reg::wide)
               ? nullptr
               : found->second;
}

bool decode_collective(Decoder& decoder) {
    const Opcode opcode = decoder.text.opcode;
    Op& op = decoder.op;
    if (opcode == Opcode::activemask) {
        decoder.bind(u32_type, {});
        op.run = active_mask;
        return true;
    }
    static const std::map<Opcode, std::size_t> operand_counts = {{Opcode::shfl, 5},
                                                                 {Opcode::vote, 3},
                                                                 {Opcode::match, 3},
                                                                 {Opcode::redux, 3},
                                                                 {Opcode::bar, 1}};
    const auto count = operand_counts.find(opcode);
    if (count == operand_counts.end()) {
        return false;
    }
    if (!decoder.take(Modifier::sync) || decoder.text.operands.size() != count->second ||
        decoder.has_real_type()) {
        throw Unsupported{};
    }
    const CollectiveForm form = collective_for(decoder.take_operation());
    op.flow = Flow::collective;
    op.run = form.run;
    op.function = form.function;
    if (opcode != Opcode::bar) {
        for (const ptx::Operand& output : decoder.parts(0)) {
            decoder.add_output(output, u32_type);
        }
        decoder.add_input(decoder.operand(1),
                          opcode == Opcode::vote ? predicate_type : decoder.type());
    }
    for (std::size_t nth = opcode == Opcode::bar ? 0 : 2; nth < count->second; ++nth) {
        decoder.add_input(decoder.operand(nth), u32_type);
    }
    return true;
}

} // namespace gridscope::sim
