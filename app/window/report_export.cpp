#include "app/window/report_export.h"

#include "app/commands/report_command.h"
#include "app/window/compare_tab.h"
#include "app/window/exporter.h"
#include "app/window/main_window.h"
#include "app/window/run_view.h"
#include "views/compare/compare_view.h"
#include "views/compare/scaling_view.h"
#include "views/output/output_file.h"
#include "views/report/comparison_report.h"
#include "views/report/run_report.h"
#include "views/summary/summary_panel.h"

#include <QMenu>

namespace wideshot {
namespace {

// For a worker, so it owns what it needs.
using ReportMaker = std::function<ReportPage(const std::stop_token &)>;

void askForReport(Exporter &exporter, const QString &title, const QString &name, ReportMaker make)
{
    exporter.askForFile(
        title, name + " report", {{MainWindow::tr("Web page"), "html"}},
        [make = std::move(make)](const std::filesystem::path &path, const std::stop_token &stop, Progress &) {
            if (!isNameOfReport(path))
                throw OutputError(path.string() + " was not written: end its name in .html.");
            make(stop).write(path, stop);
            return std::vector<std::string>();
        });
}

// Its findings are those of the Summary, which following one of them must not change.
void askForRunReport(Exporter &exporter, const RunView &view)
{
    ViewState state = view.viewport().state();
    if (const auto *summary = view.findChild<SummaryPanel *>()) {
        if (const std::optional<Scope> &area = summary->area())
            state.selection = *area;
        else if (std::holds_alternative<Scope>(state.selection))
            state.selection = {};
    }
    const bool isArea = std::holds_alternative<Scope>(state.selection);
    Scope scope = state.scope();
    if (!isArea && state.trace->hasTimeAxis()) {
        const bool areLanesChosen = state.lanes.hidden != state.lanes.hiddenAtFirst || !state.lanes.filter.isEmpty();
        scope = areLanesChosen ? Scope{state.trace->range(), scope.lanes} : state.trace->wholeScope();
    }
    askForReport(exporter, isArea ? MainWindow::tr("Export Report of the Selection") : MainWindow::tr("Export Report"),
                 state.title, [state, scope](const std::stop_token &stop) { return runReport({state, scope}, stop); });
}

ReportMaker reportMakerOf(const CompareTab &tab)
{
    if (const CompareView *change = tab.changeView()) {
        return [runs = change->runs(), states = change->states()](const std::stop_token &stop) {
            return comparisonReport(runs, states, {}, stop);
        };
    }
    return [scaling = tab.scalingView()->scaling()](const std::stop_token &stop) {
        return scalingReport(std::make_shared<const Scaling>(scaling), {}, {}, stop);
    };
}

} // namespace

void addReportExport(QMenu &file, MainWindow &window)
{
    const auto add = [&](const QObject *view, auto ask) {
        file.addAction(MainWindow::tr("&Export Report…"), QKeySequence(QStringLiteral("Ctrl+Shift+R")), view, ask);
    };
    Exporter &exporter = window.exporter();
    if (const RunView *view = window.currentTab() ? window.currentTab()->view() : nullptr) {
        add(view, [&exporter, view] { askForRunReport(exporter, *view); });
    } else if (const auto *tab = qobject_cast<CompareTab *>(window.currentPage());
               tab != nullptr && (tab->changeView() != nullptr || tab->scalingView() != nullptr)) {
        add(tab->currentWidget(), [&exporter, tab] {
            askForReport(exporter, MainWindow::tr("Export Report"), tab->title(), reportMakerOf(*tab));
        });
    }
}

} // namespace wideshot
