// A check's result as a few labelled lines.
#pragma once

#include "app/state/checking/grading.hpp"

namespace pixelrace {

/// In a level, it leaves out the checker's own terms. `level` may be null.
std::vector<FeedbackLine> feedback_on(const GradedCheck& checked, const Level* level);

/// Puts backticks around what looks like code in one of the checker's sentences.
std::string with_code_marked(std::string_view sentence);

/// Gives such as "`n = 200`, in blocks of 64".
std::string input_in_words(const FailingCase& failing);

/// Gives the pixel, or the place past the picture's edge, that a thread of that launch stands on.
glm::ivec2 home_of(const emu::Launch& launch, uint32_t thread);

/// Says whether the threads that write an element, and not some other race, are why the result is wrong.
bool is_explained_by_writers(const GradedCheck& checked);

}  // namespace pixelrace
