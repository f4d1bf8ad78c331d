#include "views/kernel/kernel_panel.h"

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

std::vector<ScopePanel *> kernelPages(Viewport &viewport)
{
    std::vector<ScopePanel *> pages;
    if (hasKernelBars(viewport.trace()) || !hasKernelData(viewport.trace()))
        pages.push_back(new KernelBarsPage(viewport));
    for (const auto &[by, title] : {std::pair{KernelBy::Group, KernelPanel::tr("Groups")},
                                    {KernelBy::Lane, KernelPanel::tr("By Lane")},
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
    setCanvas(m_canvas);
    offerTable();
    offerPicture();
    connect(m_children, &QCheckBox::toggled, this, &KernelBarsPage::refreshSoon);
    connect(&viewport, &Viewport::looksChanged, this, &KernelBarsPage::refreshSoon);
}

void KernelBarsPage::takeSettings(const Panel &other)
{
    ChartPanel::takeSettings(other);
    m_children->setChecked(static_cast<const KernelBarsPage &>(other).m_children->isChecked());
}

TableMaker KernelBarsPage::tableMaker()
{
    return [trace = viewport().state().trace, scope = scope()](const std::stop_token &stop) {
        const bool hasGroups = hasKernelDataBy(*trace, KernelBy::Group);
        return kernelTable(trace, scope, hasGroups ? KernelBy::Function : KernelBy::Symbol, nullptr, stop);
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

TablePanel::Query KernelTablePage::query(const Scope &scope)
{
    return [trace = viewport().state().trace, scope, by = m_by](const std::stop_token &stop) {
        return TableContent{kernelTable(trace, scope, by, nullptr, stop), "exclusive_s"};
    };
}

QString KernelTablePage::emptyReason() const
{
    return tr("These lanes have no kernel data.");
}

} // namespace wideshot
