#include "awkward.h"
#include "gpu/interop.h"
#include "platform/files.h"
#include "scene/run/workbench.h"
#include "sim/simulator.h"
#include "support/cases.h"

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

using namespace gridscope;

namespace {

std::string describe(const BadAccesses& accesses) {
    std::set<std::string> places;
    for (const BadPlace& place : accesses.places) {
        const Access& first = place.first;
        places.insert(fmt::format(
            "line {} kind {} space {} {}[{}] of {}x{} by {}.{}, {} to {}", first.line,
            static_cast<int>(first.kind), static_cast<int>(first.array.space), first.array.name,
            first.index, first.array.length, first.array.element_bytes, first.thread.block,
            first.thread.thread, place.lowest_index, place.highest_index));
    }
    return fmt::format("{} threads: {}", accesses.threads, fmt::join(places, "; "));
}

std::string describe(const std::optional<FailedAssertion>& failed) {
    return !failed ? "none"
                   : fmt::format("{} threads from {}.{}, line {}: {}", failed->threads,
                                 failed->first.block, failed->first.thread, failed->line,
                                 failed->condition);
}

void check_same_buffer(const BufferTrace& measured, const BufferTrace& simulated) {
    CHECK(gpu::is_on_device(*measured.cells));
    CHECK(measured.cells->read_all() == simulated.cells->read_all());
    CHECK(measured.summary == simulated.summary);
    CHECK(measured.summary == summarise(*measured.cells));
    CHECK(measured.has_atomics == simulated.has_atomics);
}

void check_same_trace(const scene::LaunchResult& launch, const Device& device, bool same_values) {
    Job job;
    const Trace& measured = launch.trace;
    const Trace simulated = sim::run(launch.kernel, launch.launch, device, {}, job).trace;
    REQUIRE(measured.faults.timeout.has_value() == simulated.faults.timeout.has_value());
    if (measured.faults.timeout) {
        return;
    }
    CHECK(describe(measured.faults.out_of_bounds) == describe(simulated.faults.out_of_bounds));
    CHECK(describe(measured.faults.misaligned) == describe(simulated.faults.misaligned));
    CHECK(describe(measured.faults.assertion) == describe(simulated.faults.assertion));
    CHECK(measured.threads->read_all() == simulated.threads->read_all());
    CHECK(measured.thread_summary == simulated.thread_summary);
    for (std::size_t i = 0; i < measured.buffers.size(); ++i) {
        CAPTURE(launch.launch.buffers[i].name);
        check_same_buffer(measured.buffers[i], simulated.buffers[i]);
        if (same_values) {
            CHECK(measured.buffers[i].contents->read_all() ==
                  simulated.buffers[i].contents->read_all());
        }
    }
}

void check_measured_as_simulated(const scene::Result& result, bool same_values = false) {
    CHECK_MESSAGE(result.timing == Timing::measured, result.notice);
    for (const scene::LaunchResult& launch : result.launches) {
        if (result.timing == Timing::measured && !launch.rejected) {
            CHECK(launch.trace.schedule.blocks.size() == launch.launch.grid.count());
            check_same_trace(launch, result.device, same_values);
        }
    }
}

scene::Scene scene_of_case(const nlohmann::json& entry) {
    const auto commas = [](const nlohmann::json& numbers) {
        return fmt::format("{}", fmt::join(numbers.get<std::vector<std::int64_t>>(), ","));
    };
    scene::Overrides overrides{.grid = commas(entry["grid"]),
                               .block = commas(entry["block"]),
                               .shared = entry["shared"].dump(),
                               .device = "cuda"};
    for (const nlohmann::json& parameter : entry["params"]) {
        const std::string name = parameter["name"];
        if (parameter.contains("value")) {
            overrides.arguments.push_back(name + "=" + parameter["value"].dump());
        } else {
            overrides.buffers.push_back(fmt::format("{}={}:{}", name, commas(parameter["shape"]),
                                                    parameter["fill"].get<std::string>()));
        }
    }
    return test::scene_of("tests/cases/kernels/" + entry["file"].get<std::string>(), overrides);
}

} // namespace

TEST_SUITE("gpu") {

    TEST_CASE("both engines give each gallery kernel the same map") {
        test::need_gpu();
        scene::Workbench workbench;
        Job job;
        for (scene::Scene scene : scene::gallery()) {
            CAPTURE(scene.gallery_id);
            scene.device = "cuda";
            const auto result = workbench.run(scene, job);
            if (scene.gallery_id == "matmul-tensor") {
                CHECK(result->notice.starts_with("The GPU's probes cannot follow tensor cores."));
            } else {
                check_measured_as_simulated(*result);
            }
        }
    }

    TEST_CASE("both engines agree where threads share long series of reads") {
        test::need_gpu();
        for (const std::string block : {"16,16", "5,7", "32,32"}) {
            CAPTURE(block);
            check_measured_as_simulated(*test::run(test::scene_of(
                "matmul-naive", {.block = block, .device = "cuda", .arguments = {"n=131"}})));
        }
    }

    TEST_CASE("both engines agree on every path through the probes") {
        test::need_gpu();
        scene::Workbench workbench;
        Job job;
        for (scene::Scene scene : test::awkward_scenes("cuda")) {
            const std::string name = scene.launches[0].entry;
            CAPTURE(name);
            // The second run finds its module loaded, and its variables used.
            for (; scene.seed <= 2; ++scene.seed) {
                const auto result = workbench.run(scene, job);
                check_measured_as_simulated(*result, true);
                const Faults& faults = result->launches[0].trace.faults;
                CHECK((faults.out_of_bounds.threads > 0 || faults.misaligned.threads > 0 ||
                       faults.assertion.has_value()) == name.starts_with("bad_"));
            }
        }
    }

    TEST_CASE(
        "one process runs every faulty case, and a correct one after them is still measured") {
        test::need_gpu();
        scene::Workbench workbench;
        Job job;
        for (const auto& entry : nlohmann::json::parse(read_file("tests/cases/mistakes.json"))) {
            const std::string name = entry["name"];
            CAPTURE(name);
            if (test::never_ends(entry)) {
                continue;
            }
            const auto result = workbench.run(scene_of_case(entry), job);
            const scene::LaunchResult& launch = result->launches[0];
            if (!launch.rejected && launch.trace.faults.barriers.empty()) {
                check_measured_as_simulated(*result);
            }
        }
        const auto result = workbench.run(test::scene_of("vector-add", {.device = "cuda"}), job);
        check_measured_as_simulated(*result, true);
        CHECK_FALSE(result->launches[0].trace.schedule.with_mapping_probes);
    }
}
