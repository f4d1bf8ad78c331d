#include "views/details/details_panel.h"

#include "model/analysis/causes/waits.h"
#include "views/common/qt_text.h"
#include "views/common/succession.h"
#include "views/common/viewport.h"
#include "views/source/source_action.h"

#include <QMenu>
#include <QScrollBar>
#include <QTextBrowser>
#include <QVBoxLayout>

namespace wideshot {
namespace {

// Laying out more would stall the window. Copying gives all.
constexpr std::size_t factLimit = 300;
constexpr qsizetype longestWholeText = 8000;
constexpr QLatin1String sourceAddress("source");

// In percent of the panel.
int keyWidthOf(const Details::Section &section)
{
    const auto isShort = [](const Details::Fact &fact) { return fact.key.size() <= 9; };
    return std::ranges::all_of(section.facts, isShort) ? 28 : 42;
}

QString factHtml(const Details::Fact &fact, int keyWidth, std::vector<Selection> &links)
{
    QString value =
        fact.key.isEmpty() && fact.value.size() <= longestWholeText ? fact.value.toHtmlEscaped() : htmlText(fact.value);
    if (fact.isSource) {
        value = QStringLiteral("<a href='%1'>%2</a>").arg(sourceAddress, value);
    } else if (!std::holds_alternative<std::monostate>(fact.link)) {
        value = QStringLiteral("<a href='%1'>%2</a>").arg(QString::number(links.size()), value);
        links.push_back(fact.link);
    }
    if (fact.key.isEmpty())
        return QStringLiteral("<tr><td colspan='2'>%1</td></tr>").arg(value);
    return QStringLiteral("<tr><td class='key' width='%1%'>").arg(keyWidth) + htmlText(fact.key) + "</td><td>" + value +
           "</td></tr>";
}

QString detailsHtml(const Details &details, std::vector<Selection> &links)
{
    const QString swatch =
        details.colour ? QStringLiteral("<span style='color:%1'>■</span> ").arg(QColor(*details.colour).name()) : "";
    QString html = QStringLiteral("<div class='key'>%1%2</div><div class='title'>%3</div>")
                       .arg(swatch, details.kind, htmlText(details.title));
    for (const Details::Section &section : details.sections) {
        if (!section.title.isEmpty())
            html += QStringLiteral("<div class='section'>%1</div>").arg(htmlText(section.title));
        const int keyWidth = keyWidthOf(section);
        html += "<table width='100%' cellspacing='0'>";
        for (const Details::Fact &fact : std::span(section.facts).first(std::min(factLimit, section.facts.size())))
            html += factHtml(fact, keyWidth, links);
        if (section.facts.size() > factLimit)
            html += factHtml({.value = DetailsPanel::tr("Copy All, in this panel's menu, gives the rest.")}, keyWidth,
                             links);
        html += "</table>";
    }
    return html;
}

QString styleSheetOf(const Theme &theme)
{
    return QStringLiteral("div, td { white-space: pre-wrap; } td { padding: 1px 6px 1px 0; } .key { color: %1; }"
                          ".title { font-weight: 600; margin-bottom: 6px; }"
                          ".section { font-weight: 600; margin-top: 10px; margin-bottom: 2px; }"
                          "a { color: %2; text-decoration: none; }")
        .arg(theme.mutedText.name(), theme.accent.name());
}

} // namespace

DetailsPanel::DetailsPanel(Viewport &viewport) : Panel(viewport, tr("Details")), m_text(new QTextBrowser)
{
    m_text->setAccessibleName(windowTitle());
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->setOpenLinks(false);
    m_text->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_text->setContextMenuPolicy(Qt::CustomContextMenu);
    m_text->document()->setDocumentMargin(10);
    setFocusProxy(m_text);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_text);

    connect(&viewport, &Viewport::selectionChanged, this, [this] {
        if (std::holds_alternative<Scope>(this->viewport().state().selection))
            refreshAtRest();
        else
            refreshSoon();
    });
    connect(&viewport, &Viewport::looksChanged, this, &DetailsPanel::refreshSoon);
    connect(m_text, &QTextBrowser::anchorClicked, this, &DetailsPanel::follow);
    connect(m_text, &QWidget::customContextMenuRequested, this, &DetailsPanel::showMenu);
}

void DetailsPanel::refresh()
{
    // New text would take away what the user has marked in it.
    if (!isCatchingUp() || !m_text->textCursor().hasSelection() || !viewport().trace().isGrowing)
        describe(viewport().state(), isCatchingUp());
}

// In a large run the waits take a while, and at first the rest need not be held back for them.
void DetailsPanel::describe(const ViewState &state, bool findsWaits)
{
    const auto *selected = std::get_if<State>(&state.selection);
    const bool lacksWaits = selected != nullptr && finishedWaitsOf(*state.trace) == nullptr &&
                            state.trace->names[selected->name].category == Category::Communication;
    job().start(
        [state, needsWaits = lacksWaits && findsWaits](const std::stop_token &stop) {
            if (needsWaits)
                std::ignore = waitsOf(*state.trace, stop);
            return detailsOf(state, stop);
        },
        [this, state, lacksWaits, findsWaits](Details details) {
            const int scroll = findsWaits ? m_text->verticalScrollBar()->value() : 0;
            present(std::move(details), state.trace);
            m_text->verticalScrollBar()->setValue(scroll);
            if (lacksWaits && !findsWaits)
                describe(state, true);
        });
}

void DetailsPanel::present(Details details, std::shared_ptr<const Trace> trace)
{
    m_details = std::move(details);
    m_trace = std::move(trace);
    m_links.clear();
    const QString styleSheet = styleSheetOf(viewport().state().theme);
    const QString html = detailsHtml(m_details, m_links);
    if (std::exchange(m_html, html) == html && m_text->document()->defaultStyleSheet() == styleSheet)
        return;
    m_text->document()->setDefaultStyleSheet(styleSheet);
    m_text->setHtml(html);
}

void DetailsPanel::follow(const QUrl &address)
{
    if (address.path() == sourceAddress)
        requestSource(*this, selectedSource(viewport().state()));
    else
        viewport().reveal(Succession(*m_trace, viewport().trace()).selection(m_links[address.path().toUInt()]));
}

void DetailsPanel::showMenu(QPoint position)
{
    auto *menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(tr("&Copy"), QKeySequence::Copy, m_text, &QTextBrowser::copy)
        ->setEnabled(m_text->textCursor().hasSelection());
    menu->addAction(tr("Copy &All"), this, [this] {
        Q_EMIT copyRequested([details = m_details](const std::stop_token &) { return detailsTable(details); });
    });
    menu->popup(m_text->viewport()->mapToGlobal(position));
}

} // namespace wideshot
