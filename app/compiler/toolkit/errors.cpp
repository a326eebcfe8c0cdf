#include "compiler/source_text.h"
#include "compiler/toolkit/passes.h"
#include "core/text.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>

namespace gridscope::compiler::toolkit {
namespace {

int first_line_with(std::string_view text, std::string_view name) {
    const std::string code = without_comments(text);
    const std::vector<std::string_view> names = identifiers_in(code);
    const auto found = std::ranges::find(names, name);
    return found == names.end()
               ? 0
               : 1 + static_cast<int>(std::count(code.data(), found->data(), '\n'));
}

/// ptxas knows no source lines, and gives its sizes in hexadecimal.
void reword_shared_limit(Diagnostic& diagnostic, const Source& source) {
    constexpr std::string_view mark = "uses too much shared data (0x";
    const std::string_view message = diagnostic.message;
    const std::size_t at = message.find(mark);
    if (at == std::string_view::npos) {
        return;
    }
    std::uint64_t bytes = 0;
    std::from_chars(message.data() + at + mark.size(), message.data() + message.size(), bytes, 16);
    diagnostic = {source.path, first_line_with(source.text, "__shared__"), true,
                  fmt::format("too much shared data: the kernel's __shared__ arrays take {} bytes, "
                              "and the limit is 49,152 (48 KiB). Use a smaller tile, or extern "
                              "__shared__ with cudaFuncAttributeMaxDynamicSharedMemorySize.",
                              grouped(bytes))};
}

/// Puts the messages that speak of the compiler's insides into the source's terms.
void reword(Diagnostic& diagnostic, const Source& source) {
    if (diagnostic.file == "At end of source") {
        const std::string_view text = source.text;
        diagnostic.file.clear();
        diagnostic.line =
            static_cast<int>(split(text.substr(0, text.find_last_not_of(" \n")), '\n').size());
    }
    if (diagnostic.file.empty() || diagnostic.file.ends_with(compiled_file_name)) {
        diagnostic.file = source.path;
    }
    if (diagnostic.message.starts_with("Unresolved extern function '")) {
        const std::string name = source_name(std::string(split(diagnostic.message, '\'')[1]));
        diagnostic.line = first_line_with(source.text, name);
        diagnostic.message = name + " is declared, but this file does not define it.";
    } else if (diagnostic.message.starts_with("kernel launch from __device__")) {
        diagnostic.message =
            "gridscope cannot run dynamic parallelism, where a kernel launches another.";
    }
    reword_shared_limit(diagnostic, source);
}

} // namespace

void throw_compile_error(const Source& source, const std::string& log) {
    const std::vector<std::string_view> lines = split(source.text, '\n');
    std::vector<Diagnostic> diagnostics = read_diagnostics(log);
    std::string text;
    for (Diagnostic& diagnostic : diagnostics) {
        reword(diagnostic, source);
        if (!diagnostic.is_error) {
            continue;
        }
        const auto line = static_cast<std::size_t>(diagnostic.line);
        text += fmt::format("{}{}: error: {}\n", diagnostic.file,
                            line > 0 ? fmt::format(":{}", line) : "", diagnostic.message);
        if (diagnostic.file == source.path && line > 0 && line <= lines.size()) {
            text += fmt::format("{:5} | {}\n", line, lines[line - 1]);
        }
    }
    throw CompileError(std::string(trimmed(text.empty() ? log : text)), std::move(diagnostics));
}

} // namespace gridscope::compiler::toolkit
