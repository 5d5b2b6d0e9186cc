#pragma once

#include "app/kernel/text_buffer.hpp"
#include "app/ui/desktop/gui.hpp"

namespace pixelrace {

/// Returns false if the editor does not use the key.
bool edit_by_key(TextBuffer& buffer, const KeyPress& press);

}  // namespace pixelrace
