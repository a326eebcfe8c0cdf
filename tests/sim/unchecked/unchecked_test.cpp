#include "platform/tasks.h"
#include "sim/trial.h"
#include "support/scenes.h"

#include <numeric>

namespace gridscope::test {
namespace {

/// One compilation serves every case.
Trial unchecked_trial(const std::string& entry, const TrialPlan& plan) {
    need_compiler();
    static const compiler::Program program = compiler::compile(
        {"unchecked.cu", kernel_file("unchecked.cu")}, simulated_device("h100").capability);
    TrialPlan on_h100 = plan;
    on_h100.device = "h100";
    return {compiler::find_kernel(program, entry), on_h100};
}

std::vector<Bytes> all_contents(const Trace& trace) {
    std::vector<Bytes> contents;
    contents.reserve(trace.buffers.size());
    for (const BufferTrace& buffer : trace.buffers) {
        contents.push_back(buffer.contents->read_all());
    }
    return contents;
}

} // namespace

TEST_SUITE("compiler") {
    TEST_CASE("an unchecked run gives the bits of a checked one") {
        for (const char* entry : {"diverging", "tiles", "widths", "own_arrays", "across_lanes",
                                  "calling", "regrouping"}) {
            for (const Dim3 block : {Dim3{256}, Dim3{16, 16}, Dim3{7, 10}, Dim3{1}}) {
                CAPTURE(entry);
                CAPTURE(block.x);
                Trial trial = unchecked_trial(entry, {.grid = {9}, .block = block});
                const Trace checked = trial.run().trace;
                const Trace unchecked = trial.run_unchecked();
                CHECK(trouble_in(checked) == "");
                CHECK(trouble_in(unchecked) == "");
                CHECK((all_contents(unchecked) == all_contents(checked)));
            }
        }
    }

    TEST_CASE("an unchecked run stays inside its buffers, and says where it did not") {
        Trial trial = unchecked_trial("one_past", {.grid = {40}, .block = {64}});
        const Trace trace = trial.run_unchecked();
        REQUIRE(trouble_in(trace) == "out of bounds");
        CHECK(trace.faults.out_of_bounds.threads == 1);
        CHECK(trace.faults.out_of_bounds.places.at(0).first.thread.block == 39);
        CHECK((all_contents(trace) == all_contents(trial.run().trace)));
    }

    TEST_CASE("unchecked atomics take effect in the order of the blocks, on any number of cores") {
        constexpr int threads = 3000 * 64;
        const TrialPlan plan{.grid = {3000}, .block = {64}};
        float sum = 0;
        for (int i = 0; i < threads; ++i) {
            sum += 1 / static_cast<float>(i + 1);
        }
        CHECK(contents_of<float>(unchecked_trial("harmonic", plan).run_unchecked(), 0)[0] == sum);

        const Trace tickets = unchecked_trial("tickets", plan).run_unchecked();
        std::vector<int> in_order(threads);
        std::iota(in_order.begin(), in_order.end(), 0);
        CHECK((contents_of<int>(tickets, 1) == in_order));

        const Trace counts =
            unchecked_trial("count", {.grid = {3000}, .block = {64}, .length = 10}).run_unchecked();
        CHECK(contents_of<int>(counts, 0) == std::vector<int>(10, threads / 10));

        Trial racing = unchecked_trial("racing", plan);
        const Trace on_all_cores = racing.run_unchecked({"out"});
        const WithoutThreads alone;
        CHECK((all_contents(on_all_cores) == all_contents(racing.run_unchecked({"out"}))));
    }

    TEST_CASE("a checked run can be held to a number of pages") {
        // Each of its two buffers takes four.
        TrialPlan plan{.grid = {16}, .block = {256}, .options = {.observe = {.most_pages = 8}}};
        CHECK(trouble_in(unchecked_trial("calling", plan).run().trace) == "");
        plan.options.observe.most_pages = 7;
        CHECK_THROWS_AS(unchecked_trial("calling", plan).run(), sim::TooWide);
    }

    TEST_CASE("unchecked blocks can wait for each other") {
        const Trace locked =
            unchecked_trial("locking", {.grid = {50}, .block = {40}}).run_unchecked();
        CHECK(contents_of<int>(locked, 1)[0] == 2000);

        const Trace met = unchecked_trial("meeting", {.grid = {20}, .block = {32}}).run_unchecked();
        CHECK(trouble_in(met) == "");
        CHECK(contents_of<int>(met, 1)[0] == 20);

        const Trace watched =
            unchecked_trial("watching_together", {.grid = {6}, .block = {64}}).run_unchecked();
        CHECK(contents_of<int>(watched, 1) == std::vector<int>(std::size_t{6} * 64, 6));

        // More blocks than the GPU holds at once.
        CHECK(trouble_in(
                  unchecked_trial("meeting", {.grid = {300}, .block = {1024}}).run_unchecked()) ==
              "deadlock");
    }

    TEST_CASE("an unchecked run ends an endless loop, and lets a long one finish") {
        for (const char* entry : {"never_steps", "waits_for_data"}) {
            CAPTURE(entry);
            CHECK(trouble_in(unchecked_trial(entry, {.grid = {4}}).run_unchecked()) == "work");
        }
        // Its inner loop is in the same state again and again.
        const Trace finite = unchecked_trial("long_loops", {.length = 1000}).run_unchecked();
        CHECK(trouble_in(finite) == "");
        CHECK(contents_of<int>(finite, 0)[0] == 500'000);
    }

    TEST_CASE("an unchecked run prints in the order of the blocks") {
        const Trace trace = unchecked_trial("greeting", {.grid = {400}}).run_unchecked();
        CHECK(printed_by(trace) == "0 100 200 300 ");
    }
}

} // namespace gridscope::test
