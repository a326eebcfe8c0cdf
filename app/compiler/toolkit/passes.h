#pragma once

#include "compiler/compiler.h"

namespace gridscope::compiler::toolkit {

struct Request {
    const Source& source;
    const std::vector<std::string>& instances;
    int architecture = 0;
    bool is_debug = false; ///< The -G build. The optimised one also goes through ptxas.
};

/// One run of a compiler.
struct Pass {
    bool succeeded = false;
    std::string log; ///< It calls the source `compiled_file_name`.
    std::string ptx;
    std::map<std::string, std::string> instances; ///< As in Output.
};

/// Fast, but only for device code.
Pass run_nvrtc(const Request& request);
Pass run_nvcc(const Request& request);

/// Throws the CompileError for a failed pass's log.
[[noreturn]] void throw_compile_error(const Source& source, const std::string& log);

/// The source's own folder, and then its -I folders, all absolute.
std::vector<std::filesystem::path> include_folders(const Source& source);

} // namespace gridscope::compiler::toolkit
