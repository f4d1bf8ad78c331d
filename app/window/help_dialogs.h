#pragma once

class QMenuBar;
class QWidget;

namespace wideshot {

// Lists the timeline's gestures, the keys of the tables, and every entry of the menus that has a key.
void showKeys(const QMenuBar &menus, QWidget *window);
void showAbout(QWidget *window);

} // namespace wideshot
