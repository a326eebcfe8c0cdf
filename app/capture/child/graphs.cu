// CUDA graphs for a captured program. A node is a call that was kept back, and launching a graph
// sends its calls in an order that its edges allow. Each further branch gets a stream of its own.

#include "conversation.h"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstring>
#include <list>
#include <map>
#include <mutex>
#include <set>
#include <vector>

using namespace gridscope::capture;
using namespace gridscope::capture::message;

struct CUgraphNode_st {
    Envelope call; ///< A StreamHint for an empty node.
    std::vector<std::vector<char>> arguments;
    std::vector<cudaGraphNode_t> after; ///< Nodes of the graph that it was first added to.
    cudaGraphNode_t original;
    StreamHandle branch{}; ///< Once instantiated. Null for the stream that launches the graph.
    EventHandle done{};    ///< Where another branch waits for it.
};
struct CUgraph_st {
    std::list<CUgraphNode_st> nodes;
    bool is_spoilt = false;
};
struct CUgraphExec_st : CUgraph_st {
    std::vector<StreamHandle> branches;
    EventHandle meeting{}; ///< At which they fork and join.
};

namespace {

Address at(const void* pointer) {
    return reinterpret_cast<Address>(pointer);
}

cudaError_t fail(const char* function, cudaError_t status) {
    return cudaError_t(send_call(function, FailCall{status}));
}

cudaError_t refuse(const char* function, const char* feature) {
    return cudaError_t(send_call(function, Unsupported{{at(feature), strlen(feature)}}));
}

template <class Message> bool is(const Envelope& envelope) {
    return envelope.number == number_of<Message>;
}

template <class Message, class Visit> bool visit_if(Envelope& envelope, Visit visit) {
    if (!is<Message>(envelope)) {
        return false;
    }
    Message message = envelope.get<Message>();
    visit(message);
    envelope.put(message);
    return true;
}

/// Visits the stream of a call that can be a node. Returns whether it is one.
template <class Visit> bool visit_stream(Envelope& call, Visit visit) {
    const auto own = [&](auto& message) { visit(message.stream); };
    const auto submitted = [&](auto& message) { visit(message.submission.stream); };
    return visit_if<LaunchKernel>(call, own) || visit_if<LaunchHostFunction>(call, own) ||
           visit_if<StreamHint>(call, own) || visit_if<Memcpy>(call, submitted) ||
           visit_if<MemcpySymbol>(call, submitted) || visit_if<Memset>(call, submitted);
}

/// A kernel's arguments are copied now, as CUDA does.
cudaError_t set_call(CUgraphNode_st& node, const Envelope& call) {
    node.call = call;
    node.arguments.clear();
    if (!is<LaunchKernel>(call)) {
        return cudaSuccess;
    }
    const LaunchKernel launch = call.get<LaunchKernel>();
    ArgumentSizes sizes{};
    Envelope question = call;
    question.put(GetArgumentSizes{&sizes, launch.stub});
    const auto status = cudaError_t(resend(question));
    for (uint32_t i = 0; i < sizes.count; ++i) {
        const char* bytes = reinterpret_cast<char**>(launch.arguments)[i];
        node.arguments.emplace_back(bytes, bytes + sizes.bytes[i]);
    }
    return status;
}

cudaError_t add_node(cudaGraphNode_t* into, cudaGraph_t graph, const cudaGraphNode_t* after,
                     size_t count, const Envelope& call) {
    if (into == nullptr || graph == nullptr || (count > 0 && after == nullptr)) {
        return fail(call.function, cudaErrorInvalidValue);
    }
    CUgraphNode_st& node = graph->nodes.emplace_back();
    node.after.assign(after, after + count);
    *into = node.original = &node;
    return set_call(node, call);
}

template <class Message> Envelope call_of(const char* function, const Message& message) {
    Envelope contents = {};
    contents.put(message);
    return from_here(function, contents);
}

Envelope kernel_call(const char* function, const cudaKernelNodeParams& plan) {
    return call_of(function, LaunchKernel{at(plan.func),
                                          {plan.gridDim.x, plan.gridDim.y, plan.gridDim.z},
                                          {plan.blockDim.x, plan.blockDim.y, plan.blockDim.z},
                                          at(plan.kernelParams),
                                          plan.sharedMemBytes});
}

/// Puts each node after those that it depends on. False if they form a circle.
bool sort_nodes(std::list<CUgraphNode_st>& nodes) {
    std::list<CUgraphNode_st> sorted;
    std::set<cudaGraphNode_t> done;
    while (!nodes.empty()) {
        const auto ready = std::find_if(nodes.begin(), nodes.end(), [&](const auto& node) {
            return std::all_of(node.after.begin(), node.after.end(),
                               [&](cudaGraphNode_t other) { return done.count(other) > 0; });
        });
        if (ready == nodes.end()) {
            return false;
        }
        done.insert(ready->original);
        sorted.splice(sorted.end(), nodes, ready);
    }
    nodes.swap(sorted);
    return true;
}

/// A node goes on in the stream of one that it depends on, unless another node already has.
void assign_branches(CUgraphExec_st& ready) {
    const auto create = [](auto message) { send_call("cudaGraphInstantiate", message); };
    std::map<cudaGraphNode_t, CUgraphNode_st*> own;
    std::set<cudaGraphNode_t> tips;
    for (CUgraphNode_st& node : ready.nodes) {
        const auto followed =
            std::find_if(node.after.begin(), node.after.end(),
                         [&](cudaGraphNode_t other) { return tips.erase(other); });
        if (followed != node.after.end()) {
            node.branch = own[*followed]->branch;
        } else if (!own.empty()) {
            create(StreamCreate{&node.branch, cudaStreamNonBlocking});
            ready.branches.push_back(node.branch);
        }
        for (cudaGraphNode_t& other : node.after) {
            other = own[other];
            if (other->branch != node.branch && other->done == EventHandle{}) {
                create(EventCreate{&other->done, cudaEventDisableTiming});
            }
        }
        own[node.original] = &node;
        tips.insert(node.original);
    }
    if (!ready.branches.empty()) {
        create(EventCreate{&ready.meeting, cudaEventDisableTiming});
    }
}

class StreamCaptures final : public CallRecorder {
public:
    bool is_capturing(StreamHandle stream) override {
        const std::lock_guard<std::recursive_mutex> held(lock_);
        return streams_.count(stream) > 0;
    }

    bool begin(StreamHandle stream) {
        const std::lock_guard<std::recursive_mutex> held(lock_);
        current = this;
        return !is_capturing(stream) && streams_.emplace(stream, Front{new CUgraph_st}).second;
    }

    /// Null if the stream is not being captured.
    cudaGraph_t end(StreamHandle stream) {
        const std::lock_guard<std::recursive_mutex> held(lock_);
        const cudaGraph_t graph = is_capturing(stream) ? streams_[stream].graph : nullptr;
        leave(streams_, graph);
        leave(events_, graph);
        return graph;
    }

    /// A graph's memory has one address in all its launches, so it is allocated now and never
    /// freed.
    cudaError_t allocate(const char* function, void** into, size_t size) {
        const std::lock_guard<std::recursive_mutex> held(lock_);
        current = this;
        const auto status =
            cudaError_t(resend(call_of(function, Malloc{into, size, MemoryKind::device})));
        if (status == cudaSuccess) {
            graph_memory_.insert(at(*into));
        }
        return status;
    }

    bool takes(const Envelope& envelope, int64_t& answer) override {
        const std::lock_guard<std::recursive_mutex> held(lock_);
        return takes_memory(envelope, answer) ||
               (!streams_.empty() && (takes_work(envelope, answer) || takes_event(envelope) ||
                                      rejects(envelope, answer)));
    }

private:
    /// The nodes that whatever is captured next depends on.
    struct Front {
        cudaGraph_t graph = nullptr;
        std::vector<cudaGraphNode_t> last;
    };

    template <class Map> static void leave(Map& members, cudaGraph_t graph) {
        for (auto member = members.begin(); member != members.end();) {
            member = member->second.graph == graph ? members.erase(member) : std::next(member);
        }
    }

    bool takes_memory(const Envelope& call, int64_t& answer) {
        if (const auto asked = call.get<Malloc>();
            is<Malloc>(call) && is_capturing(asked.submission.stream)) {
            answer =
                allocate(call.function, reinterpret_cast<void**>(asked.into.address), asked.size);
            return true;
        }
        const auto asked = call.get<Free>();
        if (!is<Free>(call) || graph_memory_.count(asked.memory) == 0) {
            return false;
        }
        answer = asked.submission.is_async ? 0 : send_call(call.function, DeviceSynchronize{});
        return true;
    }

    bool takes_work(Envelope call, int64_t& answer) {
        StreamHandle stream{};
        if (!visit_stream(call, [&](StreamHandle given) { stream = given; }) ||
            !is_capturing(stream)) {
            return false;
        }
        Front& front = streams_[stream];
        if (is<LaunchHostFunction>(call) && call.get<LaunchHostFunction>().function == nullptr) {
            answer = spoil(front.graph, call);
            return true;
        }
        cudaGraphNode_t added = nullptr;
        answer = add_node(&added, front.graph, front.last.data(), front.last.size(), call);
        front.last = {added};
        return true;
    }

    /// A stream that waits for an event of a capture joins it.
    bool takes_event(const Envelope& call) {
        if (const auto record = call.get<EventRecord>();
            is<EventRecord>(call) && is_capturing(record.stream)) {
            events_[record.event] = streams_[record.stream];
            return true;
        }
        const auto wait = call.get<StreamWaitEvent>();
        if (!is<StreamWaitEvent>(call) || events_.count(wait.event) == 0) {
            return false;
        }
        const Front& awaited = events_[wait.event];
        Front& front = streams_[wait.stream];
        front.graph = awaited.graph;
        front.last.insert(front.last.end(), awaited.last.begin(), awaited.last.end());
        return true;
    }

    bool rejects(const Envelope& call, int64_t& answer) {
        if ((is<BlasCall>(call) && is_capturing(call.get<BlasCall>().stream)) ||
            (is<LibraryOutput>(call) && is_capturing(call.get<LibraryOutput>().stream)) ||
            (is<Free>(call) && is_capturing(call.get<Free>().submission.stream))) {
            answer = refuse(call.function, "a stream that is being captured");
        } else if (is<DeviceSynchronize>(call)) {
            answer = spoil(streams_.begin()->second.graph, call);
        } else if (is<StreamSynchronize>(call) &&
                   is_capturing(call.get<StreamSynchronize>().stream)) {
            answer = spoil(streams_[call.get<StreamSynchronize>().stream].graph, call);
        } else {
            return false;
        }
        return true;
    }

    static cudaError_t spoil(cudaGraph_t graph, const Envelope& call) {
        graph->is_spoilt = true;
        return fail(call.function, cudaErrorStreamCaptureUnsupported);
    }

    std::recursive_mutex lock_;
    std::map<StreamHandle, Front> streams_;
    std::map<EventHandle, Front> events_;
    std::set<Address> graph_memory_;
};

/// Never destroyed, since a global object may call CUDA as the program ends.
StreamCaptures& captures() {
    static StreamCaptures* all = new StreamCaptures;
    return *all;
}

} // namespace

// Capturing a stream.

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
    if (stream == nullptr || stream == cudaStreamLegacy) {
        return fail(__func__, cudaErrorStreamCaptureUnsupported);
    }
    return captures().begin(StreamHandle(at(stream))) ? cudaSuccess
                                                      : fail(__func__, cudaErrorIllegalState);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* into) {
    *into = captures().end(StreamHandle(at(stream)));
    if (*into != nullptr && (*into)->is_spoilt) {
        delete *into;
        *into = nullptr;
        return fail(__func__, cudaErrorStreamCaptureInvalidated);
    }
    return *into != nullptr ? cudaSuccess : fail(__func__, cudaErrorIllegalState);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* into) {
    *into = captures().is_capturing(StreamHandle(at(stream))) ? cudaStreamCaptureStatusActive
                                                              : cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

// Building a graph by hand.

cudaError_t cudaGraphCreate(cudaGraph_t* into, unsigned) {
    *into = new CUgraph_st;
    return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t* into, cudaGraph_t graph) {
    *into = new CUgraph_st(*graph);
    std::map<cudaGraphNode_t, cudaGraphNode_t> twins;
    for (CUgraphNode_st& node : (*into)->nodes) {
        twins[node.original] = &node;
        node.original = &node;
    }
    for (CUgraphNode_st& node : (*into)->nodes) {
        for (cudaGraphNode_t& other : node.after) {
            other = twins[other];
        }
    }
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    delete graph;
    return cudaSuccess;
}

#define ADD_NODE(name, ...)                                                                        \
    cudaError_t name(cudaGraphNode_t* into, cudaGraph_t graph, const cudaGraphNode_t* after,       \
                     size_t count, ##__VA_ARGS__)

ADD_NODE(cudaGraphAddEmptyNode) {
    return add_node(into, graph, after, count, call_of(__func__, StreamHint{}));
}

ADD_NODE(cudaGraphAddMemAllocNode, cudaMemAllocNodeParams* plan) {
    const cudaError_t status = captures().allocate(__func__, &plan->dptr, plan->bytesize);
    return status != cudaSuccess ? status : cudaGraphAddEmptyNode(into, graph, after, count);
}

ADD_NODE(cudaGraphAddMemFreeNode, void*) {
    return cudaGraphAddEmptyNode(into, graph, after, count);
}

ADD_NODE(cudaGraphAddKernelNode, const cudaKernelNodeParams* plan) {
    return add_node(into, graph, after, count, kernel_call(__func__, *plan));
}

ADD_NODE(cudaGraphAddHostNode, const cudaHostNodeParams* plan) {
    return add_node(into, graph, after, count,
                    call_of(__func__, LaunchHostFunction{{}, 0, plan->fn, plan->userData}));
}

ADD_NODE(cudaGraphAddMemcpyNode1D, void* to, const void* from, size_t size, cudaMemcpyKind kind) {
    return add_node(
        into, graph, after, count,
        call_of(__func__,
                Memcpy{at(to), size, at(from), size, size, 1, CopyDirection(kind), {{}, true}}));
}

ADD_NODE(cudaGraphAddMemcpyNode, const cudaMemcpy3DParms* plan) {
    const cudaExtent& size = plan->extent;
    if (plan->srcArray != nullptr || plan->dstArray != nullptr || size.depth > 1 ||
        plan->srcPos.z + plan->dstPos.z > 0) {
        return refuse(__func__, "a CUDA array or a depth");
    }
    const auto start = [](const cudaPitchedPtr& memory, const cudaPos& place) {
        return at(memory.ptr) + place.y * memory.pitch + place.x;
    };
    return add_node(into, graph, after, count,
                    call_of(__func__, Memcpy{start(plan->dstPtr, plan->dstPos),
                                             std::max(plan->dstPtr.pitch, size.width),
                                             start(plan->srcPtr, plan->srcPos),
                                             std::max(plan->srcPtr.pitch, size.width),
                                             size.width,
                                             size.height,
                                             CopyDirection(plan->kind),
                                             {{}, true}}));
}

ADD_NODE(cudaGraphAddMemsetNode, const cudaMemsetParams* plan) {
    const unsigned byte = plan->value & 0xff;
    for (unsigned nth = 1; nth < plan->elementSize && nth < 4; ++nth) {
        if ((plan->value >> 8 * nth & 0xff) != byte) {
            return refuse(__func__, "a value whose bytes differ");
        }
    }
    const size_t width = plan->width * plan->elementSize;
    return add_node(into, graph, after, count,
                    call_of(__func__, Memset{at(plan->dst),
                                             std::max(plan->pitch, width),
                                             int(byte),
                                             width,
                                             plan->height,
                                             {{}, true}}));
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to,
#if CUDART_VERSION >= 13000
                                     const cudaGraphEdgeData*,
#endif
                                     size_t count) {
    for (size_t i = 0; i < count; ++i) {
        to[i]->after.push_back(from[i]);
    }
    return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* into, size_t* count) {
    size_t given = 0;
    for (CUgraphNode_st& node : graph->nodes) {
        if (into != nullptr && given < *count) {
            into[given++] = &node;
        }
    }
    *count = into != nullptr ? given : graph->nodes.size();
    return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* plan) {
    return set_call(*node, kernel_call(__func__, *plan));
}

// Running one.

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* into, cudaGraph_t graph, unsigned long long) {
    if (graph == nullptr) {
        return fail(__func__, cudaErrorInvalidValue);
    }
    CUgraphExec_st ready{*graph};
    if (!sort_nodes(ready.nodes)) {
        return fail(__func__, cudaErrorInvalidValue);
    }
    *into = new CUgraphExec_st(ready);
    assign_branches(**into);
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* into, cudaGraph_t graph,
                                          unsigned long long flags) {
    return cudaGraphInstantiate(into, graph, flags);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t ready, cudaGraphNode_t original,
                                             const cudaKernelNodeParams* plan) {
    for (CUgraphNode_st& node : ready->nodes) {
        if (node.original == original) {
            return set_call(node, kernel_call(__func__, *plan));
        }
    }
    return fail(__func__, cudaErrorInvalidValue);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t ready, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* result) {
    std::list<CUgraphNode_st> nodes = graph->nodes;
    const bool is_alike =
        sort_nodes(nodes) && std::equal(nodes.begin(), nodes.end(), ready->nodes.begin(),
                                        ready->nodes.end(), [](const auto& one, const auto& other) {
                                            return one.call.number == other.call.number;
                                        });
    *result = {is_alike ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged};
    if (!is_alike) {
        return fail(__func__, cudaErrorGraphExecUpdateFailure);
    }
    auto newer = nodes.begin();
    for (CUgraphNode_st& node : ready->nodes) {
        node.call = newer->call;
        node.arguments = (newer++)->arguments;
    }
    return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t, cudaStream_t stream) {
    return cudaError_t(send_call(__func__, StreamHint{StreamHandle(at(stream))}));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
    if (ready == nullptr || captures().is_capturing(StreamHandle(at(stream)))) {
        return ready == nullptr ? fail(__func__, cudaErrorInvalidValue)
                                : refuse(__func__, "a stream that is being captured");
    }
    const auto trunk = StreamHandle(at(stream));
    const auto send = [](auto message) { send_call("cudaGraphLaunch", message); };
    for (const StreamHandle branch : ready->branches) {
        send(EventRecord{ready->meeting, trunk});
        send(StreamWaitEvent{branch, ready->meeting});
    }
    for (CUgraphNode_st& node : ready->nodes) {
        const StreamHandle branch = node.branch == StreamHandle{} ? trunk : node.branch;
        for (const cudaGraphNode_t other : node.after) {
            if (other->branch != node.branch) {
                send(StreamWaitEvent{branch, other->done});
            }
        }
        Envelope call = node.call;
        visit_stream(call, [&](StreamHandle& own) { own = branch; });
        std::vector<void*> arguments;
        for (std::vector<char>& argument : node.arguments) {
            arguments.push_back(argument.data());
        }
        visit_if<LaunchKernel>(
            call, [&](LaunchKernel& launch) { launch.arguments = at(arguments.data()); });
        if (const int64_t status = resend(call); status != cudaSuccess) {
            return cudaError_t(status);
        }
        visit_if<LaunchHostFunction>(call,
                                     [](LaunchHostFunction& host) { host.function(host.data); });
        if (node.done != EventHandle{}) {
            send(EventRecord{node.done, branch});
        }
    }
    for (const StreamHandle branch : ready->branches) {
        send(EventRecord{ready->meeting, branch});
        send(StreamWaitEvent{trunk, ready->meeting});
    }
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) {
    for (size_t nth = 0; ready != nullptr && nth < ready->branches.size(); ++nth) {
        send_call(__func__, StreamDestroy{ready->branches[nth]});
    }
    delete ready;
    return cudaSuccess;
}
