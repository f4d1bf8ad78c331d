#include "views/breakdown/key_line.h"

#include "model/analysis/breakdown/efficiencies.h"
#include "views/breakdown/breakdown_text.h"
#include "views/common/qt_text.h"
#include "views/common/text_line.h"
#include "views/common/viewport.h"
#include "views/output/run_contents.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace wideshot {
namespace {

constexpr int keyLineMargin = 8;

struct KeyItem
{
    QString text;
    QString toolTip;
    std::optional<TimePart> part;
    QRect rect;
};

// Many files cannot tell waiting or insufficient parallelism, and the legend should not suggest that there is none.
std::vector<KeyItem> legendItems(const ChosenInterval &chosen)
{
    const Interval *program = ChosenInterval{chosen.source}.interval();
    const auto takesTime = [](const Interval *interval, TimePart part) {
        return interval != nullptr && partTimesOf(interval->figures).at(static_cast<std::size_t>(part)) > 0;
    };
    std::vector<KeyItem> items;
    for (const TimePart part : timeParts) {
        const bool isRare = part == TimePart::Insufficient || part == TimePart::Waiting;
        if (!isRare || takesTime(program, part) || takesTime(chosen.interval(), part))
            items.push_back({timePartName(part), explanation(part), part});
    }
    return items;
}

std::vector<KeyItem> efficiencyItems(const ChosenInterval &chosen)
{
    const Interval *interval = chosen.interval();
    if (interval == nullptr)
        return {};
    const Efficiencies found = efficienciesOf(*interval, chosen.source->idealTimeOf(chosen.id));
    std::vector<KeyItem> items;
    const auto add = [&](Measure which, const QString &value) {
        items.push_back({plainText(termOf(which).title) + u' ' + value, explanation(termOf(which))});
    };
    add(Measure::LoadBalance, shareText(found.loadBalance));
    add(Measure::CommunicationEfficiency, shareText(found.communication));
    if (chosen.id == 0 && hasWholeTrace(*chosen.source->trace())) {
        const bool isPending = chosen.source->isIdealTimePending();
        add(Measure::Serialisation, isPending ? QStringLiteral("…") : shareText(found.serialisation));
        add(Measure::Transfer, isPending ? QStringLiteral("…") : shareText(found.transfer));
    }
    return items;
}

// The legend from the left, and the efficiencies against the right end.
std::vector<KeyItem> placedKeyItems(const QRect &area, const ChosenInterval &chosen, const QFont &font)
{
    const QFontMetrics metrics(font);
    std::vector<KeyItem> items = legendItems(chosen);
    std::ranges::move(efficiencyItems(chosen), std::back_inserter(items));
    int x = area.left() + keyLineMargin;
    for (KeyItem &item : items) {
        item.rect = {x, area.top(), TextLine::widthOf(metrics, item.text, item.part.has_value()), area.height()};
        x += item.rect.width();
    }
    std::erase_if(items, [&](const KeyItem &item) { return item.rect.right() > area.right(); });
    const int spare = items.empty() ? 0 : area.right() - items.back().rect.right();
    for (KeyItem &item : items)
        item.rect.translate(item.part ? 0 : spare, 0);
    return items;
}

} // namespace

void paintKeyLine(QPainter &painter, const QRect &area, const ChosenInterval &chosen, const Theme &theme)
{
    painter.setFont(theme.smallFont());
    painter.fillRect(area.left(), area.top(), area.width(), 1, theme.border);
    for (const KeyItem &item : placedKeyItems(area, chosen, painter.font())) {
        TextLine line(painter, item.rect.adjusted(0, 1, keyLineMargin, 0));
        if (item.part)
            line.addEntry(timePartColour(*item.part, theme), item.text, theme.text);
        else
            line.add(item.text, theme.text);
    }
}

KeyLine::KeyLine(const Viewport &viewport) : m_viewport(viewport)
{
    setAccessibleName(tr("Legend and efficiencies"));
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(&viewport, &Viewport::looksChanged, this, qOverload<>(&QWidget::update));
}

void KeyLine::setChosen(const ChosenInterval &chosen)
{
    m_chosen = chosen;
    QStringList texts;
    for (const KeyItem &item : efficiencyItems(chosen))
        texts << item.text;
    setAccessibleDescription(texts.join(QStringLiteral(", ")));
    update();
}

QSize KeyLine::sizeHint() const
{
    return {0, fontMetrics().height() + 6};
}

bool KeyLine::event(QEvent *event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto &help = static_cast<QHelpEvent &>(*event);
    for (const KeyItem &item : placedKeyItems(rect(), m_chosen, m_viewport.state().theme.smallFont())) {
        if (item.rect.contains(help.pos()))
            QToolTip::showText(help.globalPos(), item.toolTip, this, item.rect);
    }
    return true;
}

void KeyLine::paintEvent(QPaintEvent * /*event*/)
{
    const Theme &theme = m_viewport.state().theme;
    QPainter painter(this);
    painter.fillRect(rect(), theme.gutter);
    paintKeyLine(painter, rect(), m_chosen, theme);
}

} // namespace wideshot
