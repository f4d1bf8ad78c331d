#include "views/panel/paged_panel.h"

#include "views/panel/controls.h"
#include "views/panel/scope_panel.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QButtonGroup>
#include <QStackedLayout>

namespace wideshot {

PagedPanel::PagedPanel(Viewport &viewport, const QString &title, const std::vector<ScopePanel *> &pages)
    : Panel(viewport, title), m_pages(new QStackedLayout(this)), m_choices(new QButtonGroup(this))
{
    QStringList titles;
    for (ScopePanel *each : pages) {
        titles.append(each->windowTitle());
        m_pages->addWidget(each);
    }
    m_buttons = choiceButtons(*m_choices, titles);
    m_buttons->setContentsMargins(0, 0, 12, 0);
    connect(m_choices, &QButtonGroup::idToggled, this, [this](int index, bool isChecked) {
        if (isChecked)
            turnTo(index);
    });
    turnTo(0);
}

ScopePanel &PagedPanel::page() const
{
    return *static_cast<ScopePanel *>(m_pages->currentWidget());
}

void PagedPanel::showPage(int index)
{
    if (QAbstractButton *button = m_choices->button(index))
        button->setChecked(true);
}

void PagedPanel::takeSettings(const Panel &other)
{
    showPage(static_cast<const PagedPanel &>(other).m_choices->checkedId());
}

void PagedPanel::turnTo(int index)
{
    const bool hadFocus = std::ranges::any_of(m_choices->buttons(), &QWidget::hasFocus);
    const bool pageHadFocus = isAncestorOf(focusWidget()) && focusWidget()->hasFocus();
    m_pages->setCurrentIndex(index);
    page().bar().insertWidget(0, m_buttons);
    m_buttons->setVisible(m_pages->count() > 1);
    setFocusProxy(&page());
    if (hadFocus)
        m_choices->button(index)->setFocus();
    else if (pageHadFocus)
        page().setFocus();
}

} // namespace wideshot
