#include "views/counters/counter_graphs.h"

#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/counters/counter_chooser.h"
#include "views/counters/graph_canvas.h"

#include <QBoxLayout>
#include <QPainter>
#include <QToolButton>

namespace wideshot {

CounterGraphs::CounterGraphs(Viewport &viewport, QWidget *parent)
    : QWidget(parent), m_viewport(viewport), m_nameCount(allGraphs(viewport.trace()).size()),
      m_button(new QToolButton(this))
{
    connect(&viewport, &Viewport::traceChanged, this, [this] {
        m_nameCount = allGraphs(m_viewport.trace()).size();
        if (m_canvas == nullptr && m_nameCount > 0) {
            addCanvas();
            show();
        }
    });
    if (m_nameCount > 0) {
        addCanvas();
        return;
    }
    setMaximumHeight(0);
    hide();
}

void CounterGraphs::addCanvas()
{
    m_canvas = new GraphCanvas(m_viewport, this);
    m_button->setAutoRaise(true);
    m_button->setFocusPolicy(Qt::TabFocus);
    m_button->setToolTip(tr("Choose which counters to graph"));
    m_button->setFixedHeight(fontMetrics().height() + 8);

    auto *column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addWidget(m_canvas, 1);
    column->addSpacing(1);
    column->addWidget(m_button, 0, Qt::AlignLeft);

    connect(m_button, &QToolButton::clicked, this, &CounterGraphs::chooseCounters);
    connect(m_canvas, &GraphCanvas::chooserRequested, this, &CounterGraphs::chooseCounters);
    connect(m_canvas, &GraphCanvas::layoutChanged, this, &CounterGraphs::followLayout);
    followLayout();
}

void CounterGraphs::chooseCounters()
{
    if (m_canvas != nullptr)
        (new CounterChooser(m_viewport, this))->popUpAt(*m_button);
}

bool CounterGraphs::isBusy() const
{
    return m_canvas != nullptr && m_canvas->isBusy();
}

QSize CounterGraphs::sizeHint() const
{
    if (m_canvas == nullptr)
        return {0, 0};
    const int mostGraphs = 18 * fontMetrics().height();
    return {m_button->sizeHint().width(),
            std::min(m_canvas->scene().layout.naturalHeight(), mostGraphs) + 1 + m_button->height()};
}

void CounterGraphs::followLayout()
{
    const ViewState &state = m_viewport.state();
    m_button->setText(tr("Counters: %1 of %2 shown  ▾")
                          .arg(plainText(formatCount(std::ssize(state.graphs))),
                               plainText(formatCount(static_cast<std::int64_t>(m_nameCount)))));
    QPalette colours(state.theme.gutter);
    colours.setColor(QPalette::ButtonText, state.theme.text);
    m_button->setPalette(colours);
    setMaximumHeight(state.graphs.empty() ? sizeHint().height() : QWIDGETSIZE_MAX);
    updateGeometry();
    update();
}

void CounterGraphs::paintEvent(QPaintEvent *)
{
    const Theme &theme = m_viewport.state().theme;
    QPainter painter(this);
    painter.fillRect(rect(), theme.gutter);
    painter.fillRect(0, m_button->y() - 1, width(), 1, theme.border);
}

} // namespace wideshot
