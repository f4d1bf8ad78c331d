#pragma once

class QMenu;

namespace wideshot {

class MainWindow;

// Export Report, for the run or the comparison that is in front. Nothing while there is none.
void addReportExport(QMenu &file, MainWindow &window);

} // namespace wideshot
