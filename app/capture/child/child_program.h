#pragma once

#include "capture/api/cuda_status.h"
#include "capture/capture.h"
#include "capture/child/messages.h"
#include "platform/child_process.h"

#include <optional>
#include <span>
#include <type_traits>

namespace gridscope::capture {

struct ChildEnding {
    int status = 0;     ///< 128 + N after signal N.
    std::string signal; ///< "Segmentation fault"; empty if it exited by itself.
    std::optional<message::Envelope> last_words; ///< A Crash, if it could still send one.
};

/// The running program, as gridscope's end of the conversation. Its calls throw ProcessEnded, or
/// Cancelled when the job is.
class ChildProgram {
public:
    /// `printed` gets its output; while it is quiet, an empty piece a few times a second.
    ChildProgram(const std::filesystem::path& program, const ProgramPlan& request, const Job& job,
                 std::function<void(std::string_view)> printed);

    /// All that it printed before the call has been passed on by the time that this returns.
    message::Envelope next_call();
    void answer(std::int64_t value);

    // Between a call and its answer.
    void read(Address from, std::span<std::byte> into);
    void write(Address to, std::span<const std::byte> bytes);
    bool map(Address address, std::uint64_t size);
    void unmap(Address address, std::uint64_t size);
    /// Moves mapped bytes here, so that they are never held twice. Null, with nothing changed, if
    /// another thread of the program could miss them.
    std::shared_ptr<Bytes> borrow(Address from, std::uint64_t size);
    void give_back(Address to, Bytes bytes);
    /// In place of those that it had.
    void guard(std::span<const message::Guard> guards);
    message::Surroundings surroundings_of(Address address);
    std::string text(message::Characters characters);
    template <class Value> Value get(Address from) {
        Value value{};
        read(from, std::as_writable_bytes(std::span(&value, 1)));
        return value;
    }
    /// Does nothing where the program gave a null pointer.
    template <class Value> void put(Out<Value> to, const std::type_identity_t<Value>& value) {
        if (to) {
            write(to.address, std::as_bytes(std::span(&value, 1)));
        }
    }
    /// For a call whose one job is this result, and which therefore refuses a null pointer.
    template <class Value>
    CudaStatus give(Out<Value> to, const std::type_identity_t<Value>& value) {
        put(to, value);
        return to ? CudaStatus::success : CudaStatus::invalid_value;
    }

    /// Blocks until it has gone by itself.
    void wait() { process_.wait(job_); }
    /// Kills what is left of it and of its own children.
    const ChildEnding& end();

private:
    void reply(const message::Reply& step);

    const Job& job_;
    ChildProcess process_;
    std::optional<ChildEnding> ending_;
};

} // namespace gridscope::capture
