#pragma once

#include "views/common/viewport.h"
#include "views/panel/panel.h"
#include "views/timeline/lane_canvas.h"
#include "views/timeline/timeline_view.h"

#include <QAbstractButton>
#include <QTest>
#include <QTextDocumentFragment>
#include <QVBoxLayout>

namespace wideshot {

enum class ShownIn : std::uint8_t { OwnWindow, WindowWithTimeline };

// One panel in a window. Every step waits until no worker is left.
template <typename Kind>
struct Shown
{
    Viewport viewport;
    const ViewState &state = viewport.state();
    QWidget frame; // of the timeline and the panel under it
    Kind panel{viewport};
    TimelineView *timeline = nullptr;

    explicit Shown(ViewState run, QSize size = {1120, 400}, ShownIn place = ShownIn::OwnWindow)
        : viewport(std::move(run))
    {
        if (place == ShownIn::WindowWithTimeline) {
            timeline = new TimelineView(viewport);
            auto *layout = new QVBoxLayout(&frame);
            layout->addWidget(timeline);
            layout->addWidget(&panel);
            panel.setFixedHeight(size.height());
            size.rheight() += 300;
        } else {
            viewport.setMargins(100, 20);
        }
        panel.window()->resize(size);
        panel.window()->show();
        QVERIFY(QTest::qWaitForWindowActive(panel.window()));
        settle();
    }

    void settle()
    {
        const auto isSettled = [this] {
            return std::ranges::none_of(panelsIn(panel), &Panel::isBusy) &&
                   (timeline == nullptr || timeline->canvas().exactLayer() != nullptr);
        };
        QCoreApplication::processEvents();
        QVERIFY(QTest::qWaitFor(isSettled, 60'000));
    }
    [[nodiscard]] QWindow *window() const { return panel.window()->windowHandle(); }
    void click(QWidget &widget, QPointF point, int times = 1)
    {
        const QPoint inWindow = widget.mapTo(panel.window(), point.toPoint());
        if (times == 1)
            QTest::mouseClick(window(), Qt::LeftButton, {}, inWindow);
        else
            QTest::mouseDClick(window(), Qt::LeftButton, {}, inWindow);
        settle();
    }
    void drag(QWidget &widget, QPointF from, QPointF to)
    {
        QTest::mousePress(window(), Qt::LeftButton, {}, widget.mapTo(panel.window(), from.toPoint()));
        QTest::mouseMove(window(), widget.mapTo(panel.window(), to.toPoint()));
        QTest::mouseRelease(window(), Qt::LeftButton, {}, widget.mapTo(panel.window(), to.toPoint()));
        settle();
    }
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::keyClick(window(), key, modifiers);
        settle();
    }
    void choose(const QString &text)
    {
        for (QAbstractButton *button : panel.template findChildren<QAbstractButton *>()) {
            if (button->text() == text)
                return click(*button, QPoint(8, button->height() / 2));
        }
        QFAIL("no such button");
    }
    [[nodiscard]] TimeRange selectedRange() const { return viewport.selectedRange().value_or(TimeRange()); }
    [[nodiscard]] State selected() const { return std::get<State>(state.selection); }
    [[nodiscard]] std::string selectedName() const { return state.trace->names[selected().name].text; }
};

inline QString plain(const QString &richText)
{
    return QTextDocumentFragment::fromHtml(richText).toPlainText().simplified();
}

inline QColor colourAt(QWidget &widget, QPointF point)
{
    return widget.grab().toImage().pixelColor(point.toPoint());
}

} // namespace wideshot
