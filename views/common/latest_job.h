#pragma once

#include "model/progress.h"

#include <QObject>
#include <QString>

#include <functional>
#include <memory>
#include <stop_token>
#include <type_traits>

namespace wideshot {

// Runs work off the GUI thread, one piece at a time. A new piece cancels the one before, whose result is dropped.
// Work may outlive this object, so it must own what it uses.
class LatestJob : public QObject
{
    Q_OBJECT

public:
    explicit LatestJob(QObject *parent = nullptr);
    ~LatestJob() override;

    // Calls work(std::stop_token) on a worker, then deliver(its result) on this object's thread.
    template <typename Work, typename Deliver>
    void start(Work work, Deliver deliver)
    {
        startErased([work = std::move(work), deliver = std::move(deliver)](const std::stop_token &stop) -> Delivery {
            using Result = std::invoke_result_t<const Work &, std::stop_token>;
            return [result = std::make_shared<Result>(work(stop)), deliver] { deliver(std::move(*result)); };
        });
    }
    // Work that is started from now on gives way to other programs: it gets one thread, of a low priority.
    void setYielding(bool yields);
    void cancel();
    [[nodiscard]] bool isRunning() const;

Q_SIGNALS:
    // The work threw something other than Cancelled.
    void failed(const QString &message);

private:
    using Delivery = std::function<void()>;
    struct Shared;

    void startErased(std::function<Delivery(const std::stop_token &)> work);
    void startWaiting();
    void finish(const Delivery &delivery);

    std::shared_ptr<Shared> m_shared;
};

} // namespace wideshot
