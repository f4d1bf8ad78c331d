#include "views/kernel/kernel_panel.h"

#include "model/metric.h"
#include "model/thread_lanes.h"
#include "views/common/viewport.h"
#include "views/kernel/kernel_bars.h"
#include "views/kernel/kernel_canvas.h"

#include <QCheckBox>

namespace wideshot {
namespace {

// The bars show one or the other.
bool hasKernelBars(const Trace &trace)
{
    return hasKernelDataBy(trace, KernelBy::Group) || hasKernelDataBy(trace, KernelBy::Symbol);
}

UserFunctions shownFunctions(const ViewState &state)
{
    return userFunctionsOf(*state.trace, state.metric);
}

bool hasBothKindsOfFunction(const Trace &trace)
{
    return std::ranges::any_of(trace.lanes, [&](const Lane &lane) {
        return lane.kind == LaneKind::Sampled && lane.thread && holdsStates(trace, *lane.thread);
    });
}

// The same choice as the metric "sampled time" of the profile.
void addSampledChoice(ScopePanel &page, Viewport &viewport)
{
    if (!hasBothKindsOfFunction(viewport.trace()) && !viewport.trace().isGrowing)
        return;
    auto *box = new QCheckBox(KernelPanel::tr("Sampled functions"));
    box->setToolTip(
        KernelPanel::tr("Divide the kernel's time among the sampled functions, and not the recorded states."));
    const auto show = [box, &viewport] {
        box->setEnabled(hasBothKindsOfFunction(viewport.trace()));
        box->setChecked(shownFunctions(viewport.state()) == UserFunctions::Sampled);
    };
    show();
    QObject::connect(&viewport, &Viewport::traceChanged, box, show);
    QObject::connect(&viewport, &Viewport::metricChanged, box, show);
    QObject::connect(box, &QCheckBox::clicked, &viewport, [&viewport](bool isOn) {
        viewport.setMetric(isOn ? findMetric(viewport.trace(), "sampled").value_or(0) : 0);
    });
    page.addControl(box);
}

Search kernelSearch(const ViewState &state, Scope scope, KernelSubject subject)
{
    return [trace = state.trace, functions = shownFunctions(state), scope = std::move(scope),
            subject = std::move(subject)](const std::stop_token &stop) {
        const std::optional<State> longest = longestKernelState(*trace, scope, functions, subject, stop);
        return longest ? Selection(*longest) : Selection();
    };
}

std::vector<ScopePanel *> kernelPages(Viewport &viewport)
{
    std::vector<ScopePanel *> pages;
    if (hasKernelBars(viewport.trace()) || !hasKernelData(viewport.trace()))
        pages.push_back(new KernelBarsPage(viewport));
    for (const auto &[by, title] : {std::pair{KernelBy::Group, KernelPanel::tr("Groups")},
                                    {KernelBy::Lane, KernelPanel::tr("By Lane")},
                                    {KernelBy::Thread, KernelPanel::tr("Threads")},
                                    {KernelBy::Symbol, KernelPanel::tr("Symbols")},
                                    {KernelBy::Process, KernelPanel::tr("Processes")}}) {
        if (hasKernelDataBy(viewport.trace(), by))
            pages.push_back(new KernelTablePage(viewport, title, by));
    }
    return pages;
}

} // namespace

KernelPanel::KernelPanel(Viewport &viewport) : PagedPanel(viewport, tr("Kernel"), kernelPages(viewport)) {}

KernelBarsPage::KernelBarsPage(Viewport &viewport)
    : ChartPanel(viewport, tr("Functions")), m_canvas(new KernelCanvas), m_children(new QCheckBox(tr("With children")))
{
    m_children->setToolTip(tr("Count the functions that each one calls as part of it."));
    addControl(m_children);
    addSampledChoice(*this, viewport);
    setCanvas(m_canvas);
    offerTable();
    offerPicture();
    connect(m_children, &QCheckBox::toggled, this, &KernelBarsPage::refreshSoon);
    connect(&viewport, &Viewport::looksChanged, this, &KernelBarsPage::refreshSoon);
    connect(&viewport, &Viewport::metricChanged, this, &KernelBarsPage::refreshSoon);
    connect(m_canvas, &KernelCanvas::chosen, this, [this](const KernelSubject &subject, bool isActivated) {
        if (!shownState().trace->storedProfile)
            leadTo(kernelSearch(shownState(), shownScope(), subject), isActivated ? Lead::Reveal : Lead::Select);
    });
}

void KernelBarsPage::takeSettings(const Panel &other)
{
    ChartPanel::takeSettings(other);
    m_children->setChecked(static_cast<const KernelBarsPage &>(other).m_children->isChecked());
}

TableMaker KernelBarsPage::tableMaker()
{
    return [trace = viewport().state().trace, scope = scope(),
            functions = shownFunctions(viewport().state())](const std::stop_token &stop) {
        const bool hasGroups = hasKernelDataBy(*trace, KernelBy::Group);
        return kernelTable(trace, scope, hasGroups ? KernelBy::Function : KernelBy::Symbol, nullptr, stop, functions);
    };
}

PictureMaker KernelBarsPage::pictureMaker()
{
    return viewPictureMaker(PictureView::Kernel, viewport().state(),
                            {.choices = {.isWithChildren = m_children->isChecked()}});
}

ChartPanel::Query KernelBarsPage::query(const Scope &scope)
{
    const Children children = m_children->isChecked() ? Children::With : Children::Without;
    return [this, state = viewport().state(), scope, children](const std::stop_token &stop) {
        const auto bars = std::make_shared<const KernelBars>(state, scope, children, nullptr, stop);
        return ChartContent{[this, bars] { m_canvas->setBars(bars); },
                            bars->rowCount() == 0 ? tr("These lanes have no kernel data.") : QString(), bars->notes()};
    };
}

KernelTablePage::KernelTablePage(Viewport &viewport, const QString &title, KernelBy by)
    : TablePanel(viewport, title), m_by(by)
{
    if (by != KernelBy::Thread)
        addSampledChoice(*this, viewport);
    connect(&viewport, &Viewport::metricChanged, this, &KernelTablePage::refreshSoon);
}

// A profile has no moments.
bool KernelTablePage::canLead(const TableRow & /*row*/) const
{
    return !viewport().trace().storedProfile;
}

void KernelTablePage::lead(const TableRow &row, Lead how)
{
    if (!canLead(row))
        return;
    KernelSubject subject{row.subject.name, !row.subject.name && m_by != KernelBy::Thread};
    const bool isOfSymbol = m_by == KernelBy::Symbol;
    // The group or the symbol is the row's last text.
    for (const Cell &cell : row.cells) {
        if (const auto *text = std::get_if<std::string>(&cell))
            (isOfSymbol ? subject.routine : subject.group) = *text;
    }
    Scope scope = shownScope();
    if (row.subject.lane)
        scope.lanes = {*row.subject.lane};
    leadTo(kernelSearch(shownState(), std::move(scope), std::move(subject)), how);
}

TablePanel::Query KernelTablePage::query(const Scope &scope)
{
    return [trace = viewport().state().trace, scope, by = m_by,
            functions = shownFunctions(viewport().state())](const std::stop_token &stop) {
        return TableContent{kernelTable(trace, scope, by, nullptr, stop, functions), "exclusive_s"};
    };
}

QString KernelTablePage::emptyReason() const
{
    return tr("These lanes have no kernel data.");
}

} // namespace wideshot
