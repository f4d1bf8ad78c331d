#include "views/panel/scope_panel.h"

#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/panel/busy_veil.h"
#include "views/panel/controls.h"
#include "views/panel/note_line.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QMenu>
#include <QScopedValueRollback>
#include <QToolButton>

namespace wideshot {
namespace {

QString lanesInWords(const Trace &trace, const Scope &scope)
{
    const std::string all = formatCountOf(trace.lanes.size(), "lane");
    if (scope.lanes.size() == 1)
        return plainText(trace.lanes[scope.lanes.front()].label);
    return plainText(scope.lanes.size() < trace.lanes.size() ? formatCount(std::ssize(scope.lanes)) + " of " + all
                                                             : all);
}

// With both a table and a picture on offer, the button has a menu.
void offerOnButton(QToolButton &button, QList<QAction *> actions, const QString &verb)
{
    actions.removeAll(nullptr);
    button.setVisible(!actions.isEmpty());
    if (actions.isEmpty())
        return;
    QAction *shown = actions.front();
    if (actions.size() > 1) {
        button.removeAction(button.defaultAction());
        auto *menu = new QMenu(&button);
        menu->addActions(actions);
        shown = new QAction(shown->icon(), verb, &button);
        shown->setMenu(menu);
    }
    setAction(button, shown);
}

} // namespace

ScopePanel::ScopePanel(Viewport &viewport, const QString &title)
    : Panel(viewport, title), m_bar(new QHBoxLayout), m_controls(new QHBoxLayout), m_caption(new ElidedLabel),
      m_buttons(new QWidget), m_copy(toolButton()), m_export(toolButton()), m_notes(new NoteLine)
{
    m_caption->setContentsMargins(8, 0, 4, 0);
    auto *buttons = new QHBoxLayout(m_buttons);
    buttons->setContentsMargins({});
    buttons->setSpacing(2);
    buttons->addWidget(m_copy);
    buttons->addWidget(m_export);
    m_bar->setContentsMargins(6, 4, 6, 4);
    m_bar->setSpacing(2);
    m_bar->addLayout(m_controls);
    m_bar->addWidget(m_caption, 1);
    m_bar->addWidget(m_buttons);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(m_bar);
    layout->addWidget(m_notes);
    showButtons();

    connect(this, &Panel::offersChanged, this, &ScopePanel::showButtons);
    connect(&viewport, &Viewport::scopeChanged, this, &ScopePanel::refreshAtRest);
    connect(&viewport, &Viewport::selectionChanged, this, [this] {
        showSelection();
        if (!m_isLeading)
            m_leading.cancel();
    });
    connect(&job(), &LatestJob::failed, this, [this](const QString &message) {
        m_caption->setDropsClauses(false);
        m_caption->setFullText(message);
    });
}

void ScopePanel::showButtons()
{
    offerOnButton(*m_copy, {action(Export::TableCopy), action(Export::PictureCopy)}, tr("Copy"));
    offerOnButton(*m_export, {action(Export::TableFile), action(Export::PictureFile)}, tr("Export"));
}

void ScopePanel::setBody(QWidget *body)
{
    static_cast<QBoxLayout *>(layout())->insertWidget(1, body, 1);
    setFocusProxy(body);
    connect(this, &Panel::refreshBegun, new BusyVeil(*body, [this] { return isRefreshing(); }), &BusyVeil::watch);
}

void ScopePanel::addControl(QWidget *control)
{
    m_controls->addWidget(control);
    m_controls->addSpacing(8);
}

QButtonGroup *ScopePanel::addChoices(const QStringList &texts, const QStringList &toolTips)
{
    QButtonGroup *group = m_choices.emplace_back(new QButtonGroup(this));
    addControl(choiceButtons(*group, texts, toolTips));
    connect(group, &QButtonGroup::idToggled, this, &ScopePanel::refreshSoon);
    return group;
}

void ScopePanel::addButton(QAction *action)
{
    auto *buttons = static_cast<QBoxLayout *>(m_buttons->layout());
    buttons->insertWidget(buttons->indexOf(m_copy), toolButton(action));
}

void ScopePanel::narrowBar()
{
    m_buttons->hide();
    m_bar->removeWidget(m_caption);
    m_caption->setContentsMargins(8, 3, 4, 3);
    layout()->addWidget(m_caption);
}

QString ScopePanel::caption() const
{
    return m_caption->fullText();
}

QStringList ScopePanel::notes() const
{
    return m_notes->notes();
}

bool ScopePanel::isBusy() const
{
    return Panel::isBusy() || m_leading.isRunning();
}

void ScopePanel::takeSettings(const Panel &other)
{
    const std::vector<QButtonGroup *> &others = static_cast<const ScopePanel &>(other).m_choices;
    for (std::size_t group = 0; group < std::min(m_choices.size(), others.size()); ++group) {
        if (QAbstractButton *button = m_choices[group]->button(others[group]->checkedId()))
            button->setChecked(true);
    }
}

Scope ScopePanel::scope() const
{
    return viewport().state().scope();
}

QString ScopePanel::captionOf(const Scope &scope) const
{
    const Trace &trace = viewport().trace();
    if (!trace.hasTimeAxis())
        return tr("Whole run: %1").arg(lanesInWords(trace, scope));
    const QString which = std::holds_alternative<Scope>(viewport().state().selection) ? tr("Selection")
                          : scope.range == trace.range()                              ? tr("Whole run")
                                                                                      : tr("Visible");
    const QString when = which + plainText(": " + formatRange(scope.range));
    return trace.lanes.empty() ? when : when + ", " + lanesInWords(trace, scope);
}

void ScopePanel::showScope(Scope scope, const QString &caption, const std::vector<std::string> &notes)
{
    m_shownScope = std::move(scope);
    m_scopeText = caption;
    if (m_showsNotes)
        m_notes->setNotes(notes);
    showFault(m_fault);
}

void ScopePanel::setShownState(ViewState state)
{
    m_shownState = state.trace->isGrowing ? std::optional(std::move(state)) : std::nullopt;
    showSelection();
}

void ScopePanel::showSelection()
{
    if (m_shownState)
        m_shownState->selection =
            Succession(viewport().trace(), *m_shownState->trace).selection(viewport().state().selection);
}

bool ScopePanel::isBehind() const
{
    return m_shownState && m_shownState->trace != viewport().state().trace;
}

const ViewState &ScopePanel::shownState() const
{
    return isBehind() ? *m_shownState : viewport().state();
}

Succession ScopePanel::sinceShown() const
{
    return {*shownState().trace, viewport().trace()};
}

void ScopePanel::showFault(const QString &fault)
{
    m_fault = fault;
    setRole(*m_caption, fault.isEmpty() ? "muted" : "error");
    m_caption->setDropsClauses(fault.isEmpty());
    m_caption->setFullText(fault.isEmpty() && m_showsScope ? m_scopeText : fault);
}

void ScopePanel::setShowsScope(bool shows)
{
    m_showsScope = shows;
    showFault(m_fault);
}

void ScopePanel::leadTo(Search search, Lead how, std::shared_ptr<const Trace> searched)
{
    // Selecting one thing would give up the area that the panel is about.
    if (how == Lead::Select && std::holds_alternative<Scope>(viewport().state().selection))
        return;
    if (!searched)
        searched = shownState().trace;
    m_leading.start(std::move(search), [this, how, searched](const Selection &result) {
        const Selection found = Succession(*searched, viewport().trace()).selection(result);
        if (std::holds_alternative<std::monostate>(found))
            return;
        const QScopedValueRollback leading(m_isLeading, true);
        if (how == Lead::Reveal)
            viewport().reveal(found);
        else
            viewport().setSelection(found);
    });
}

} // namespace wideshot
