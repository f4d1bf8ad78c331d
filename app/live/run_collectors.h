#pragma once

#include "collectors/control/control_client.h"
#include "views/common/latest_job.h"

#include <QTimer>

#include <filesystem>
#include <set>

namespace wideshot {

class NoticeStack;

// The collectors on this host that write one recording, and its size. All is asked on workers, and each request ends
// in a notice.
class RunCollectors : public QObject
{
    Q_OBJECT

public:
    RunCollectors(std::filesystem::path recording, NoticeStack &notices, QObject *parent);

    // While it is on, what follows is brought up to date every second.
    void setWatching(bool isWatching);
    // With those that have fallen silent, until a request has found them so.
    [[nodiscard]] const std::vector<control::CollectorStatus> &all() const { return m_collectors; }
    [[nodiscard]] std::optional<std::uint64_t> recordedBytes() const { return m_bytes; }
    // What any of them counts.
    [[nodiscard]] QStringList counters() const;

    void setCounted(const QString &counter, bool isCounted);
    void setMark(const QString &label);
    void stop();

Q_SIGNALS:
    void changed();
    void counterAdded(const QString &counter);

private:
    using Request = std::function<control::Failure(const control::CollectorStatus &)>;
    enum class Asked : std::uint8_t { All, FirstThatCan };

    void look();
    void ask(Asked whom, Request request, const QString &done, const QString &notDone);

    std::filesystem::path m_recording;
    NoticeStack &m_notices;
    std::vector<control::CollectorStatus> m_collectors;
    std::set<std::string> m_silentSockets;
    std::optional<std::uint64_t> m_bytes;
    QTimer m_timer;
    LatestJob m_looking;
};

} // namespace wideshot
