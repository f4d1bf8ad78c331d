#pragma once

#include "loaders/argument_pool.h"
#include "loaders/otf2/archive_context.h"
#include "loaders/otf2/callback_guard.h"
#include "loaders/otf2/message_decoder.h"
#include "loaders/otf2/metric_decoder.h"

#include <optional>
#include <utility>
#include <vector>

namespace wideshot::otf2 {

// What a location holds that tells about the whole archive.
struct EventCensus
{
    std::uint64_t postedReceives = 0;
    Time firstPostedReceive = 0;
    bool endsRequests = false; // a receive was completed, or a request cancelled
    bool hasCollectives = false;
};

// Writes the events of one location to its lane. It is the user data of the callbacks.
class EventDecoder
{
public:
    EventDecoder(ArchiveContext &context, LaneWriter &lane, ArgumentPool &pool);

    // Asking libotf2 for an event's attributes costs a call, which most of a trace can do without.
    void setExpectsAttributes(bool expects) { m_expectsAttributes = expects; }
    // Call after the last event. Reports the problems, and throws what a callback could not.
    EventCensus finish();

    // A callback of libotf2's that calls `handle` with the decoder and the event's own fields.
    template <auto handle, typename... Fields>
    static OTF2_CallbackCode callback(OTF2_LocationRef, OTF2_TimeStamp tick, std::uint64_t, void *data,
                                      OTF2_AttributeList *attributes, Fields... fields)
    {
        auto &self = *static_cast<EventDecoder *>(data);
        return self.m_guard.run([&] {
            self.beginEvent(tick, attributes);
            if constexpr (std::is_member_function_pointer_v<decltype(handle)>)
                (self.*handle)(fields...); // unlike std::invoke, this is inlined
            else
                handle(self, fields...);
            if (self.m_attributes) [[unlikely]]
                self.annotate([](ArgumentList &) {});
        });
    }

    // Adds the event's attributes, and what `describe` puts in the list, to the state that it belongs to.
    template <typename Describe>
    void annotate(Describe describe)
    {
        if (m_annotationsLeft > 0) {
            describe(m_arguments);
            annotateWith(takeArguments());
        }
        m_attributes = nullptr;
    }

    void completeRequest(std::uint64_t request);

    [[nodiscard]] const Definitions &definitions() const { return m_context.definitions; }

    static void setCallbacks(OTF2_EvtReaderCallbacks *all);

private:
    struct Fault
    {
        const ProblemKind *kind = nullptr;
        Time time = 0;
        std::string note;
        std::uint64_t count = 0;
    };

    void beginEvent(OTF2_TimeStamp tick, const OTF2_AttributeList *attributes)
    {
        if (m_context.clock.covers(tick)) [[likely]] {
            m_time = m_context.clock.time(tick);
            if (m_time < std::exchange(m_previousTime, m_time)) [[unlikely]]
                noteBackwardTime();
        } else {
            noteAbsurdTime();
        }
        m_lane.touch(m_time);
        if (m_expectsAttributes && OTF2_AttributeList_GetNumberOfElements(attributes) > 0)
            m_attributes = attributes;
    }

    void enter(OTF2_RegionRef region);
    void leave(OTF2_RegionRef region);
    void enterContext(OTF2_CallingContextRef context, std::uint32_t unwindDistance);
    void leaveContext(OTF2_CallingContextRef context);

    void sample(OTF2_CallingContextRef context, std::uint32_t unwindDistance, OTF2_InterruptGeneratorRef generator);
    void programBegin(OTF2_StringRef program, std::uint32_t count, const OTF2_StringRef *arguments);
    void programEnd(std::int64_t status);
    void measurementSwitch(OTF2_MeasurementMode mode);
    void bufferFlush(OTF2_TimeStamp stopTick);
    void textParameter(OTF2_ParameterRef parameter, OTF2_StringRef value);
    template <typename Integer>
    void integerParameter(OTF2_ParameterRef parameter, Integer value);

    void send(std::uint32_t rank, OTF2_CommRef communicator, std::uint32_t tag, std::uint64_t bytes);
    void startSend(std::uint32_t rank, OTF2_CommRef communicator, std::uint32_t tag, std::uint64_t bytes,
                   std::uint64_t request);
    void startRequest(std::uint64_t request);
    void receive(std::uint32_t rank, OTF2_CommRef communicator, std::uint32_t tag, std::uint64_t bytes);
    void postReceive(std::uint64_t request);
    void completeReceive(std::uint32_t rank, OTF2_CommRef communicator, std::uint32_t tag, std::uint64_t bytes,
                         std::uint64_t request);
    void cancelRequest(std::uint64_t request);
    void beginCollective();
    void endCollective(OTF2_CollectiveOp operation, OTF2_CommRef communicator, std::uint32_t root,
                       std::uint64_t bytesSent, std::uint64_t bytesReceived);
    template <bool isOutgoing>
    void transfer(OTF2_RmaWinRef window, std::uint32_t rank, std::uint64_t bytes, std::uint64_t matchingId);
    void atomicTransfer(OTF2_RmaWinRef window, std::uint32_t rank, OTF2_RmaAtomicType type, std::uint64_t bytesSent,
                        std::uint64_t bytesReceived, std::uint64_t matchingId);
    void completeTransfers(OTF2_RmaWinRef window, std::uint64_t matchingId);

    void metric(OTF2_MetricRef metric, std::uint8_t count, const OTF2_Type *types, const OTF2_MetricValue *values);
    void unknownRecord();

    NameId nameOf(OTF2_RegionRef region);
    NameId nameOf(std::string_view text);
    NameId nameOfUndefined(OTF2_RegionRef region);
    OTF2_RegionRef regionOf(OTF2_CallingContextRef context) const;
    std::string parameterName(OTF2_ParameterRef parameter) const;
    void parameterInstant(std::string_view name);
    // The event's attributes, after whatever is in m_arguments.
    ArgumentsId takeArguments();
    void annotateWith(ArgumentsId arguments);
    void noteFault(const ProblemKind &kind, std::string_view subject = {}, std::uint32_t id = 0);
    void noteAbsurdTime();
    void noteBackwardTime();
    void expectPeer(bool isDefined, std::uint32_t rank);

    ArchiveContext &m_context;
    LaneWriter &m_lane;
    ArgumentPool &m_pool;
    MessageDecoder m_messages;
    MetricDecoder m_metrics;
    CallbackGuard m_guard;

    Time m_time = 0;
    Time m_previousTime = -maxTime;
    const OTF2_AttributeList *m_attributes = nullptr; // until they are taken
    bool m_expectsAttributes = false;
    ArgumentList m_arguments;

    std::optional<NameId> m_entered; // the open state, if no other has begun or ended since
    int m_annotationsLeft = 0;
    std::optional<Time> m_collectiveBegin;

    absl::flat_hash_map<std::string, NameId> m_names;
    Table<ArgumentsId> m_stacks; // of calling contexts
    std::vector<Fault> m_faults;
    EventCensus m_census;
};

} // namespace wideshot::otf2
