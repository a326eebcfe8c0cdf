#include "capture/building/nvcc_options.h"
#include "compiler/options.h"
#include "core/text.h"
#include "platform/error.h"

#include <doctest/doctest.h>

namespace gridscope::capture {
namespace {

using CommandWords = std::vector<std::string>;

CommandWords words_of_command(std::string_view command) {
    const std::vector<std::string_view> words = split(command, ' ');
    return {words.begin(), words.end()};
}

} // namespace

TEST_CASE("a Makefile's options are sorted, and the files are left") {
    CommandWords words = words_of_command(
        "-ccbin g++ -m64 -O3 --std=c++17 -gencode arch=compute_80,code=sm_80 -lineinfo -dc main.cu "
        "-Xcompiler -fopenmp,-Wall,-DN=4 -o app -lm -lcublas_static -Iinc --device h100");
    const BuildOptions options = take_nvcc_options(words);
    CHECK(words == words_of_command("main.cu -DN=4 -Iinc --device h100"));
    CHECK(options.code == CommandWords{"--std=c++17", std::string(compiler::relocatable_option)});
    CHECK(options.host == CommandWords{"-fopenmp"});
    CHECK(options.libraries == CommandWords{"m"});
    CHECK(options.is_optimised);
}

TEST_CASE("an option of nvcc's with a wrong value is named") {
    for (const auto& [command, message] :
         {std::pair{"a.cu -arch", "-arch needs a value."},
          std::pair{"-rdc=yes", "-rdc takes true or false, not 'yes'."},
          std::pair{"-fmad=maybe", "-fmad cannot be 'maybe'."},
          std::pair{"-l$(x)", "-l takes the name of a library, not '$(x)'."}}) {
        CommandWords words = words_of_command(command);
        CHECK_THROWS_WITH_AS(take_nvcc_options(words), message, Error);
    }
}

} // namespace gridscope::capture
