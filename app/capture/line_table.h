#pragma once

#include "capture/capture.h"

namespace gridscope::capture {

/// The name under which a source is compiled: what __FILE__ and the debug information say.
std::string short_name(const compiler::Source& source);
/// Empty if there is no such line.
std::string_view source_line(const compiler::Source& source, int line);

/// Finds the source lines of a program's host code.
class LineTable {
public:
    LineTable() = default;
    LineTable(const std::filesystem::path& program, const std::vector<compiler::Source>& sources);

    /// The innermost of these return addresses that lies in one of the sources.
    Place place_of(std::span<const std::uint64_t> stack) const;

private:
    std::map<std::uint64_t, Place> places_; ///< Each holds from its address to the next.
};

} // namespace gridscope::capture
