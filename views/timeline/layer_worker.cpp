#include "views/timeline/layer_worker.h"

#include <chrono>

namespace wideshot {
namespace {

// The part of a frame that may go to the layer.
constexpr std::chrono::milliseconds layerBudget{10};

} // namespace

LayerWorker::LayerWorker()
{
    m_thread.setMaxThreadCount(1);
    m_thread.setExpiryTimeout(-1); // the thread's fonts stay loaded
}

LayerWorker::~LayerWorker()
{
    m_stop.request_stop();
    m_thread.waitForDone();
}

void LayerWorker::refresh(const ViewState &state, const TimelineFrame &frame)
{
    collect({});
    if (m_running.valid() || m_started == m_wanted)
        return;
    start(state, frame);
    if (m_wasQuick)
        collect(layerBudget);
}

void LayerWorker::start(const ViewState &state, const TimelineFrame &frame)
{
    m_started = m_wanted;
    auto task =
        std::make_shared<std::packaged_task<Result()>>([this, state, frame, spare = std::move(m_spare)]() mutable {
            const auto begin = std::chrono::steady_clock::now();
            try {
                auto layer =
                    std::make_unique<LaneLayer>(m_maker.make(state, frame, std::move(spare), m_stop.get_token()));
                return Result{std::move(layer), std::chrono::steady_clock::now() - begin < layerBudget};
            } catch (const std::bad_alloc &) {
                return Result{};
            }
        });
    m_running = task->get_future();
    m_thread.start([this, task, number = m_started] {
        (*task)();
        const auto announce = [this, number] {
            if (number == m_started && collect({}))
                Q_EMIT layerArrived();
        };
        QMetaObject::invokeMethod(this, announce, Qt::QueuedConnection);
    });
}

bool LayerWorker::collect(std::chrono::milliseconds patience)
{
    if (!m_running.valid() || m_running.wait_for(patience) != std::future_status::ready)
        return false;
    Result result = m_running.get();
    m_wasQuick = result.wasQuick;
    if (m_layer)
        m_spare = std::move(m_layer->image);
    m_layer = std::move(result.layer);
    m_made = m_started;
    return true;
}

} // namespace wideshot
