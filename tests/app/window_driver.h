#pragma once

#include "app/window/main_window.h"
#include "app/window/notices.h"
#include "app/window/run_tab.h"
#include "app/window/run_view.h"
#include "views/common/viewport.h"
#include "views/details/details_panel.h"
#include "views/panel/table_panel.h"
#include "views/table/table_grid.h"
#include "views/table/table_model.h"
#include "views/table/table_view.h"
#include "views/timeline/lane_canvas.h"

#include <QAbstractButton>
#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenuBar>
#include <QTest>
#include <QTextBrowser>

#include <stdexcept>

namespace wideshot {

// Uses the real window as a person would. What cannot be done throws, which fails the test.
class WindowDriver
{
public:
    explicit WindowDriver(const RunCache &cache = {}, const std::optional<std::filesystem::path> &stateFolder = {})
        : window(cache, stateFolder)
    {
        window.resize(1280, 720);
        window.show();
        activate();
    }

    template <typename Condition>
    static void await(const char *what, Condition holds)
    {
        if (!QTest::qWaitFor(holds, 30'000))
            throw std::runtime_error(std::string("waited in vain for ") + what);
    }

    void activate()
    {
        window.activateWindow();
        await("the window's focus", [&] { return QApplication::activeWindow() == &window; });
    }

    template <typename Widget, typename Test>
    Widget &visible(Test passes)
    {
        Widget *found = nullptr;
        await(Widget::staticMetaObject.className(), [&] {
            QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest); // so that it is also in its place
            for (Widget *widget : window.findChildren<Widget *>())
                found = widget->isVisible() && passes(*widget) ? widget : found;
            return found != nullptr;
        });
        return *found;
    }
    template <typename Widget>
    Widget &visible()
    {
        return visible<Widget>([](const Widget &) { return true; });
    }

    // With one row to a lane, and the profile in front.
    void open(const QString &path)
    {
        window.open({{pathOf(path)}});
        settle();
        press("Ctrl+1");
        press("Ctrl+0");
        press("Shift+C");
        settle();
    }
    RunView &view() { return visible<RunView>(); }
    const ViewState &state() { return view().viewport().state(); }
    // Until the run is shown and its panels are up to date.
    void settle()
    {
        const RunView &run = view();
        QCoreApplication::processEvents();
        await("the panels", [&] { return std::ranges::none_of(run.findChildren<Panel *>(), &Panel::isBusy); });
    }

    // Through the window system's own route, so that shortcuts and focus count.
    void press(const char *keys) { QTest::keySequence(window.windowHandle(), QKeySequence(keys)); }
    void type(const QString &text)
    {
        for (const QChar letter : text)
            QTest::keyClick(window.windowHandle(), letter.toLatin1());
    }
    void clickButton(const QString &text, const QWidget *within = nullptr)
    {
        QTest::mouseClick(&visible<QAbstractButton>([&](const QAbstractButton &button) {
            return (button.text() == text || button.accessibleName() == text) &&
                   (!within || within->isAncestorOf(&button));
        }),
                          Qt::LeftButton);
    }
    QAction &menuEntry(const QStringList &path)
    {
        QAction *entry = nullptr;
        for (const QString &text : path) {
            const QList<QAction *> entries = entry ? entry->menu()->actions() : window.menuBar()->actions();
            const auto found = std::ranges::find(entries, text, &QAction::iconText);
            if (found == entries.end())
                throw std::runtime_error("no menu entry " + text.toStdString());
            entry = *found;
        }
        return *entry;
    }
    void chooseFile(const QString &path)
    {
        auto &dialog = visible<QFileDialog>();
        auto *field = dialog.findChild<QLineEdit *>("fileNameEdit");
        field->setText(path);
        QTest::keyClick(field, Qt::Key_Return);
        activate();
    }
    Notice &notice(const QString &part)
    {
        return visible<Notice>([&](const Notice &shown) { return shown.text().contains(part); });
    }

    // In the lane's first row.
    QPoint pointAt(LaneId lane, Time time)
    {
        const TimelineFrame frame = visible<LaneCanvas>().frame();
        QPoint point(static_cast<int>(frame.axis.x(time)), TimelineFrame::rulerHeight);
        for (; point.y() < frame.area.height(); ++point.ry()) {
            const auto placed = frame.rowAt(point);
            if (placed && placed->row->kind == Row::Kind::Lane && placed->row->lanes.front() == lane)
                return point + QPoint(0, 6);
        }
        throw std::runtime_error("the lane is not in sight");
    }
    void clickAt(LaneId lane, Time time)
    {
        QTest::mouseClick(&visible<LaneCanvas>(), Qt::LeftButton, {}, pointAt(lane, time));
        settle();
    }
    void drag(QPoint from, QPoint to)
    {
        const QPoint offset = visible<LaneCanvas>().mapTo(&window, QPoint());
        QTest::mousePress(window.windowHandle(), Qt::LeftButton, {}, from + offset);
        QTest::mouseMove(window.windowHandle(), (from + to) / 2 + offset);
        QTest::mouseMove(window.windowHandle(), to + offset);
        QTest::mouseRelease(window.windowHandle(), Qt::LeftButton, {}, to + offset);
        settle();
    }

    // The rows on screen, as their cells of these columns.
    QString cells(TablePanel &panel, const std::vector<std::string> &keys)
    {
        settle();
        QStringList rows;
        for (int row = 0; row < panel.view().grid().model()->rowCount(); ++row)
            rows.append(rowText(panel, row, keys));
        return rows.join("; ");
    }
    QString currentCells(TablePanel &panel, const std::vector<std::string> &keys)
    {
        settle();
        return rowText(panel, panel.view().grid().currentIndex().row(), keys);
    }
    void clickRow(TablePanel &panel, const std::string &key, const QString &text)
    {
        const auto row = static_cast<int>(cells(panel, {key}).split("; ").indexOf(text));
        if (row < 0)
            throw std::runtime_error("no row " + text.toStdString());
        TableGrid &grid = panel.view().grid();
        const QPoint point(grid.columnWidth(0) - 4, grid.rowViewportPosition(row) + 2);
        QTest::mouseClick(window.windowHandle(), Qt::LeftButton, {}, grid.viewport()->mapTo(&window, point));
        settle();
    }
    QTextBrowser &details()
    {
        settle();
        return *visible<DetailsPanel>().findChild<QTextBrowser *>();
    }

    MainWindow window;

private:
    static QString rowText(const TablePanel &panel, int row, const std::vector<std::string> &keys)
    {
        const auto &model = dynamic_cast<const TableModel &>(*panel.view().grid().model());
        QStringList texts;
        for (int column = 0; column < model.columnCount(); ++column) {
            if (std::ranges::count(keys, model.column(column).key) > 0)
                texts.append(model.index(row, column).data().toString());
        }
        return texts.join(' ');
    }
};

} // namespace wideshot
