#pragma once

#include "views/timeline/lane_layer.h"

#include <QObject>
#include <QThreadPool>

#include <future>
#include <memory>
#include <stop_token>

namespace wideshot {

// Makes the lane layers on a thread of its own. One that is quick is shown in the frame that asked for it; a slow one
// arrives later, and the last one stands in meanwhile. A layer that is under way is finished even if it is overtaken,
// so that the picture keeps up during a long gesture.
class LayerWorker : public QObject
{
    Q_OBJECT

public:
    LayerWorker();
    ~LayerWorker() override;
    Q_DISABLE_COPY_MOVE(LayerWorker)

    // What the layer depends on has changed.
    void invalidate() { ++m_wanted; }
    // Brings the layer up to date, if that takes only part of a frame; otherwise layerArrived() follows.
    void refresh(const ViewState &state, const TimelineFrame &frame);
    // Null before the first.
    [[nodiscard]] const LaneLayer *layer() const { return m_layer.get(); }
    [[nodiscard]] bool isExact() const { return m_layer && m_made == m_wanted; }

Q_SIGNALS:
    void layerArrived();

private:
    struct Result
    {
        std::unique_ptr<LaneLayer> layer; // null if memory ran out
        bool wasQuick = false;
    };

    void start(const ViewState &state, const TimelineFrame &frame);
    bool collect(std::chrono::milliseconds patience);

    LaneLayerMaker m_maker;
    std::unique_ptr<LaneLayer> m_layer;
    QImage m_spare;
    std::uint64_t m_wanted = 1;
    std::uint64_t m_started = 0;
    std::uint64_t m_made = 0;
    bool m_wasQuick = true;
    std::future<Result> m_running;
    std::stop_source m_stop;
    QThreadPool m_thread;
};

} // namespace wideshot
