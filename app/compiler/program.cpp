#include "compiler/program.h"

#include "compiler/device_heap.h"
#include "compiler/dwarf_types.h"
#include "compiler/foreign_ptx.h"
#include "compiler/local_headers.h"
#include "compiler/source_text.h"
#include "core/text.h"
#include "ptx/link.h"

#include <algorithm>
#include <cxxabi.h>
#include <fmt/format.h>
#include <tuple>

namespace gridscope::compiler {
namespace {

/// What the DWARF says about a module.
struct DebugInfo {
    SourceFunctions functions;
    std::map<std::string, std::string>
        files; ///< By a function's symbol: the name it was compiled from.
    std::map<std::string, NamedArray> arrays; ///< By PTX name.
    /// The shared arrays that `with_type_probes` revealed, by function symbol and in source order.
    std::map<std::string, std::vector<NamedArray>> probed;
};

void add_variables(const dwarf::Tree& tree, const dwarf::DebugEntry& scope,
                   const std::string& symbol, bool is_inlined, DebugInfo& info) {
    for (const std::size_t child : scope.children) {
        const dwarf::DebugEntry& entry = tree.entries[child];
        const std::string name = tree.text(entry, dwarf::Attribute::name);
        if (name.starts_with(type_probe_prefix)) {
            NamedArray array = describe_array(tree, tree.type_of(entry), true);
            array.name = name.substr(type_probe_prefix.size());
            info.probed[symbol].push_back(array);
        } else if (entry.tag == dwarf::Tag::variable || entry.tag == dwarf::Tag::formal_parameter) {
            SourceVariable variable = describe_variable(tree, entry);
            variable.is_parameter = variable.is_parameter && !is_inlined;
            info.functions[symbol].variables.push_back(std::move(variable));
        } else if (entry.tag == dwarf::Tag::lexical_block) {
            add_variables(tree, entry, symbol, is_inlined, info);
        } else if (entry.tag == dwarf::Tag::inlined_subroutine) {
            add_variables(tree, entry, symbol, true, info);
        }
    }
}

DebugInfo read_debug_info(const ptx::Module& module) {
    const dwarf::Tree tree = dwarf::read(module);
    DebugInfo info;
    for (const dwarf::DebugEntry& entry : tree.entries) {
        const dwarf::AttributeValue* place = tree.find(entry, dwarf::Attribute::location);
        const std::string name = tree.text(entry, dwarf::Attribute::name);
        if (entry.tag == dwarf::Tag::variable && place != nullptr &&
            !place->location.symbol.empty()) {
            NamedArray& array = info.arrays[place->location.symbol];
            array = describe_array(tree, tree.type_of(entry), false);
            array.name = source_name(name);
        } else if (entry.tag == dwarf::Tag::subprogram) {
            const std::string symbol = tree.text(entry, dwarf::Attribute::linkage_name);
            const auto file = module.files.find(
                static_cast<int>(tree.number(entry, dwarf::Attribute::decl_file)));
            info.files[symbol] =
                file == module.files.end() ? "" : file->second.substr(file->second.rfind('/') + 1);
            const auto line = static_cast<int>(tree.number(entry, dwarf::Attribute::decl_line));
            info.functions[symbol] = {name, line, {}};
            add_variables(tree, entry, symbol, false, info);
        }
    }
    return info;
}

std::optional<NamedArray> probed_array(const DebugInfo& info, const ptx::Variable& variable) {
    std::optional<NamedArray> found;
    for (const auto& [symbol, arrays] : info.probed) {
        const std::string own =
            symbol.starts_with("_Z") ? symbol.substr(2) : std::to_string(symbol.size()) + symbol;
        for (const NamedArray& array : arrays) {
            if (source_name(variable.name) == array.name &&
                array.shape.count() * array.element.size == variable.bytes &&
                (!found || variable.name.starts_with("_ZZ" + own + "E"))) {
                found = array;
            }
        }
    }
    return found;
}

/// A variable that the DWARF leaves out is shown as an array of machine words.
NamedArray undescribed_array(const ptx::Variable& variable) {
    NamedArray array{source_name(variable.name)};
    const bool is_words = variable.alignment >= 4 && variable.bytes % 4 == 0;
    array.element = ValueType::of(is_words ? Scalar::u32 : Scalar::u8);
    array.shape.x = variable.bytes / array.element.size;
    return array;
}

void add_arrays(const std::vector<ptx::Variable>& variables, const DebugInfo& info,
                std::map<std::string, NamedArray>& arrays) {
    for (const ptx::Variable& variable : variables) {
        const bool is_shared = variable.space == ptx::StateSpace::shared;
        const bool is_global = variable.space == ptx::StateSpace::global ||
                               variable.space == ptx::StateSpace::constant;
        const auto described = info.arrays.find(variable.name);
        std::optional<NamedArray> array =
            described != info.arrays.end() ? described->second : probed_array(info, variable);
        if (is_shared && !array) {
            array = undescribed_array(variable);
        }
        // The other globals are the compiler's own, such as the text of a printf.
        if (array && (is_shared || is_global)) {
            array->space = variable.space;
            arrays.emplace(variable.name, *array);
        }
    }
}

std::map<std::string, NamedArray> arrays_of(const Kernel& kernel, const DebugInfo& info) {
    std::map<std::string, NamedArray> arrays;
    for (const ptx::Module* module : {kernel.debug.get(), kernel.optimised.get()}) {
        add_arrays(module->variables, info, arrays);
        for (const ptx::Function& function : module->functions) {
            if (!function.is_entry || function.name == kernel.symbol) {
                add_arrays(function.variables, info, arrays);
            }
        }
    }
    return arrays;
}

std::vector<Parameter> parameters_of(const ptx::Function& entry, const SourceFunction& function) {
    std::vector<Parameter> parameters;
    for (const SourceVariable& variable : function.variables) {
        if (!variable.is_parameter) {
            continue;
        }
        Parameter parameter = variable.form;
        // A parameter can have no name, and those of a pack share one.
        if (parameter.name.empty() ||
            std::ranges::count(parameters, parameter.name, &Parameter::name) > 0) {
            const std::string added =
                fmt::format("{}{}", parameter.name.empty() ? "unnamed" : "", parameters.size() + 1);
            parameter.name += added;
            parameter.declaration += added;
        }
        parameters.push_back(std::move(parameter));
    }
    if (parameters.size() != entry.parameters.size()) {
        throw Error(fmt::format("The debug information of {} does not describe its {}.", entry.name,
                                counted(entry.parameters.size(), "parameter")));
    }
    return parameters;
}

std::uint32_t launch_bound(const ptx::Function& entry) {
    const auto bound = entry.directives.find("maxntid");
    if (bound == entry.directives.end()) {
        return 0;
    }
    std::uint32_t threads = 1;
    for (const std::uint32_t size : bound->second) {
        threads *= size;
    }
    return threads;
}

std::string without_spaces(std::string_view text) {
    std::string packed(text);
    std::erase(packed, ' ');
    return packed;
}

/// "reduce" of "maths::reduce<256>".
std::string_view plain_name(std::string_view name) {
    name = name.substr(0, name.find('<'));
    return name.substr(name.rfind(':') + 1);
}

std::shared_ptr<const ptx::Module> module_of(const std::string& ptx, std::string_view file,
                                             std::span<const ptx::Module> linked) {
    constexpr std::size_t largest_ptx = 64 << 20;
    if (ptx.size() > largest_ptx) {
        throw Error(fmt::format("The source compiles to {} of PTX, and gridscope's limit is {}.",
                                bytes_text(ptx.size()), bytes_text(largest_ptx)));
    }
    ptx::Module module = ptx::parse(ptx, file);
    ptx::link(module, linked);
    link_heap(module);
    return std::make_shared<const ptx::Module>(std::move(module));
}

std::vector<ptx::Module> modules_of(const std::vector<std::string>& texts) {
    std::vector<ptx::Module> modules(texts.size());
    std::ranges::transform(texts, modules.begin(),
                           [](const auto& text) { return ptx::parse(text); });
    return modules;
}

/// With the names and types of what was linked in, whose lines count in other files.
DebugInfo read_debug_info(const ptx::Module& module, std::span<const ptx::Module> linked) {
    DebugInfo info = read_debug_info(module);
    for (const ptx::Module& other : linked) {
        DebugInfo more = read_debug_info(other);
        for (const auto& [symbol, function] : more.functions) {
            info.files.try_emplace(symbol);
        }
        info.functions.merge(more.functions);
        info.arrays.merge(more.arrays);
    }
    return info;
}

DebugInfo info_of(const ForeignKernel& kernel) {
    return {.functions = {{kernel.symbol, kernel.function}},
            .files = {{kernel.symbol, std::string(compiled_file_name)}},
            .arrays = kernel.arrays};
}

std::shared_ptr<const SourceFunctions> functions_with_lines_in(const DebugInfo& info,
                                                               std::string_view file) {
    auto functions = std::make_shared<SourceFunctions>(info.functions);
    for (auto& [symbol, function] : *functions) {
        function.line = info.files.at(symbol) == file ? function.line : 0;
    }
    return functions;
}

std::vector<SourceWarning> warnings_about(const Output& output, std::string_view file) {
    std::vector<SourceWarning> warnings;
    for (const Diagnostic& warning : output.warnings) {
        if (warning.file == file) {
            warnings.push_back({warning.line, warning.message});
        }
    }
    return warnings;
}

} // namespace

Program load(const Source& source, Output output) {
    std::vector<LocalHeader> headers;
    headers.reserve(source.headers.size());
    for (const auto& [name, text] : source.headers) {
        headers.push_back({name, {}, clean_text(text)});
    }
    return load_with_headers(source, std::move(output), std::move(headers));
}

Program load_with_headers(const Source& source, Output output, std::vector<LocalHeader> headers) {
    const std::vector<ptx::Module> linked_optimised = modules_of(output.linked_optimised_ptx);
    const std::vector<ptx::Module> linked_debug = modules_of(output.linked_debug_ptx);
    Kernel common;
    common.optimised = module_of(output.optimised_ptx, compiled_file_name, linked_optimised);
    common.debug = module_of(output.debug_ptx, compiled_file_name, linked_debug);
    common.source = std::make_shared<const std::string>(clean_text(source.text));
    common.is_python = source.path.ends_with(".py");
    common.constants = constants_of({source.path, *common.source, source.defines});
    for (const LocalHeader& header : headers) {
        common.constants.merge(constants_of({.text = header.text}));
    }
    const DebugInfo info = source.ptx.empty() ? read_debug_info(*common.debug, linked_debug)
                                              : info_of(read_foreign_kernel(source.ptx));
    common.functions = functions_with_lines_in(info, compiled_file_name);
    common.warnings = warnings_about(output, "");

    // Lines count in one file, so the PTX is read again for each header that defines a kernel.
    std::map<std::string, Kernel> common_by_header;
    const auto common_of = [&](const std::string& file) -> const Kernel& {
        const auto header = std::ranges::find(
            headers, file, [](const LocalHeader& local) { return staged_name(local.name); });
        if (header == headers.end()) {
            return common;
        }
        const auto [place, is_new] = common_by_header.try_emplace(file, common);
        if (Kernel& kernel = place->second; is_new) {
            kernel.optimised = module_of(output.optimised_ptx, file, linked_optimised);
            kernel.debug = module_of(output.debug_ptx, file, linked_debug);
            kernel.source = std::make_shared<const std::string>(header->text);
            kernel.header = header_path({}, *header);
            kernel.functions = functions_with_lines_in(info, file);
            kernel.warnings = warnings_about(output, header->name);
        }
        return place->second;
    };

    Program program;
    for (const ptx::Function& entry : common.optimised->functions) {
        if (!entry.is_entry || !entry.is_defined || !info.functions.contains(entry.name) ||
            common.debug->find(entry.name) == nullptr) {
            continue;
        }
        Kernel kernel = common_of(info.files.at(entry.name));
        const SourceFunction& function = kernel.functions->at(entry.name);
        kernel.name = function.name;
        kernel.symbol = entry.name;
        kernel.line = function.line;
        kernel.parameters = parameters_of(entry, function);
        kernel.arrays = arrays_of(kernel, info);
        add_heap(kernel);
        kernel.resources = output.resources[entry.name];
        kernel.resources.max_threads = launch_bound(entry);
        program.kernels.push_back(std::move(kernel));
    }
    // The source's own kernels come first, and a library's, which have no line, come last.
    std::ranges::stable_sort(program.kernels, {}, [](const Kernel& kernel) {
        return std::tuple(kernel.line == 0, kernel.header, kernel.line);
    });
    program.output = std::move(output);
    program.headers = std::move(headers);
    return program;
}

std::string source_name(const std::string& symbol) {
    const std::unique_ptr<char, void (*)(void*)> demangled(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
    if (!symbol.starts_with("_Z") || !demangled) {
        return symbol;
    }
    std::string outside_brackets;
    int depth = 0;
    for (const char character : std::string_view(demangled.get())) {
        depth += character == '(' || character == '<' ? 1 : 0;
        outside_brackets += depth == 0 ? character : ' ';
        depth -= character == ')' || character == '>' ? 1 : 0;
    }
    std::vector<std::string_view> names = identifiers_in(outside_brackets);
    std::erase(names, "const");
    return names.empty() ? symbol : std::string(names.back());
}

const Kernel& find_kernel(const Program& program, std::string_view entry) {
    if (program.kernels.empty()) {
        throw Error(std::string(no_kernel_message));
    }
    const std::string wanted = without_spaces(entry);
    const auto instance = program.output.instances.find(std::string(entry));
    const std::string& symbol =
        instance == program.output.instances.end() ? wanted : instance->second;
    const Kernel* namesake = nullptr;
    std::vector<std::string> names;
    for (const Kernel& kernel : program.kernels) {
        const std::string name = without_spaces(kernel.name);
        if (wanted.empty() || name == wanted || kernel.symbol == symbol) {
            return kernel;
        }
        if (namesake == nullptr && plain_name(name) == plain_name(wanted) &&
            !wanted.ends_with('>')) {
            namesake = &kernel;
        }
        names.push_back(kernel.name);
    }
    if (namesake == nullptr) {
        throw Error(
            fmt::format("There is no kernel named {}. The source has {}.", entry, listed(names)));
    }
    return *namesake;
}

} // namespace gridscope::compiler
