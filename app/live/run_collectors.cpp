#include "app/live/run_collectors.h"

#include "app/window/notices.h"
#include "collectors/recording/layout.h"
#include "model/text.h"
#include "views/common/qt_text.h"

#include <QPointer>

#include <fstream>

namespace wideshot {

namespace {

// A file that is being written is longer than its records.
std::uint64_t bytesRecordedIn(const std::filesystem::path &recording)
{
    std::uint64_t bytes = 0;
    std::error_code error;
    for (std::filesystem::directory_iterator file(recording, error), end; file != end; file.increment(error)) {
        wsrec::FileHeader header;
        if (file->is_regular_file(error) &&
            std::ifstream(file->path(), std::ios::binary).read(reinterpret_cast<char *>(&header), sizeof header) &&
            header.magic == wsrec::magic)
            bytes += std::min<std::uint64_t>(header.length, file->file_size(error));
    }
    return bytes;
}

struct Answers
{
    std::size_t doneCount = 0;
    std::vector<std::string> failures;
    std::set<std::string> failedSockets;
};

} // namespace

RunCollectors::RunCollectors(std::filesystem::path recording, NoticeStack &notices, QObject *parent)
    : QObject(parent), m_recording(std::move(recording)), m_notices(notices)
{
    m_timer.setInterval(std::chrono::seconds(1));
    connect(&m_timer, &QTimer::timeout, this, [this] {
        if (!m_looking.isRunning())
            look();
    });
}

void RunCollectors::setWatching(bool isWatching)
{
    if (!isWatching) {
        m_timer.stop();
    } else if (!m_timer.isActive()) {
        m_timer.start();
        look();
    }
}

void RunCollectors::look()
{
    using Found = std::pair<std::vector<control::CollectorStatus>, std::uint64_t>;
    m_looking.start(
        [recording = m_recording](const std::stop_token &) {
            std::vector<control::CollectorStatus> found = control::listCollectors();
            std::erase_if(found, [&](const control::CollectorStatus &collector) {
                std::error_code gone;
                return !std::filesystem::equivalent(collector.recording, recording, gone);
            });
            return Found(std::move(found), bytesRecordedIn(recording));
        },
        [this](Found found) {
            m_silentSockets.clear();
            for (control::CollectorStatus &known : std::exchange(m_collectors, std::move(found.first))) {
                if (std::ranges::count(m_collectors, known.socket, &control::CollectorStatus::socket) > 0)
                    continue;
                m_silentSockets.insert(known.socket);
                known.counters.clear();
                m_collectors.push_back(std::move(known));
            }
            m_bytes = found.second;
            Q_EMIT changed();
        });
}

QStringList RunCollectors::counters() const
{
    QStringList names;
    for (const control::CollectorStatus &collector : m_collectors) {
        for (const std::string &name : collector.counters)
            names.append(QString::fromStdString(name));
    }
    names.removeDuplicates();
    return names;
}

void RunCollectors::ask(Asked whom, Request request, const QString &done, const QString &notDone)
{
    Notice *notice = m_notices.add();
    notice->showProgress([] { return Notice::Status{tr("Waiting for the collector…")}; });
    (new LatestJob(notice))
        ->start(
            [collectors = m_collectors, whom, request = std::move(request)](const std::stop_token &) {
                Answers answers;
                for (const control::CollectorStatus &collector : collectors) {
                    if (const control::Failure failure = request(collector)) {
                        answers.failures.push_back(*failure);
                        answers.failedSockets.insert(collector.socket);
                    } else if (++answers.doneCount; whom == Asked::FirstThatCan) {
                        break;
                    }
                }
                return answers;
            },
            [self = QPointer(this), notice, done, notDone](const Answers &answers) {
                const QString reason = answers.failures.empty() ? tr("no collector of this run answers on this host.")
                                                                : plainText(answers.failures.front());
                if (answers.doneCount == 0)
                    notice->showError(notDone + ": " + reason);
                else if (answers.failures.empty())
                    notice->showResult(done);
                else
                    notice->showError(
                        tr("%1, but %2 failed: %3")
                            .arg(done, plainText(formatCountOf(answers.failures.size(), "collector")), reason));
                if (!self)
                    return;
                std::erase_if(self->m_collectors, [&](const control::CollectorStatus &collector) {
                    return answers.failedSockets.contains(collector.socket) &&
                           self->m_silentSockets.contains(collector.socket);
                });
                self->look();
            });
}

void RunCollectors::setCounted(const QString &counter, bool isCounted)
{
    const std::string name = counter.toStdString();
    if (isCounted) {
        ask(
            Asked::All, [name](const auto &collector) { return control::addCounter(collector, name); },
            tr("Now recording %1").arg(counter), tr("%1 was not added").arg(counter));
        Q_EMIT counterAdded(counter);
        return;
    }
    // Of a host's collectors, only one has the host's counters.
    const auto remove = [name](const control::CollectorStatus &collector) {
        const bool lacksIt = !collector.counters.empty() && std::ranges::count(collector.counters, name) == 0;
        return lacksIt ? control::Failure() : control::removeCounter(collector, name);
    };
    ask(Asked::All, remove, tr("No longer recording %1").arg(counter), tr("%1 was not removed").arg(counter));
}

void RunCollectors::setMark(const QString &label)
{
    ask(
        Asked::FirstThatCan,
        [text = label.toStdString()](const auto &collector) { return control::setMark(collector, text); },
        tr("Set “%1”").arg(label), tr("No mark was set"));
}

void RunCollectors::stop()
{
    ask(
        Asked::All, [](const auto &collector) { return control::stopRecording(collector); },
        tr("Stopped recording on this host. The program runs on"), tr("The recording was not stopped"));
}

} // namespace wideshot
