#pragma once

#include "capture/capture.h"

#include <sys/types.h>

namespace gridscope::capture {

/// An address in the program, or in its device's memory.
using Address = std::uint64_t;

/// A call, as child/runtime.cu sends it.
struct Message {
    std::array<char, 64> name{};
    std::array<std::uint64_t, 12> words{};
    std::array<Address, 16> stack{};
};

/// Thrown by whatever needed the program after it had gone.
struct ChildEnded {};

/// Two connected sockets. Unlike a pipe's, they can be written with no risk of SIGPIPE.
class SocketPair {
public:
    SocketPair();
    SocketPair(const SocketPair&) = delete;
    SocketPair& operator=(const SocketPair&) = delete;
    ~SocketPair();

    int ours() const { return ends_[0]; }
    int theirs() const { return ends_[1]; }
    void close_theirs();

private:
    std::array<int, 2> ends_{};
};

/// The running program. Its calls throw ChildEnded, or Cancelled when the job is.
class Child {
public:
    /// `printed` gets its output; while it is quiet, an empty piece a few times a second.
    Child(const std::filesystem::path& program, const Request& request, const Job& job,
          std::function<void(std::string_view)> printed);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() { end(); }

    /// All that it printed before the call has been passed on by the time that this returns.
    Message next_call();
    void answer(std::int64_t value);

    // Between a call and its answer.
    void read(Address from, std::span<std::byte> into);
    void write(Address to, std::span<const std::byte> bytes);
    bool map(Address address, std::uint64_t size);
    void unmap(Address address, std::uint64_t size);
    std::string text(Address from, std::uint64_t size);
    /// With its closing zero.
    void put_text(Address to, std::string_view text);
    template <class Value> Value get(Address from) {
        Value value{};
        read(from, std::as_writable_bytes(std::span(&value, 1)));
        return value;
    }
    template <class Value> void put(Address to, const Value& value) {
        write(to, std::as_bytes(std::span(&value, 1)));
    }

    /// Blocks until it has gone by itself.
    void wait();
    /// Kills what is left of it and of its own children. Returns what `waitpid` gave.
    int end();
    /// Its last words, if it had any: the signal and the address that it faulted at.
    std::optional<Message> crash();

private:
    void order(char verb, Address address, std::uint64_t size);
    void send(std::span<const std::byte> bytes);
    void receive(std::span<std::byte> into);
    /// Whether the socket of calls became ready for these events.
    bool await(short events);
    void take_output();
    bool has_exited() const;

    const Job& job_;
    std::function<void(std::string_view)> printed_;
    SocketPair calls_;
    SocketPair output_;
    SocketPair crash_;
    bool output_is_open_ = true;
    pid_t process_ = 0;
    std::optional<int> status_;
};

} // namespace gridscope::capture
