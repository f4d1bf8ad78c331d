#include "app/window/rule_menu.h"

#include "app/window/category_dialog.h"
#include "app/window/ratio_dialog.h"
#include "app/window/run_tab.h"
#include "app/window/run_view.h"
#include "views/common/viewport.h"

#include <QMenu>

namespace wideshot {
namespace {

void askForCategories(RunTab &tab)
{
    auto *dialog = new CategoryDialog(tab.view()->viewport().state(), tab.request().rules.categories, &tab);
    QObject::connect(dialog, &QDialog::accepted, &tab,
                     [&tab, dialog] { tab.setRules({dialog->rules(), tab.request().rules.ratios}); });
    dialog->open();
}

void askForRatios(RunTab &tab)
{
    auto *dialog = new RatioDialog(tab.view()->viewport().state().trace, tab.request().rules.ratios, &tab);
    QObject::connect(dialog, &QDialog::accepted, &tab,
                     [&tab, dialog] { tab.setRules({tab.request().rules.categories, dialog->rules()}); });
    dialog->open();
}

} // namespace

void addRuleEntries(QMenu &menu, RunTab &tab)
{
    const Trace &trace = tab.view()->viewport().trace();
    menu.addAction(RunTab::tr("&Your Categories…"), Qt::CTRL | Qt::Key_G, &tab, [&tab] { askForCategories(tab); })
        ->setEnabled(trace.paths.size() > 1);
    menu.addAction(RunTab::tr("Ratios of Count&ers…"), Qt::CTRL | Qt::SHIFT | Qt::Key_G, &tab,
                   [&tab] { askForRatios(tab); })
        ->setEnabled(!trace.counters.empty() || !tab.request().rules.ratios.empty());
    menu.addSeparator();
}

} // namespace wideshot
