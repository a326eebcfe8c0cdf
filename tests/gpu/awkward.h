#pragma once

#include "support/scenes.h"

namespace gridscope::test {

/// A scene for each kernel of kernels/awkward.cu.
std::vector<scene::Scene> awkward_scenes(const std::string& device);

} // namespace gridscope::test
