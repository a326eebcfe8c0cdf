#pragma once

#include "export/handout.h"
#include "lessons/lesson.h"

namespace gridscope::ui {

/// Runs every step. Each gives a section with its figure, and the answers come last.
exporting::Handout handout_of(const lessons::Lesson& lesson);

} // namespace gridscope::ui
