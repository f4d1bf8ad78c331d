#include "views/counters/counter_chooser.h"

#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"

#include <absl/container/flat_hash_set.h>

#include <QBoxLayout>
#include <QCoreApplication>
#include <QKeyEvent>
#include <QLineEdit>
#include <QListView>
#include <QPushButton>
#include <QScreen>
#include <QSortFilterProxyModel>

namespace wideshot {

// One row for each name of a counter, ticked while its graph is shown.
class CounterList final : public QAbstractListModel
{
public:
    CounterList(Viewport &viewport, QObject *parent)
        : QAbstractListModel(parent), m_viewport(viewport), m_trace(viewport.state().trace)
    {
        const std::vector<Counter> &counters = m_trace->counters;
        for (const Counter &counter : counters) {
            if (m_entries.empty() || m_entries.back().first->name != counter.name)
                m_entries.push_back({&counter, 0});
            ++m_entries.back().series;
        }
        std::ranges::sort(m_entries,
                          [](const Entry &a, const Entry &b) { return naturalLess(a.first->name, b.first->name); });
        readGraphs();
        connect(&viewport, &Viewport::graphsChanged, this, [this] {
            readGraphs();
            Q_EMIT dataChanged(index(0), index(rowCount({}) - 1), {Qt::CheckStateRole});
        });
    }

    [[nodiscard]] int rowCount(const QModelIndex &parent) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_entries.size());
    }

    [[nodiscard]] QVariant data(const QModelIndex &index, int role) const override
    {
        const Entry &entry = m_entries.at(index.row());
        const Counter &counter = *entry.first;
        switch (role) {
        case Qt::DisplayRole:
            return plainText(counter.unit.empty() ? counter.name : counter.name + " (" + counter.unit + ")");
        case Qt::CheckStateRole:
            return m_shown.contains(counter.name) ? Qt::Checked : Qt::Unchecked;
        case Qt::ToolTipRole:
            return QStringLiteral("<b>%1</b><div>%2</div><div>%3</div>")
                .arg(htmlText(counter.name), htmlText(formatCountOf(entry.series, "series", "series")),
                     htmlText(counter.description));
        default:
            return {};
        }
    }

    void setShown(std::span<const int> rows, bool isShown)
    {
        std::vector<CounterGraph> graphs = m_viewport.state().graphs;
        absl::flat_hash_set<std::string_view> dropped;
        for (const int row : rows) {
            const Counter &counter = *m_entries.at(row).first;
            if (!isShown)
                dropped.insert(counter.name);
            else if (!m_shown.contains(counter.name))
                graphs.push_back(graphOf(counter));
        }
        std::erase_if(graphs, [&](const CounterGraph &graph) { return dropped.contains(graph.name); });
        m_viewport.setGraphs(std::move(graphs));
    }

private:
    struct Entry
    {
        const Counter *first = nullptr;
        std::size_t series = 0;
    };

    void readGraphs()
    {
        m_shown.clear();
        for (const CounterGraph &graph : m_viewport.state().graphs)
            m_shown.insert(graph.name);
    }

    Viewport &m_viewport;
    std::shared_ptr<const Trace> m_trace; // of the entries
    std::vector<Entry> m_entries;
    absl::flat_hash_set<std::string> m_shown;
};

CounterChooser::CounterChooser(Viewport &viewport, QWidget *parent)
    : QFrame(parent, Qt::Popup), m_counters(new CounterList(viewport, this)), m_listed(new QSortFilterProxyModel(this)),
      m_search(new QLineEdit(this)), m_view(new QListView(this))
{
    setAttribute(Qt::WA_DeleteOnClose);
    setAttribute(Qt::WA_NoMouseReplay);
    setFrameShape(QFrame::StyledPanel);
    m_listed->setSourceModel(m_counters);
    m_listed->setDynamicSortFilter(false);
    m_listed->setFilterCaseSensitivity(Qt::CaseInsensitive);
    m_search->setPlaceholderText(tr("Search %1").arg(plainText(formatCountOf(m_listed->rowCount(), "counter"))));
    m_search->setAccessibleName(tr("Search counters"));
    m_search->setClearButtonEnabled(true);
    m_search->installEventFilter(this);
    m_view->setModel(m_listed);
    m_view->setUniformItemSizes(true);
    m_view->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_view->setTextElideMode(Qt::ElideMiddle);
    m_view->setFocusPolicy(Qt::NoFocus);
    m_view->setCurrentIndex(m_listed->index(0, 0));

    auto *showAll = new QPushButton(tr("&Show These"), this);
    auto *hideAll = new QPushButton(tr("&Hide These"), this);
    auto *buttons = new QHBoxLayout;
    buttons->addStretch();
    buttons->addWidget(showAll);
    buttons->addWidget(hideAll);
    auto *column = new QVBoxLayout(this);
    column->setContentsMargins(6, 6, 6, 6);
    column->addWidget(m_search);
    column->addWidget(m_view);
    column->addLayout(buttons);

    connect(m_search, &QLineEdit::textChanged, this, [this](const QString &text) {
        // Filtering a list that is attached removes its rows range by range, which is quadratic.
        m_listed->setSourceModel(nullptr);
        m_listed->setFilterFixedString(text);
        m_listed->setSourceModel(m_counters);
        m_view->setCurrentIndex(m_listed->index(0, 0));
    });
    connect(m_search, &QLineEdit::returnPressed, this, [this] { toggle(m_view->currentIndex()); });
    connect(m_view, &QListView::clicked, this, &CounterChooser::toggle);
    connect(showAll, &QPushButton::clicked, this, [this] { setListedShown(true); });
    connect(hideAll, &QPushButton::clicked, this, [this] { setListedShown(false); });
}

void CounterChooser::popUpAt(const QWidget &anchor)
{
    const int rows = std::clamp(m_listed->rowCount(), 4, 14);
    m_view->setFixedHeight((rows * m_view->sizeHintForRow(0)) + (2 * m_view->frameWidth()));
    resize(56 * fontMetrics().averageCharWidth(), sizeHint().height());
    const QRect screen = anchor.screen()->availableGeometry();
    const QPoint corner = anchor.mapToGlobal(QPoint());
    move(std::max(screen.left(), std::min(corner.x(), screen.right() - width())),
         corner.y() - height() >= screen.top() ? corner.y() - height() : corner.y() + anchor.height());
    show();
    m_search->setFocus();
}

// The search field keeps the focus, and passes on the keys that move through the list.
bool CounterChooser::eventFilter(QObject *, QEvent *event)
{
    if (event->type() != QEvent::KeyPress)
        return false;
    const int key = dynamic_cast<QKeyEvent &>(*event).key();
    if (key != Qt::Key_Up && key != Qt::Key_Down && key != Qt::Key_PageUp && key != Qt::Key_PageDown)
        return false;
    QCoreApplication::sendEvent(m_view, event);
    return true;
}

void CounterChooser::toggle(const QModelIndex &listed)
{
    if (listed.isValid())
        m_counters->setShown(std::array{m_listed->mapToSource(listed).row()},
                             listed.data(Qt::CheckStateRole) != Qt::Checked);
}

void CounterChooser::setListedShown(bool isShown)
{
    std::vector<int> rows(m_listed->rowCount());
    for (int row = 0; row < m_listed->rowCount(); ++row)
        rows[row] = m_listed->mapToSource(m_listed->index(row, 0)).row();
    m_counters->setShown(rows, isShown);
}

} // namespace wideshot
