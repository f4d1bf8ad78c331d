#pragma once

#include "views/common/latest_job.h"
#include "views/counters/graph_painting.h"

namespace wideshot {

// The data of the plots in sight. What is cheap is measured at once; the rest on a worker, and until that is done
// the plots keep the data of an earlier range.
class PlotCache : public QObject
{
    Q_OBJECT

public:
    explicit PlotCache(std::shared_ptr<const Trace> trace) : m_trace(std::move(trace)) {}

    // The plots so far stand in, where the counters have kept their numbers.
    void setTrace(std::shared_ptr<const Trace> trace, bool keepsNumbers);
    // By row.
    void request(std::map<std::size_t, PlotRequest> wanted);
    [[nodiscard]] const Plots &plots() const { return m_plots; }
    [[nodiscard]] bool isBusy() const { return m_job.isRunning(); }

Q_SIGNALS:
    // A worker is done. The caller should make its request again.
    void measured();

private:
    std::shared_ptr<const Trace> m_trace;
    std::uint64_t m_edition = 0;
    Plots m_plots;
    LatestJob m_job;
};

} // namespace wideshot
