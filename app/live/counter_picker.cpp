#include "app/live/counter_picker.h"

#include "app/commands/known_counters.h"
#include "app/live/launched_program.h"
#include "views/common/qt_text.h"
#include "views/panel/controls.h"
#include "views/panel/icons.h"

#include <QApplication>
#include <QBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QProcess>
#include <QTreeView>

namespace wideshot {

// The rows that hold all the words sought: first what is ticked, then what is available.
class CounterCatalogue final : public QAbstractTableModel
{
public:
    struct Entry
    {
        QString name;
        QString source;
        QString reason; // why it is unavailable
        QString description;

        [[nodiscard]] QString explanation() const
        {
            return reason.isEmpty() ? description : CounterPicker::tr("Unavailable: %1").arg(reason);
        }
    };

    CounterCatalogue(CounterPicker::Defaults defaults, QObject *parent)
        : QAbstractTableModel(parent), m_defaults(defaults)
    {
    }

    [[nodiscard]] const Entry &entry(const QModelIndex &index) const { return m_entries[m_rows[index.row()]]; }
    [[nodiscard]] bool isTicked(const QString &name) const { return m_ticked.contains(name); }

    [[nodiscard]] bool isImplied(const Entry &each) const
    {
        return m_defaults == CounterPicker::Defaults::Implied && each.reason.isEmpty() &&
               (each.source == u"default" || each.source == u"network");
    }

    // From `wideshot-collect --list-counters`.
    void read(const QString &listing)
    {
        beginResetModel();
        m_rows.clear();
        m_entries.clear();
        for (const KnownCounter &known : parseKnownCounters(listing.toStdString())) {
            m_entries.push_back({QString::fromStdString(known.name), QString::fromStdString(known.source),
                                 QString::fromStdString(known.reason), QString::fromStdString(known.description)});
        }
        addUnlisted();
        std::ranges::stable_sort(m_entries, {}, [this](const Entry &each) {
            return std::tuple(!isTicked(each.name), !each.reason.isEmpty(), isImplied(each));
        });
        endResetModel();
    }

    // True if there are new rows to list.
    bool setTicked(const QStringList &names)
    {
        m_ticked = {names.begin(), names.end()};
        if (!m_rows.empty())
            Q_EMIT dataChanged(index(0, 0), index(rowCount({}) - 1, 0), {Qt::CheckStateRole});
        return addUnlisted();
    }

    void tick(const QModelIndex &index, bool ticks)
    {
        ticks ? void(m_ticked.insert(entry(index).name)) : void(m_ticked.remove(entry(index).name));
        Q_EMIT dataChanged(index.siblingAtColumn(0), index.siblingAtColumn(0), {Qt::CheckStateRole});
    }

    void list(const QStringList &words)
    {
        beginResetModel();
        m_rows.clear();
        for (std::size_t place = 0; place < m_entries.size(); ++place) {
            const Entry &each = m_entries[place];
            // libpfm's second names for perf's events would fill the first screen.
            if (words.isEmpty() && each.name.startsWith(u"PERF_COUNT_") && !isTicked(each.name))
                continue;
            if (std::ranges::all_of(words, [&](const QString &word) {
                    return each.name.contains(word, Qt::CaseInsensitive) || each.source == word ||
                           each.description.contains(word, Qt::CaseInsensitive);
                }))
                m_rows.push_back(place);
        }
        std::ranges::stable_partition(
            m_rows, [&](std::size_t place) { return words.size() == 1 && m_entries[place].name == words.front(); });
        endResetModel();
    }

    [[nodiscard]] int rowCount(const QModelIndex &parent) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
    }
    [[nodiscard]] int columnCount(const QModelIndex & /*parent*/) const override { return 2; }

    [[nodiscard]] QVariant data(const QModelIndex &index, int role) const override
    {
        const Entry &shown = entry(index);
        if (role == Qt::DisplayRole)
            return index.column() == 0 ? shown.name
                   : isImplied(shown)  ? CounterPicker::tr("Always recorded: %1").arg(shown.description)
                                       : shown.explanation();
        if (role == Qt::CheckStateRole && index.column() == 0)
            return isTicked(shown.name) || isImplied(shown) ? Qt::Checked : Qt::Unchecked;
        if (role == Qt::ForegroundRole && !shown.reason.isEmpty())
            return QApplication::palette().color(QPalette::Disabled, QPalette::Text);
        if (role == Qt::ForegroundRole && index.column() == 1)
            return QApplication::palette().color(QPalette::PlaceholderText);
        return {};
    }

private:
    bool addUnlisted()
    {
        QSet<QString> unlisted = m_ticked;
        for (const Entry &each : m_entries)
            unlisted.remove(each.name);
        QStringList names = unlisted.values();
        names.sort();
        for (const QString &name : names)
            m_entries.push_back({.name = name});
        return !names.isEmpty();
    }

    std::vector<Entry> m_entries;
    std::vector<std::size_t> m_rows;
    QSet<QString> m_ticked;
    CounterPicker::Defaults m_defaults;
};

CounterPicker::CounterPicker(Defaults defaults)
    : m_catalogue(new CounterCatalogue(defaults, this)), m_search(new QLineEdit), m_list(new QTreeView),
      m_description(plainLabel({}, "muted")), m_status(tr("Trying out this machine's counters…"))
{
    m_search->setPlaceholderText(tr("Search names and descriptions; Enter ticks a counter"));
    m_search->setAccessibleName(tr("Search counters"));
    m_search->addAction(icon("search", QPalette::PlaceholderText), QLineEdit::LeadingPosition);
    m_search->installEventFilter(this);
    m_list->setAccessibleName(tr("Counters"));
    m_list->setModel(m_catalogue);
    m_list->setHeaderHidden(true);
    m_list->setRootIsDecorated(false);
    setRole(*m_list, "list");
    m_list->setUniformRowHeights(true);
    m_list->setFocusPolicy(Qt::NoFocus);
    m_list->setColumnWidth(0, 46 * fontMetrics().averageCharWidth());
    m_description->setWordWrap(true);
    m_description->setAlignment(Qt::AlignTop);
    m_description->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_description->setFixedHeight(3 * fontMetrics().lineSpacing());
    setFocusProxy(m_search);

    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addWidget(m_search);
    layout->addWidget(m_list, 1);
    layout->addWidget(m_description);

    connect(m_search, &QLineEdit::textChanged, this, &CounterPicker::search);
    connect(m_list, &QTreeView::clicked, this, [this](const QModelIndex &index) {
        if (index.column() == 0)
            toggle(index);
    });
    connect(m_list->selectionModel(), &QItemSelectionModel::currentChanged, this, &CounterPicker::describeCurrent);
    describeCurrent();
    readCatalogue();
}

void CounterPicker::readCatalogue()
{
    // It outlives the picker, whose end would otherwise wait for it.
    auto *listing = new QProcess(QCoreApplication::instance());
    connect(listing, &QProcess::finished, listing, &QObject::deleteLater);
    connect(listing, &QProcess::errorOccurred, listing, &QObject::deleteLater);
    connect(listing, &QProcess::errorOccurred, this, [this, listing] {
        m_status = tr("%1 cannot list the counters: %2").arg(listing->program(), listing->errorString());
        describeCurrent();
    });
    connect(listing, &QProcess::finished, this, [this, listing](int status) {
        m_status =
            status == 0
                ? tr("No counter matches. Enter takes the text as a name, with * for any part of a network counter's.")
                : QString::fromUtf8(listing->readAllStandardError()).trimmed();
        m_catalogue->read(QString::fromUtf8(listing->readAllStandardOutput()));
        search();
    });
    listing->start(collectorProgram(), {QStringLiteral("--list-counters")}, QIODevice::ReadOnly);
}

void CounterPicker::setTicked(const QStringList &names)
{
    if (m_catalogue->setTicked(names))
        search();
}

void CounterPicker::search()
{
    m_catalogue->list(m_search->text().split(u' ', Qt::SkipEmptyParts));
    m_list->setCurrentIndex(m_catalogue->index(0, 0));
    describeCurrent();
}

void CounterPicker::describeCurrent()
{
    if (!m_list->currentIndex().isValid()) {
        m_description->setText(m_status);
        return;
    }
    const CounterCatalogue::Entry &entry = m_catalogue->entry(m_list->currentIndex());
    m_description->setText(entry.reason.isEmpty() ? entry.description
                                                  : entry.explanation() + u'\n' + entry.description);
}

void CounterPicker::toggle(const QModelIndex &index)
{
    const CounterCatalogue::Entry entry = m_catalogue->entry(index);
    const bool ticks = !m_catalogue->isTicked(entry.name);
    if (ticks && (!entry.reason.isEmpty() || m_catalogue->isImplied(entry)))
        return;
    m_catalogue->tick(index, ticks);
    Q_EMIT toggled(entry.name, ticks);
}

// The search field keeps the focus, and passes on the keys that belong to the list.
bool CounterPicker::eventFilter(QObject * /*watched*/, QEvent *event)
{
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent *>(event)->key() : 0;
    if (key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp || key == Qt::Key_PageDown)
        QCoreApplication::sendEvent(m_list, event);
    else if (key != Qt::Key_Return && key != Qt::Key_Enter)
        return false;
    else if (m_list->currentIndex().isValid())
        toggle(m_list->currentIndex());
    else if (const QString name = m_search->text().trimmed(); !name.isEmpty())
        Q_EMIT toggled(name, true);
    return true;
}

} // namespace wideshot
