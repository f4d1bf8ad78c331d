#pragma once

class QWidget;

namespace wideshot {

// For a window's focusNextPrevChild(): goes to the next or the previous control as they are laid out. Qt goes by when
// they were made, and jumps from a panel to its focus proxy, past the controls before that.
bool moveFocusIn(QWidget &window, bool isForward);

} // namespace wideshot
