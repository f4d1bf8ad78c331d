#include "views/counters/plot_cache.h"

namespace wideshot {

void PlotCache::setTrace(std::shared_ptr<const Trace> trace, bool keepsNumbers)
{
    m_trace = std::move(trace);
    ++m_edition;
    if (!keepsNumbers) {
        m_job.cancel();
        m_plots.clear();
    }
}

void PlotCache::request(std::map<std::size_t, PlotRequest> wanted)
{
    for (auto &[row, request] : wanted)
        request.edition = m_edition;
    std::erase_if(m_plots, [&](const auto &entry) {
        const auto found = wanted.find(entry.first);
        const PlotRequest &held = entry.second.request;
        return found == wanted.end() || found->second.series != held.series || found->second.quantity != held.quantity;
    });

    std::size_t budget = 12'000; // a millisecond or two
    std::map<std::size_t, PlotRequest> costly;
    for (auto &[row, request] : wanted) {
        const auto held = m_plots.find(row);
        if (held != m_plots.end() && held->second.request == request)
            continue;
        if (const std::size_t cost = measuringCost(*m_trace, request); cost <= budget) {
            budget -= cost;
            m_plots.insert_or_assign(row, measurePlot(*m_trace, std::move(request)));
        } else {
            costly.emplace(row, std::move(request));
        }
    }

    // A running job is left to finish: overtaken at every frame of a long pan, none ever would.
    if (costly.empty() || m_job.isRunning())
        return;
    m_job.start([trace = m_trace, costly = std::move(costly)](
                    const std::stop_token &stop) { return measurePlots(*trace, costly, stop); },
                [this](Plots plots) {
                    plots.merge(m_plots);
                    m_plots = std::move(plots);
                    Q_EMIT measured();
                });
}

} // namespace wideshot
