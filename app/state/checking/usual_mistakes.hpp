// Recognises a level's usual mistakes by what they do, so that it does not matter how a student spells one.
#pragma once

#include "app/state/checking/grading.hpp"

namespace pixelrace {

/// Gives the advice of the mistake that fails as `text` has, or an empty string. `grade` checks a mistake's
/// text, and its results are remembered.
std::string advice_on(const Level& level, const std::string& text, const GradedCheck& graded,
                      const std::function<GradedCheck(const std::string&)>& grade);

}  // namespace pixelrace
