#include "app/window/widget_style.h"

#include "views/common/theme.h"

#include <QApplication>
#include <QPalette>

#include <array>

namespace wideshot {
namespace {

constexpr auto sheetPattern = R"(
QMainWindow::separator, QSplitter::handle { background: @border; width: 1px; height: 1px; }
QMainWindow::separator:hover, QSplitter::handle:hover { background: @accent; }
QMenuBar { background: @gutter; border: none; padding: 1px 2px; }
QMenuBar::item { background: transparent; padding: 3px 9px; border-radius: 4px; }
QMenuBar::item:selected { background: @hover; }
QMenu { background: @background; border: 1px solid @border; padding: 4px; }
QMenu::item { padding: 4px 24px 4px 10px; border-radius: 4px; }
QMenu::item:selected { background: @chosen; color: @text; }
QMenu::item:disabled { background: transparent; color: @disabled; }
QMenu::separator { background: @grid; height: 1px; margin: 4px 6px; }
QMenu::indicator { left: 4px; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QToolTip { background: @background; color: @text; border: 1px solid @border; padding: 4px; }

QTabBar { qproperty-drawBase: 0; qproperty-expanding: 0; }
QTabBar::tab { background: transparent; color: @muted; padding: 5px 12px 4px; border-bottom: 2px solid transparent; }
QTabBar[role="panels"]::tab { padding: 5px 5px 4px; }
QTabBar::tab:hover { color: @text; background: @hover; }
QTabBar::tab:selected { color: @text; border-bottom-color: @accent; }
QTabBar::tab:selected:focus { background: @chosen; }

QToolButton { border: 1px solid transparent; border-radius: 4px; padding: 2px; }
QToolButton:hover { background: @hover; }
QToolButton:checked, QToolButton:pressed { background: @chosen; }
QToolButton:focus { border-color: @accent; }
QToolButton::menu-indicator { image: none; }
QLabel[role="empty"] { color: @muted; background: @background; }
QToolButton[role="choice"] { padding: 2px 5px; }
QToolButton[role="badge"] { color: @warning; padding: 2px 4px; }
QToolButton[role="link"] { color: @accent; padding: 0 2px; }
QToolButton[role="fold"]:checked:!hover { background: transparent; }
QToolButton[role="small"] { padding: 0; }
QPushButton { background: @background; border: 1px solid @border; border-radius: 5px; padding: 5px 14px;
              outline: none; }
QPushButton:hover { background: @grid; }
QPushButton:focus { border-color: @accent; }
QPushButton::menu-indicator { image: url(:/icons/choose.svg); width: 16px; subcontrol-position: right center; right: 5px; }
QPushButton[role="tile"] { padding: 11px 20px; }
QPushButton[role="primary"] { padding: 11px 20px; background: @accent; border-color: @accent; color: @background; }
QPushButton[role="primary"]:hover, QPushButton[role="primary"]:focus { border-color: @text; }
QPushButton[role="recent"] { background: transparent; border-color: transparent; padding: 0; }
QPushButton[role="recent"]:hover { background: @hover; }
QPushButton[role="recent"]:focus { border-color: @accent; }
QLineEdit { background: @background; border: 1px solid @border; border-radius: 4px; padding: 2px; }
QLineEdit:focus { border-color: @accent; }
QLineEdit[role="error"] { border-color: @error; }
QComboBox { background: @background; border: 1px solid @border; border-radius: 4px; padding: 3px 6px;
            combobox-popup: 0; }
QComboBox:focus { border-color: @accent; }
QComboBox::drop-down { border: none; width: 24px; }
QComboBox::down-arrow { image: url(:/icons/choose.svg); width: 16px; height: 16px; }
QComboBox QAbstractItemView { background: @background; border: 1px solid @border; outline: none; }
QCheckBox::indicator, QTreeView[role="list"]::indicator { background: @background; border: 1px solid @muted; border-radius: 3px; width: 12px;
                       height: 12px; }
QCheckBox::indicator:hover { border-color: @accent; }
QCheckBox::indicator:checked, QTreeView[role="list"]::indicator:checked {
    background: #2b6fdc; border-color: @accent; image: url(:/icons/checked.svg); }

QListView::item:selected { background: @chosen; color: @text; }
QHeaderView { background: @background; }
QHeaderView::section { background: @background; color: @muted; border: none; border-top: 1px solid @grid;
                       border-bottom: 1px solid @grid; padding: 3px 8px; }
QHeaderView::section:hover { color: @text; border-right: 1px solid @border; }
QScrollBar { background: @background; border: none; }
QScrollBar:vertical { width: 12px; }
QScrollBar:horizontal { height: 12px; }
QScrollBar::handle { background: @border; border-radius: 3px; margin: 3px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:horizontal { min-width: 28px; }
QScrollBar::handle:hover, QScrollBar::handle:pressed { background: @muted; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QProgressBar { background: @grid; border: none; border-radius: 3px; max-height: 6px; min-height: 6px; }
QProgressBar::chunk { background: @accent; border-radius: 3px; }

QLabel[role="muted"] { color: @muted; }
QLabel[role="error"] { color: @error; }
QLabel[role="live"] { color: @error; font-weight: 600; }
QPlainTextEdit[role="code"] { background: @gutter; border: 1px solid @border; border-radius: 4px; }
QTreeView[role="list"] { border: 1px solid @border; outline: none; }
QTreeView[role="list"]::item { border: 0px; padding: 2px 4px; }
QTreeView[role="list"]::item:selected { background: @chosen; color: @text; }
QLabel[role="heading"] { font-weight: 600; }
QLabel[role="link"] { color: @accent; }
QLabel[role="name"] { font-size: 24pt; font-weight: 600; }
QFrame[role="header"] { border: none; border-bottom: 1px solid @border; }
wideshot--Notice[role="notice"] { background: @background; border: 1px solid @muted; border-radius: 8px; }
wideshot--Notice[role="result"] { background: @text; border: none; border-radius: 6px; }
QLabel[role="result"] { color: @background; }
wideshot--Notice[role="failure"] { background: @background; border: 2px solid @error; border-radius: 8px; }
QFrame[role="drop"] { background: @background; border: 1px solid @border; border-radius: 10px; }
QFrame[role="dropping"] { border: 1px solid @accent; border-radius: 10px; background: @chosen; }
)";

QColor disabledText(const Theme &theme)
{
    return theme.isDark ? theme.mutedText.darker(160) : theme.mutedText.lighter(155);
}

QPalette paletteOf(const Theme &theme)
{
    QPalette palette(theme.gutter, theme.gutter);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, theme.text);
        palette.setColor(QPalette::Disabled, role, disabledText(theme));
    }
    palette.setColor(QPalette::Base, theme.background);
    palette.setColor(QPalette::ToolTipBase, theme.background);
    palette.setColor(QPalette::AlternateBase, theme.altBackground);
    palette.setColor(QPalette::PlaceholderText, theme.mutedText);
    palette.setColor(QPalette::Highlight, theme.accent);
    palette.setColor(QPalette::HighlightedText, theme.background);
    palette.setColor(QPalette::Link, theme.accent);
    palette.setColor(QPalette::BrightText, theme.warning);
    return palette;
}

QString sheetOf(const Theme &theme)
{
    const std::array<std::pair<const char *, QColor>, 12> colours{
        {{"@background", theme.background},
         {"@gutter", theme.gutter},
         {"@grid", theme.grid},
         {"@border", theme.border},
         {"@text", theme.text},
         {"@muted", theme.mutedText},
         {"@disabled", disabledText(theme)},
         {"@accent", theme.accent},
         {"@warning", theme.warning},
         {"@error", QColor(theme.isDark ? 0xff8078 : 0xc42b1c)},
         {"@hover", withAlpha(theme.text, 0.08F)},
         {"@chosen", withAlpha(theme.accent, 0.17F)}}};
    QString sheet = sheetPattern;
    for (const auto &[name, colour] : colours)
        sheet.replace(QLatin1String(name), colour.name(QColor::HexArgb));
    return sheet;
}

} // namespace

void applyToWidgets(const Theme &theme)
{
    QApplication::setPalette(paletteOf(theme));
    qApp->setStyleSheet(sheetOf(theme));
}

} // namespace wideshot
