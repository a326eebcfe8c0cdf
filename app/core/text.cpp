#include "core/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace gridscope {
namespace {

void append_utf8(std::string& text, char32_t code) {
    if (code < 0x80) {
        text += static_cast<char>(code);
        return;
    }
    const int tail = code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3);
    text += static_cast<char>((0xFF80 >> tail) | (code >> (6 * tail)));
    for (int part = tail - 1; part >= 0; --part) {
        text += static_cast<char>(0x80 | ((code >> (6 * part)) & 0x3F));
    }
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
    const auto unit = [&](std::size_t at) -> char32_t {
        const auto byte = [&](bool second) {
            return static_cast<unsigned char>(bytes[at + (second ? 1 : 0)]);
        };
        return byte(big_endian) | byte(!big_endian) << 8;
    };
    std::string text;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        char32_t code = unit(at);
        if ((code & 0xFC00) == 0xD800 && at + 3 < bytes.size()) {
            at += 2;
            code = 0x10000 + ((code & 0x3FF) << 10) + (unit(at) & 0x3FF);
        }
        append_utf8(text, code);
    }
    return text;
}

/// 0 where the text does not start with a well-formed character.
std::size_t utf8_length(std::string_view text) {
    const auto byte = [&](std::size_t at) {
        return at < text.size() ? static_cast<unsigned char>(text[at]) : 0U;
    };
    const unsigned lead = byte(0);
    if (lead < 0x80) {
        return 1;
    }
    const std::size_t length = lead < 0xE0 ? 2 : (lead < 0xF0 ? 3 : 4);
    char32_t code = lead & (0xFFU >> (length + 1));
    for (std::size_t at = 1; at < length; ++at) {
        if ((byte(at) & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (byte(at) & 0x3F);
    }
    constexpr std::array<char32_t, 3> lowest{0x80, 0x800, 0x10000};
    const bool valid = lead >= 0xC0 && lead < 0xF8 && code >= lowest.at(length - 2) &&
                       code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
    return valid ? length : 0;
}

} // namespace

std::string grouped(std::uint64_t number) {
    std::string text = std::to_string(number);
    for (auto at = std::ssize(text) - 3; at > 0; at -= 3) {
        text.insert(text.begin() + at, ',');
    }
    return text;
}

std::string counted(std::uint64_t number, std::string_view noun) {
    const bool hisses = noun.ends_with("s") || noun.ends_with("ch");
    return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : (hisses ? "es" : "s"));
}

std::string listed(const std::vector<std::string>& items) {
    if (items.size() < 2) {
        return items.empty() ? "" : items.front();
    }
    return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::string bytes_text(std::uint64_t bytes) {
    constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    auto amount = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; amount >= 1024; amount /= 1024) {
        ++unit;
    }
    return fmt::format("{:.{}g} {}", amount, amount < 999.5 ? 3 : 4, units.at(unit));
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view space = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
    return text.substr(0, text.find_last_not_of(space) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
        end = text.find(separator);
        parts.push_back(text.substr(0, end));
    }
    return parts;
}

std::string clean_text(std::string_view saved) {
    std::string converted;
    if (saved.starts_with("\xFF\xFE") || saved.starts_with("\xFE\xFF")) {
        converted = from_utf16(saved, saved.starts_with("\xFE"));
        saved = converted;
    }
    if (saved.starts_with("\xEF\xBB\xBF")) {
        saved.remove_prefix(3);
    }
    std::string text;
    while (!saved.empty()) {
        const std::size_t length = saved.starts_with("\r\n") ? 2 : utf8_length(saved);
        if (saved.front() == '\r') {
            text += '\n';
        } else if (saved.starts_with("\u00A0") || saved.front() == '\xA0') {
            text += ' '; // Code copied from a web page or from slides is indented with these.
        } else if (length == 0) {
            append_utf8(text, static_cast<unsigned char>(saved.front()));
        } else {
            text += saved.substr(0, length);
        }
        saved.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return text;
}

std::uint64_t stable_hash(std::string_view bytes) {
    std::uint64_t hash = 0xCBF29CE484222325;
    for (const char byte : bytes) {
        hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
    }
    return hash;
}

} // namespace gridscope
