#pragma once

#include "views/common/viewport.h"
#include "views/panel/panel.h"

#include <QAbstractButton>
#include <QTest>
#include <QTextDocumentFragment>

namespace wideshot {

// One panel in a window of its own. Every step waits until no worker is left.
template <typename Kind>
struct Shown
{
    Viewport viewport;
    const ViewState &state = viewport.state();
    Kind panel{viewport};

    explicit Shown(ViewState run) : viewport(std::move(run))
    {
        viewport.setMargins(100, 20);
        panel.resize(1120, 400);
        panel.show();
        QVERIFY(QTest::qWaitForWindowActive(&panel));
        settle();
    }

    void settle()
    {
        const QList<Panel *> panels = panelsIn(panel);
        QCoreApplication::processEvents();
        QVERIFY(QTest::qWaitFor([&] { return std::ranges::none_of(panels, &Panel::isBusy); }));
    }
    void click(QWidget &widget, QPointF point, int times = 1)
    {
        const QPoint inWindow = widget.mapTo(&panel, point.toPoint());
        if (times == 1)
            QTest::mouseClick(panel.windowHandle(), Qt::LeftButton, {}, inWindow);
        else
            QTest::mouseDClick(panel.windowHandle(), Qt::LeftButton, {}, inWindow);
        settle();
    }
    void drag(QWidget &widget, QPointF from, QPointF to)
    {
        QTest::mousePress(panel.windowHandle(), Qt::LeftButton, {}, widget.mapTo(&panel, from.toPoint()));
        QTest::mouseMove(panel.windowHandle(), widget.mapTo(&panel, to.toPoint()));
        QTest::mouseRelease(panel.windowHandle(), Qt::LeftButton, {}, widget.mapTo(&panel, to.toPoint()));
        settle();
    }
    void press(Qt::Key key)
    {
        QTest::keyClick(panel.windowHandle(), key);
        settle();
    }
    void choose(const QString &text)
    {
        for (QAbstractButton *button : panel.template findChildren<QAbstractButton *>()) {
            if (button->text() == text)
                click(*button, button->rect().center());
        }
    }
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
