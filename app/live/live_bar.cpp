#include "app/live/live_bar.h"

#include "app/live/counter_picker.h"
#include "app/live/live_feed.h"
#include "app/live/run_collectors.h"
#include "app/window/run_view.h"
#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/output/run_contents.h"
#include "views/panel/controls.h"
#include "views/panel/icons.h"

#include <QAction>
#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QInputDialog>
#include <QPushButton>
#include <QToolButton>

namespace wideshot {

QString clockText(std::int64_t seconds)
{
    const auto twoDigits = [](std::int64_t number) { return QStringLiteral(":%1").arg(number, 2, 10, QChar(u'0')); };
    const QString lead =
        seconds < 3600 ? QString::number(seconds / 60) : QString::number(seconds / 3600) + twoDigits(seconds / 60 % 60);
    return lead + twoDigits(seconds % 60);
}

LiveBar::LiveBar(const std::filesystem::path &recording, RunView &view, LiveFeed &feed, NoticeStack &notices)
    : m_view(view), m_feed(feed), m_collectors(new RunCollectors(recording, notices, this)), m_state(plainLabel({})),
      m_figures(plainLabel({})), m_subject(new ElidedLabel)
{
    setRole(*this, "header");
    setAccessibleName(tr("Recording"));
    makeActions();
    layOut();
    connect(m_collectors, &RunCollectors::changed, this, &LiveBar::refresh);
    connect(m_collectors, &RunCollectors::counterAdded, &view, &RunView::showGraphWhenThere);
    connect(&feed, &LiveFeed::changed, this, &LiveBar::refresh);
    connect(&view.viewport(), &Viewport::followingChanged, this, &LiveBar::refresh);
    connect(&view.viewport(), &Viewport::traceChanged, this, &LiveBar::refresh);
    refresh();
}

void LiveBar::makeActions()
{
    const auto add = [this](const QString &text, const char *keys, auto run) {
        QAction *action = addAction(text, QKeySequence(QLatin1String(keys)), this, run);
        action->setIconVisibleInMenu(false);
        return action;
    };
    m_follow = add({}, "L", [this] { m_view.viewport().setFollowing(!m_view.viewport().isFollowing()); });
    m_mark = add(tr("Set a &Mark"), "Ctrl+Shift+M", &LiveBar::setNumberedMark);
    m_namedMark = add(tr("Set a Name&d Mark…"), "Ctrl+Alt+M", &LiveBar::askForMark);
    m_counters = add(tr("Add or Remove &Counters…"), "Ctrl+Alt+K", &LiveBar::chooseCounters);
    m_stop = add(tr("&Stop Recording"), "Ctrl+.", [this] { m_collectors->stop(); });
    m_detach = add({}, "Ctrl+Shift+W", [this] { m_feed.setAttached(!m_feed.isAttached()); });
    m_mark->setIcon(icon("flag"));
    m_counters->setIcon(icon("graph"));
    m_stop->setIcon(icon("stop"));
    m_detach->setIcon(icon("link"));
}

void LiveBar::layOut()
{
    auto *row = new QHBoxLayout(this);
    row->setContentsMargins(10, 2, 6, 3);
    row->setSpacing(2);
    // So that what follows stands still while the figures count.
    m_figures->setMinimumWidth(fontMetrics().horizontalAdvance(QStringLiteral("0:00:00  ·  000.0 MiB")));
    for (QWidget *label : {m_state, m_figures}) {
        row->addWidget(label);
        row->addSpacing(12);
    }
    row->addWidget(m_subject, 1);
    const std::array<std::pair<QAction *, QString>, 5> buttons{
        {{m_follow, {}}, {m_mark, tr("Mark")}, {m_counters, tr("Counters…")}, {m_stop, tr("Stop")}, {m_detach, {}}}};
    for (const auto &[action, text] : buttons) {
        QToolButton *button = toolButton();
        button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        button->setFocusPolicy(Qt::TabFocus);
        const auto describe = [button, action = action, text = text] {
            button->setIcon(action->icon());
            button->setText(text.isEmpty() ? action->iconText() : text);
            button->setEnabled(action->isEnabled());
            button->setVisible(action->isVisible());
            button->setToolTip(QStringLiteral("%1 (%2)").arg(action->statusTip(),
                                                             action->shortcut().toString(QKeySequence::NativeText)));
        };
        row->addSpacing(4);
        row->addWidget(button);
        describe();
        // The bar keeps its height once the buttons have gone.
        m_state->setMinimumHeight(button->sizeHint().height());
        connect(action, &QAction::changed, button, describe);
        connect(button, &QToolButton::clicked, action, &QAction::trigger);
    }
}

QString LiveBar::text() const
{
    return QStringList{m_state->text(), m_figures->text(), m_subject->fullText()}.join(u' ');
}

QString LiveBar::subject() const
{
    const Trace &trace = m_view.viewport().trace();
    QStringList parts;

    if (!m_collectors->all().empty()) {
        const std::string &command = m_collectors->all().front().command;
        parts << (command.empty() ? tr("the whole host") : plainText(validUtf8(command)));
    } else if (const auto command = std::ranges::find(trace.facts, "Command", &Fact::name);
               command != trace.facts.end()) {
        parts << plainText(command->value);
    }
    const auto isProgram = [&](const Process &process) { return isRealProcess(trace, process); };
    if (const std::size_t count = std::ranges::count_if(trace.processes, isProgram); count > 1)
        parts.prepend(plainText(formatCountOf(count, "process", "processes")));
    if (m_collectors->all().empty() && m_collectors->recordedBytes() && !m_feed.isEnding())
        parts.prepend(tr("no collector on this host"));
    return parts.join(QStringLiteral("  ·  "));
}

void LiveBar::refresh()
{
    const Trace &trace = m_view.viewport().trace();
    const bool isLive = m_feed.isAttached() && !m_feed.isEnding();
    m_state->setText(isLive ? (m_view.viewport().isFollowing() ? tr("● Recording") : tr("● Recording, view paused"))
                     : !trace.isGrowing     ? tr("Recorded")
                     : !m_feed.isAttached() ? tr("Detached")
                                            : tr("Ended. Reading it whole…"));
    setRole(*m_state, isLive ? "live" : "heading");
    QString figures = clockText(trace.duration / 1'000'000'000);
    if (const std::optional<std::uint64_t> bytes = m_collectors->recordedBytes())
        figures += QStringLiteral("  ·  ") + plainText(formatBytes(static_cast<std::int64_t>(*bytes)));
    m_figures->setText(figures);
    if (const QString text = subject(); text != m_subject->fullText())
        m_subject->setFullText(text);
    m_collectors->setWatching(isLive && isVisible() && !window()->isMinimized());
    enableActions();
}

void LiveBar::enableActions()
{
    const bool isGrowing = m_view.viewport().trace().isGrowing;
    const bool isLive = m_feed.isAttached() && !m_feed.isEnding();
    const bool isFollowing = m_view.viewport().isFollowing();
    if (const QString text = isFollowing ? tr("&Pause") : tr("&Follow the End"); text != m_follow->text()) {
        m_follow->setText(text);
        m_follow->setIcon(icon(isFollowing ? "pause" : "play"));
        m_follow->setShortcuts(isFollowing ? QList<QKeySequence>{Qt::Key_L}
                                           : QList<QKeySequence>{Qt::Key_L, Qt::Key_End});
        m_follow->setStatusTip(isFollowing ? tr("Holds the view still, while the recording goes on")
                                           : tr("Keeps the newest events in sight"));
    }
    for (QAction *action : actions())
        action->setVisible(isGrowing);
    m_follow->setEnabled(isLive);
    m_detach->setText(m_feed.isAttached() ? tr("De&tach") : tr("A&ttach Again"));
    m_detach->setStatusTip(m_feed.isAttached() ? tr("Stops watching, while the recording goes on") : tr("Reads on"));
    m_detach->setEnabled(isGrowing && (isLive || !m_feed.isAttached()));

    const bool canAsk = !m_collectors->all().empty();
    const std::array<std::pair<QAction *, QString>, 4> requests{
        {{m_mark, tr("Marks this moment in the recording")},
         {m_namedMark, tr("Marks a moment in the recording")},
         {m_counters, tr("Chooses what is counted from now on")},
         {m_stop, tr("Ends the recording, while the program runs on")}}};
    for (const auto &[action, help] : requests) {
        action->setEnabled(isLive && canAsk);
        action->setStatusTip(canAsk ? help : tr("This needs a collector of yours on this host"));
    }
}

void LiveBar::setNumberedMark()
{
    m_markCount = std::max(m_markCount, recordedMarks(m_view.viewport().trace()).size()) + 1;
    m_collectors->setMark(tr("Mark %1").arg(m_markCount));
}

void LiveBar::askForMark()
{
    auto *dialog = new QInputDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Set a Named Mark"));
    dialog->setLabelText(tr("Name of the mark, which is set as you confirm:"));
    connect(dialog, &QInputDialog::textValueSelected, this, [this](const QString &label) {
        label.trimmed().isEmpty() ? setNumberedMark() : m_collectors->setMark(label.trimmed());
    });
    dialog->open();
}

void LiveBar::chooseCounters()
{
    auto *dialog = new QDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Add or Remove Counters"));
    auto *picker = new CounterPicker(CounterPicker::Defaults::Chosen);
    const auto showRecorded = [this, picker] { picker->setTicked(m_collectors->counters()); };
    showRecorded();
    connect(m_collectors, &RunCollectors::changed, picker, showRecorded);
    connect(picker, &CounterPicker::toggled, m_collectors, &RunCollectors::setCounted);
    auto *buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    buttons->button(QDialogButtonBox::Close)->setAutoDefault(false);
    connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    auto *layout = new QVBoxLayout(dialog);
    layout->addWidget(
        plainLabel(tr("A tick takes effect at once. What has been counted stays in the recording."), "muted"));
    layout->addWidget(picker, 1);
    layout->addWidget(buttons);
    dialog->resize(760, 460);
    dialog->show();
}

void LiveBar::showEvent(QShowEvent * /*event*/)
{
    refresh();
}

void LiveBar::hideEvent(QHideEvent * /*event*/)
{
    m_collectors->setWatching(false);
}

} // namespace wideshot
