#include "views/breakdown/process_chart.h"

#include "model/text.h"
#include "views/breakdown/breakdown_text.h"
#include "views/breakdown/interval_tables.h"
#include "views/breakdown/process_canvas.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/panel/icons.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>

namespace wideshot {

ProcessChart::ProcessChart(Viewport &viewport, std::function<PictureMaker()> picture)
    : ChartPanel(viewport, tr("Chart per Process")), m_picture(std::move(picture)),
      m_canvas(new ProcessCanvas(viewport)), m_characteristics(new QComboBox), m_sorts(new QCheckBox(tr("Sort")))
{
    ignoreViewport(); // it follows the tree
    setCanvas(m_canvas);
    addCharacteristics();
    m_sorts->setToolTip(tr("Puts the largest first"));
    addControl(m_sorts);
    connect(m_sorts, &QCheckBox::toggled, this, &ProcessChart::refreshSoon);

    auto *showAll = new QAction(icon("whole"), tr("Show A&ll Processors"), this);
    showAll->setEnabled(false);
    connect(showAll, &QAction::triggered, m_canvas, &ProcessCanvas::showAll);
    connect(m_canvas, &ProcessCanvas::spanChanged, showAll,
            [this, showAll] { showAll->setEnabled(m_canvas->isZoomed()); });
    addAction(showAll);
    addButton(showAll);
    offerTable();
    offerPicture();
}

void ProcessChart::addCharacteristics()
{
    m_characteristics->setAccessibleName(tr("What the chart shows"));
    m_characteristics->setMaxVisibleItems(characteristicCount + 1);
    m_characteristics->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_characteristics->setMinimumContentsLength(14);
    m_characteristics->addItem(tr("Productive and lost"));
    for (std::size_t index = 0; index < characteristicCount; ++index) {
        const Term term = termOf(static_cast<Characteristic>(index));
        m_characteristics->addItem(plainText(term.title));
        m_characteristics->setItemData(m_characteristics->count() - 1, explanation(term), Qt::ToolTipRole);
    }
    addControl(m_characteristics);
    connect(m_characteristics, &QComboBox::currentIndexChanged, this, [this] {
        m_characteristics->setToolTip(m_characteristics->currentData(Qt::ToolTipRole).toString());
        refreshSoon();
    });
}

void ProcessChart::setChosen(const ChosenInterval &chosen)
{
    m_chosen = chosen;
    m_showsChosen = false;
    refreshSoon();
}

std::shared_ptr<const ProcessBars> ProcessChart::shownBars() const
{
    return m_showsChosen ? m_canvas->bars() : nullptr;
}

void ProcessChart::takeSettings(const Panel &other)
{
    const auto &chart = static_cast<const ProcessChart &>(other);
    m_characteristics->setCurrentIndex(chart.m_characteristics->currentIndex());
    m_sorts->setChecked(chart.m_sorts->isChecked());
}

TableMaker ProcessChart::tableMaker()
{
    return [chosen = m_chosen](const std::stop_token &stop) {
        return tableOfInterval(chosen, BreakdownBy::Process, stop);
    };
}

QString ProcessChart::captionOf(const Scope & /*scope*/) const
{
    const Interval *interval = m_chosen.interval();
    return interval != nullptr ? plainText(interval->name) : QString();
}

ChartPanel::Query ProcessChart::query(const Scope & /*scope*/)
{
    ProcessChoice choice{.isSorted = m_sorts->isChecked()};
    if (const int index = m_characteristics->currentIndex(); index > 0)
        choice.characteristic = static_cast<Characteristic>(index - 1);
    m_showsChosen = false;
    return [this, chosen = m_chosen, choice](const std::stop_token &stop) {
        if (chosen.interval() == nullptr)
            return ChartContent{.emptyReason = chosen.source ? tr("There is no interval here.") : tr("Working…")};
        const auto bars = std::make_shared<ProcessBars>(*chosen.source->breakdown(stop), chosen.id, choice, stop);
        if (bars->bars().empty())
            return ChartContent{.emptyReason = tr("The file has no figures per processor for this interval.")};
        if (bars->unknownCount() == bars->bars().size())
            return ChartContent{.emptyReason = tr("%1 is unknown: the file does not tell it.").arg(bars->keyName())};
        ChartContent content{[this, bars] {
            m_canvas->setBars(bars);
            m_showsChosen = true;
        }};
        const std::size_t members = std::max<std::size_t>(chosen.interval()->memberCount, bars->bars().size());
        if (const std::size_t lacking = members - bars->bars().size() + bars->unknownCount(); lacking > 0)
            content.notes.push_back("It is unknown for " + formatCountOf(lacking, "processor") +
                                    ", without a bar here.");
        return content;
    };
}

} // namespace wideshot
