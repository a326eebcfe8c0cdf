#include "capture/child/child_program.h"

#include <sys/mman.h>
#include <unistd.h>

#include <utility>

namespace gridscope::capture {
namespace {

using ReplyAction = message::Reply::Action;

static_assert(message::calls_descriptor == first_child_channel);
constexpr std::size_t crash_channel = message::crash_descriptor - first_child_channel;

constexpr std::uint64_t moved_at_once = 1 << 20;

ProcessPlan plan_of(const std::filesystem::path& program, const ProgramPlan& request,
                    std::function<void(std::string_view)> printed) {
    std::vector<std::string> words = request.arguments;
    words.insert(words.begin(), program.string());
    return {.words = std::move(words),
            .shown_name =
                "./" + std::filesystem::path(request.sources.front().path).stem().string(),
            .folder = request.folder,
            .input = request.input,
            .channels = crash_channel + 1,
            .printed = std::move(printed)};
}

} // namespace

ChildProgram::ChildProgram(const std::filesystem::path& program, const ProgramPlan& request,
                           const Job& job, std::function<void(std::string_view)> printed)
    : job_(job), process_(plan_of(program, request, std::move(printed))) {}

void ChildProgram::reply(const message::Reply& step) {
    process_.send(std::as_bytes(std::span(&step, 1)), job_);
}

message::Envelope ChildProgram::next_call() {
    job_.throw_if_cancelled();
    message::Envelope envelope{};
    process_.receive(std::as_writable_bytes(std::span(&envelope, 1)), job_);
    std::span(envelope.function).back() = 0;
    process_.take_output();
    return envelope;
}

void ChildProgram::answer(std::int64_t value) {
    reply({.action = ReplyAction::answer, .answer = value});
}

void ChildProgram::read(Address from, std::span<std::byte> into) {
    reply({ReplyAction::read, from, into.size()});
    process_.receive(into, job_);
}

void ChildProgram::write(Address to, std::span<const std::byte> bytes) {
    reply({ReplyAction::write, to, bytes.size()});
    process_.send(bytes, job_);
}

bool ChildProgram::map(Address address, std::uint64_t size) {
    reply({ReplyAction::map, address, size});
    std::byte mapped{};
    process_.receive({&mapped, 1}, job_);
    return mapped != std::byte{};
}

void ChildProgram::unmap(Address address, std::uint64_t size) {
    reply({ReplyAction::unmap, address, size});
}

std::shared_ptr<Bytes> ChildProgram::borrow(Address from, std::uint64_t size) {
    auto bytes = std::make_shared<Bytes>();
    bytes->reserve(size);
    for (std::uint64_t at = 0; at < size; at += moved_at_once) {
        bytes->resize(std::min(at + moved_at_once, size));
        read(from + at, std::span(*bytes).subspan(at));
        reply({ReplyAction::discard, from + at, bytes->size() - at});
        std::byte discarded{};
        process_.receive({&discarded, 1}, job_);
        if (at == 0 && discarded == std::byte{}) {
            return nullptr;
        }
    }
    return bytes;
}

void ChildProgram::give_back(Address to, Bytes bytes) {
    const auto page = static_cast<std::size_t>(getpagesize());
    for (std::uint64_t at = 0; at < bytes.size(); at += moved_at_once) {
        std::size_t size = std::min(moved_at_once, bytes.size() - at);
        void* piece = &bytes[at];
        write(to + at, std::span(bytes).subspan(at, size));
        if (std::align(page, page, piece, size) != nullptr) {
            madvise(piece, size / page * page, MADV_DONTNEED);
        }
    }
}

void ChildProgram::guard(std::span<const message::Guard> guards) {
    reply({ReplyAction::guard, 0, guards.size()});
    process_.send(std::as_bytes(guards), job_);
}

message::Surroundings ChildProgram::surroundings_of(Address address) {
    reply({ReplyAction::describe, address});
    message::Surroundings found{};
    process_.receive(std::as_writable_bytes(std::span(&found, 1)), job_);
    return found;
}

std::string ChildProgram::text(message::Characters characters) {
    std::string copy(characters.size, ' ');
    read(characters.start, std::as_writable_bytes(std::span(copy)));
    return copy;
}

const ChildEnding& ChildProgram::end() {
    if (!ending_) {
        const ProcessExit ended = process_.end();
        ending_ = {ended.status(), ended.signal == 0 ? "" : describe_signal(ended.signal)};
        if (message::Envelope crash{};
            process_.channel(crash_channel)
                .receive_some(std::as_writable_bytes(std::span(&crash, 1))) == sizeof crash) {
            std::span(crash.function).back() = 0;
            ending_->last_words = crash;
        }
    }
    return *ending_;
}

} // namespace gridscope::capture
