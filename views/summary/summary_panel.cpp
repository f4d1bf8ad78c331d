#include "views/summary/summary_panel.h"

#include "views/common/viewport.h"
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
    });
}

TableMaker SummaryPanel::tableMaker()
{
    return [trace = viewport().state().trace, scope = scope()](const std::stop_token &stop) {
        return findingsTable(*trace, diagnose(trace, scope, stop));
    };
}

PictureMaker SummaryPanel::pictureMaker()
{
    return [state = viewport().state(), scope = scope()](QSize size, qreal) {
        return summaryPictureOf(state, scope, size);
    };
}

ChartPanel::Query SummaryPanel::query(const Scope &scope)
{
    return [this, trace = viewport().state().trace, scope](const std::stop_token &stop) {
        const auto diagnosis = std::make_shared<const Diagnosis>(diagnose(trace, scope, stop));
        return ChartContent{.show = [this, diagnosis] { m_canvas->setDiagnosis(m_diagnosis = diagnosis); },
                            .notes = diagnosis->notes};
    };
}

void SummaryPanel::copyText() const
{
    if (m_diagnosis)
        QGuiApplication::clipboard()->setText(QString::fromStdString(diagnosisText(*m_diagnosis)));
}

} // namespace wideshot
