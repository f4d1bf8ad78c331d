#pragma once

class QMenu;

// What comparisons add to the window's menus.
namespace wideshot {

class CompareTab;
class MainWindow;

// Compare With, and Compare Scaling.
void addCompareEntries(QMenu &file, MainWindow &window);

// For a comparison that is in front.
void addComparisonExports(QMenu &file, CompareTab &tab);
void addComparisonCommands(QMenu &edit, QMenu &view, QMenu &lanes, const CompareTab &tab);

} // namespace wideshot
