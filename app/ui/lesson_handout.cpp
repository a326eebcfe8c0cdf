#include "ui/lesson_handout.h"

#include "lessons/step_run.h"

#include <fmt/format.h>

namespace gridscope::ui {
namespace {

std::string question_text(const lessons::Prediction& prediction) {
    std::string text = "Predict: " + prediction.ask;
    for (const lessons::Choice& choice : prediction.choices) {
        text += "\n• " + choice.text;
    }
    return text;
}

} // namespace

exporting::Handout handout_of(const lessons::Lesson& lesson) {
    exporting::Handout handout{lesson.title};
    exporting::HandoutSection answers{"Answers"};
    scene::Workbench workbench;
    Job job;
    for (const lessons::LessonStep& step : lesson.steps) {
        const lessons::StepRun run = lessons::run_step(step, workbench, job);
        const std::string name = fmt::format("Step {}", handout.sections.size() + 1);
        exporting::HandoutSection section{name + ": " + step.title,
                                          {step.text, step.code},
                                          run.snapshot,
                                          step.scene.view,
                                          run.pinned};
        if (step.prediction && run.answer) {
            section.paragraphs.push_back(question_text(*step.prediction));
            answers.paragraphs.push_back(
                fmt::format("{}: {}. {}", name, run.answer->text, run.answer->because));
        }
        std::erase(section.paragraphs, "");
        handout.sections.push_back(std::move(section));
    }
    if (!answers.paragraphs.empty()) {
        handout.sections.push_back(std::move(answers));
    }
    return handout;
}

} // namespace gridscope::ui
