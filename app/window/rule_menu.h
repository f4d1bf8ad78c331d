#pragma once

class QMenu;

namespace wideshot {

class RunTab;

// The entries that ask for the user's categories and ratios. The tab has a view.
void addRuleEntries(QMenu &menu, RunTab &tab);

} // namespace wideshot
