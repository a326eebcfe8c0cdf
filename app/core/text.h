#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gridscope {

/// "1,152".
std::string grouped(std::uint64_t number);
/// "1 block", "1,024 blocks".
std::string counted(std::uint64_t number, std::string_view noun);
/// "a", "a and b", "a, b and c".
std::string listed(const std::vector<std::string>& items);
/// "512 B", "48 KiB", "1.5 GiB".
std::string bytes_text(std::uint64_t bytes);
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
/// UTF-8 with LF line ends, from text saved with CRLF, a byte-order mark, UTF-16 or Latin-1.
std::string clean_text(std::string_view saved);
/// FNV-1a: the same on every platform, so it can be stored.
std::uint64_t stable_hash(std::string_view bytes);

} // namespace gridscope
