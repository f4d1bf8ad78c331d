#include "views/panel/chart_panel.h"

#include "views/common/viewport.h"
#include "views/panel/controls.h"

#include <QContextMenuEvent>
#include <QMenu>
#include <QScopedValueRollback>
#include <QStackedLayout>

namespace wideshot {

ChartPanel::ChartPanel(Viewport &viewport, const QString &title)
    : ScopePanel(viewport, title), m_stack(new QStackedLayout), m_empty(plainLabel(tr("Working…"), "empty"))
{
    m_empty->setAlignment(Qt::AlignCenter);
    m_empty->setWordWrap(true);
    m_empty->setMargin(16);
    m_empty->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto *body = new QWidget;
    body->setLayout(m_stack);
    m_stack->addWidget(m_empty);
    setBody(body);
    setFocusProxy(m_empty);
    connect(&job(), &LatestJob::failed, this, &ChartPanel::showEmptyText);
}

void ChartPanel::setCanvas(QWidget *canvas)
{
    if (canvas->accessibleName().isEmpty())
        canvas->setAccessibleName(windowTitle());
    m_stack->addWidget(canvas);
}

QString ChartPanel::emptyText() const
{
    return m_empty->text();
}

void ChartPanel::showEmptyText(const QString &text)
{
    m_empty->setText(text);
    const bool wasAwaited = m_empty->hasFocus();
    m_stack->setCurrentIndex(text.isEmpty() ? 1 : 0);
    setFocusProxy(m_stack->currentWidget());
    if (wasAwaited) // the stack chooses any control, and not the chart
        setFocus();
}

void ChartPanel::refresh()
{
    const Scope wanted = scope();
    job().start(query(wanted), [this, wanted, text = captionOf(wanted), state = viewport().state(),
                                keepsPlace = isCatchingUp()](const ChartContent &content) {
        const QScopedValueRollback keeping(m_keepsPlace, keepsPlace);
        setShownState(state);
        showScope(wanted, text, content.notes);
        showEmptyText(content.emptyReason);
        if (content.show)
            content.show();
    });
}

void ChartPanel::contextMenuEvent(QContextMenuEvent *event)
{
    auto *menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addActions(actions());
    menu->addSeparator();
    for (const Export what : {Export::PictureCopy, Export::PictureFile, Export::TableCopy, Export::TableFile}) {
        if (action(what))
            menu->addAction(action(what));
    }
    menu->popup(event->globalPos());
}

} // namespace wideshot
