#include "views/summary/summary_panel.h"

#include "views/breakdown/process_canvas.h"
#include "views/common/viewport.h"
#include "views/output/run_contents.h"
#include "views/summary/summary_canvas.h"
#include "views/summary/summary_picture.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>

namespace wideshot {

SummaryPanel::SummaryPanel(Viewport &viewport)
    : AreaPanel(viewport, tr("Summary")), m_canvas(new SummaryCanvas(viewport))
{
    setCanvas(m_canvas);
    offerTable();
    offerPicture();
    QAction *copying = addAction(tr("Copy as Text"), QKeySequence::Copy, this, &SummaryPanel::copyText);
    copying->setShortcutContext(Qt::WidgetWithChildrenShortcut);

    connect(m_canvas, &SummaryCanvas::findingActivated, this, [this](std::size_t index) {
        if (const Finding &finding = m_diagnosis->findings[index]; finding.worst)
            reveal(*finding.worst, finding.lane);
        else if (finding.interval)
            Q_EMIT intervalRequested(*finding.interval);
    });
    connect(&m_canvas->chart(), &ProcessCanvas::processorChosen, this,
            [this, &viewport](const Processor &processor, bool isActivated) {
                const TimeRange visible = viewport.state().visible;
                if (!hasWholeTrace(viewport.trace()) || !processor.lane) {
                    if (isActivated)
                        Q_EMIT intervalRequested(m_diagnosis->root);
                } else if (isActivated) {
                    viewport.revealTime(visible.begin, sinceShown().lane(processor.lane));
                } else if (const std::optional<LaneId> lane = sinceShown().lane(processor.lane)) {
                    viewport.scrollToLane(*lane);
                }
            });
}

bool SummaryPanel::isBusy() const
{
    return AreaPanel::isBusy() || m_charting.isRunning();
}

// The findings do not wait for the chart.
void SummaryPanel::showDiagnosis(std::shared_ptr<const Diagnosis> diagnosis)
{
    m_diagnosis = std::move(diagnosis);
    m_canvas->setDiagnosis(m_diagnosis, keepsPlace());
    m_charting.cancel();
    if (!m_diagnosis->division)
        return;
    m_charting.setPriority(viewport().trace().isGrowing ? LatestJob::Priority::Yielding
                                                        : LatestJob::Priority::AfterFrames);
    m_charting.start(
        [trace = shownState().trace, scope = shownScope(), root = m_diagnosis->root](const std::stop_token &stop) {
            auto bars = std::make_shared<ProcessBars>(*breakdownOf(trace, scope, stop), root, ProcessChoice(), stop);
            return bars->bars().size() > bars->unknownCount() + 1 ? bars : nullptr;
        },
        [this](std::shared_ptr<const ProcessBars> bars) { m_canvas->setBars(std::move(bars)); });
}

TableMaker SummaryPanel::tableMaker()
{
    return [trace = viewport().state().trace, scope = scope()](const std::stop_token &stop) {
        return findingsTable(*trace, diagnose(trace, scope, stop));
    };
}

PictureMaker SummaryPanel::pictureMaker()
{
    return [state = viewport().state(), scope = scope()](QSize size, qreal, const PictureStyle &style) {
        return summaryPictureOf(style.appliedTo(state), scope, size);
    };
}

ChartPanel::Query SummaryPanel::query(const Scope &scope)
{
    return [this, trace = viewport().state().trace, scope](const std::stop_token &stop) {
        const auto diagnosis = std::make_shared<const Diagnosis>(diagnose(trace, scope, stop));
        return ChartContent{.show = [this, diagnosis] { showDiagnosis(diagnosis); }, .notes = diagnosis->notes};
    };
}

void SummaryPanel::copyText() const
{
    if (m_diagnosis)
        QGuiApplication::clipboard()->setText(QString::fromStdString(diagnosisText(*m_diagnosis)));
}

} // namespace wideshot
