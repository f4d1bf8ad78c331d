#include "loaders/otf2/event_decoder.h"

#include "loaders/otf2/event_details.h"
#include "model/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace wideshot::otf2 {

namespace {

constexpr ProblemKind undefinedRegion{
    "undefined_region", "Events name regions that the archive does not define. They are shown by number."};
constexpr ProblemKind undefinedPeer{
    "undefined_peer", "Messages name a rank or a communicator that the archive does not define. They were "
                      "skipped."};
constexpr ProblemKind unusableSample{"unusable_sample",
                                     "Samples are not finite, or of a metric that the archive does not define. They "
                                     "were skipped."};
constexpr ProblemKind absurdTime{"absurd_time",
                                 "Events lie more than 95 years from the start. They were given the time of the event "
                                 "before."};
constexpr ProblemKind backwardTime{
    "backward_time", "An event is earlier than the one before it, so one of their times is damaged. Both were kept."};
constexpr ProblemKind unknownRecordType{"unknown_record",
                                        "Records are of a type that this libotf2 does not know, probably from a later "
                                        "version. They were skipped."};

// A wrapped call has a few details. A loop of the program's own could have millions, which nobody would read.
constexpr int mostAnnotations = 8;

} // namespace

EventDecoder::EventDecoder(ArchiveContext &context, LaneWriter &lane, ArgumentPool &pool)
    : m_context(context), m_lane(lane), m_pool(pool), m_messages(context, lane), m_metrics(context, lane)
{
}

EventCensus EventDecoder::finish()
{
    m_guard.rethrow();
    m_messages.finish();
    m_metrics.finish();
    for (const Fault &fault : m_faults) {
        m_context.builder.report(*fault.kind,
                                 {.source = &m_context.source, .lane = &m_lane, .time = fault.time, .note = fault.note},
                                 fault.count);
    }
    return m_census;
}

[[gnu::always_inline]] inline NameId EventDecoder::nameOf(OTF2_RegionRef region)
{
    if (const NameId *name = m_context.regions.find(region)) [[likely]]
        return *name;
    return nameOfUndefined(region);
}

NameId EventDecoder::nameOfUndefined(OTF2_RegionRef region)
{
    noteFault(undefinedRegion, "region", region);
    return nameOf(unnamedRegion(region));
}

NameId EventDecoder::nameOf(std::string_view text)
{
    const auto [entry, isNew] = m_names.try_emplace(absl::string_view(text.data(), text.size()));
    if (isNew)
        entry->second = m_context.builder.name(text);
    return entry->second;
}

ArgumentsId EventDecoder::takeArguments()
{
    if (m_attributes)
        addAttributes(m_arguments, definitions(), std::exchange(m_attributes, nullptr));
    return m_pool.take(m_arguments);
}

void EventDecoder::annotateWith(ArgumentsId arguments)
{
    if (arguments != noArguments && m_annotationsLeft > 0) {
        m_lane.annotate(arguments);
        --m_annotationsLeft;
    }
}

void EventDecoder::noteFault(const ProblemKind &kind, std::string_view subject, std::uint32_t id)
{
    if (const auto fault = std::ranges::find(m_faults, &kind, &Fault::kind); fault != m_faults.end())
        ++fault->count;
    else
        m_faults.push_back({&kind, m_time, subject.empty() ? "" : fmt::format("{} {}", subject, id), 1});
}

void EventDecoder::noteBackwardTime()
{
    noteFault(backwardTime);
}

void EventDecoder::noteAbsurdTime()
{
    noteFault(absurdTime);
}

[[gnu::always_inline]] inline void EventDecoder::enter(OTF2_RegionRef region)
{
    const NameId name = nameOf(region);
    m_lane.enter(m_time, name, m_attributes ? takeArguments() : noArguments);
    m_entered = name;
    m_annotationsLeft = mostAnnotations;
}

[[gnu::always_inline]] inline void EventDecoder::leave(OTF2_RegionRef region)
{
    m_lane.leave(m_time, nameOf(region), m_attributes ? takeArguments() : noArguments);
    m_entered.reset();
    m_annotationsLeft = 0;
}

OTF2_RegionRef EventDecoder::regionOf(OTF2_CallingContextRef context) const
{
    const Definitions::CallingContext *definition = definitions().callingContexts.lookUp(context);
    return definition ? definition->region : OTF2_UNDEFINED_REGION;
}

void EventDecoder::enterContext(OTF2_CallingContextRef context, std::uint32_t)
{
    enter(regionOf(context));
}

void EventDecoder::leaveContext(OTF2_CallingContextRef context)
{
    leave(regionOf(context));
}

void EventDecoder::sample(OTF2_CallingContextRef context, std::uint32_t, OTF2_InterruptGeneratorRef)
{
    const auto [entry, isNew] = m_stacks.try_emplace(context);
    if (isNew) {
        m_arguments.addText("stack", stackOf(context, definitions()));
        entry->second = m_pool.take(m_arguments);
    }
    m_lane.instant(m_time, nameOf(regionOf(context)), entry->second);
    m_attributes = nullptr; // they are not the enclosing state's
}

void EventDecoder::programBegin(OTF2_StringRef program, std::uint32_t count, const OTF2_StringRef *arguments)
{
    m_arguments.addText("program", definitions().text(program));
    if (count > 0)
        m_arguments.addText("arguments", commandLineOf({arguments, count}, definitions()));
    m_lane.instant(m_time, nameOf("program begin"), takeArguments());
}

void EventDecoder::programEnd(std::int64_t status)
{
    if (status != OTF2_UNDEFINED_INT64)
        m_arguments.addInteger("exit status", status);
    m_lane.instant(m_time, nameOf("program end"), takeArguments());
}

void EventDecoder::measurementSwitch(OTF2_MeasurementMode mode)
{
    m_lane.instant(m_time, nameOf(mode == OTF2_MEASUREMENT_ON ? "measurement on" : "measurement off"), takeArguments());
}

void EventDecoder::bufferFlush(OTF2_TimeStamp stopTick)
{
    if (m_context.clock.covers(stopTick) && m_context.clock.time(stopTick) >= m_time)
        m_arguments.addText("stalled for", formatDuration(m_context.clock.time(stopTick) - m_time));
    m_lane.instant(m_time, nameOf("trace buffer flush"), takeArguments());
}

std::string EventDecoder::parameterName(OTF2_ParameterRef parameter) const
{
    const std::string_view name = definitions().nameIn(definitions().parameters, parameter);
    return name.empty() ? fmt::format("parameter {}", parameter) : std::string(name);
}

void EventDecoder::parameterInstant(std::string_view name)
{
    const ArgumentsId arguments = takeArguments();
    m_lane.instant(m_time, nameOf(name), arguments);
    annotateWith(arguments);
}

void EventDecoder::textParameter(OTF2_ParameterRef parameter, OTF2_StringRef value)
{
    const std::string name = parameterName(parameter);
    m_arguments.addText(name, definitions().text(value));
    parameterInstant(name);
}

template <typename Integer>
void EventDecoder::integerParameter(OTF2_ParameterRef parameter, Integer value)
{
    const std::string name = parameterName(parameter);
    m_arguments.addInteger(name, value);
    parameterInstant(name);
}

void EventDecoder::send(std::uint32_t rank, OTF2_CommRef communicator, std::uint32_t tag, std::uint64_t bytes)
{
    expectPeer(m_messages.send(m_time, {rank, communicator, tag, bytes}), rank);
}

void EventDecoder::startSend(std::uint32_t rank, OTF2_CommRef communicator, std::uint32_t tag, std::uint64_t bytes,
                             std::uint64_t request)
{
    expectPeer(m_messages.send(m_time, {rank, communicator, tag, bytes, request}), rank);
}

void EventDecoder::startRequest(std::uint64_t request)
{
    m_lane.startRequest(m_time, request);
}

void EventDecoder::completeRequest(std::uint64_t request)
{
    m_lane.completeRequest(m_time, request);
}

void EventDecoder::receive(std::uint32_t rank, OTF2_CommRef communicator, std::uint32_t tag, std::uint64_t bytes)
{
    expectPeer(m_messages.receive(m_time, {rank, communicator, tag, bytes}), rank);
}

void EventDecoder::postReceive(std::uint64_t request)
{
    m_lane.postReceive(m_time, request);
    if (m_census.postedReceives++ == 0)
        m_census.firstPostedReceive = m_time;
}

void EventDecoder::completeReceive(std::uint32_t rank, OTF2_CommRef communicator, std::uint32_t tag,
                                   std::uint64_t bytes, std::uint64_t request)
{
    m_census.endsRequests = true;
    expectPeer(m_messages.receive(m_time, {rank, communicator, tag, bytes, request}), rank);
}

void EventDecoder::cancelRequest(std::uint64_t request)
{
    m_census.endsRequests = true;
    m_lane.cancelRequest(request);
}

void EventDecoder::expectPeer(bool isDefined, std::uint32_t rank)
{
    if (!isDefined)
        noteFault(undefinedPeer, "rank", rank);
}

void EventDecoder::beginCollective()
{
    m_collectiveBegin = m_time;
}

void EventDecoder::endCollective(OTF2_CollectiveOp operation, OTF2_CommRef communicator, std::uint32_t root,
                                 std::uint64_t bytesSent, std::uint64_t bytesReceived)
{
    const Time begin = std::min(std::exchange(m_collectiveBegin, std::nullopt).value_or(m_time), m_time);
    m_census.hasCollectives = true;
    if (isCommunication(operation)) {
        m_messages.collective({{begin, m_time}, m_entered, operation, communicator, root, bytesSent, bytesReceived});
        return;
    }
    annotate([&](ArgumentList &list) { list.addText("communicator", definitions().communicatorLabel(communicator)); });
}

template <bool isOutgoing>
void EventDecoder::transfer(OTF2_RmaWinRef window, std::uint32_t rank, std::uint64_t bytes, std::uint64_t matchingId)
{
    expectPeer(m_messages.beginTransfer(m_time, {window, rank, bytes, matchingId, isOutgoing}), rank);
}

void EventDecoder::atomicTransfer(OTF2_RmaWinRef window, std::uint32_t rank, OTF2_RmaAtomicType,
                                  std::uint64_t bytesSent, std::uint64_t, std::uint64_t matchingId)
{
    transfer<true>(window, rank, bytesSent, matchingId);
}

void EventDecoder::completeTransfers(OTF2_RmaWinRef window, std::uint64_t matchingId)
{
    m_messages.completeTransfers(m_time, window, matchingId);
}

void EventDecoder::metric(OTF2_MetricRef metric, std::uint8_t count, const OTF2_Type *types,
                          const OTF2_MetricValue *values)
{
    if (!m_metrics.decode(m_time, metric, {types, count}, {values, count}))
        noteFault(unusableSample, "metric", metric);
}

void EventDecoder::unknownRecord()
{
    noteFault(unknownRecordType);
}

void EventDecoder::setCallbacks(OTF2_EvtReaderCallbacks *all)
{
    using Self = EventDecoder;
    OTF2_EvtReaderCallbacks_SetEnterCallback(all, callback<&Self::enter>);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(all, callback<&Self::leave>);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(all, callback<&Self::enterContext>);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(all, callback<&Self::leaveContext>);

    OTF2_EvtReaderCallbacks_SetCallingContextSampleCallback(all, callback<&Self::sample>);
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(all, callback<&Self::programBegin>);
    OTF2_EvtReaderCallbacks_SetProgramEndCallback(all, callback<&Self::programEnd>);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(all, callback<&Self::measurementSwitch>);
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(all, callback<&Self::bufferFlush>);
    OTF2_EvtReaderCallbacks_SetParameterStringCallback(all, callback<&Self::textParameter>);
    OTF2_EvtReaderCallbacks_SetParameterIntCallback(all, callback<&Self::integerParameter<std::int64_t>>);
    OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(all, callback<&Self::integerParameter<std::uint64_t>>);

    OTF2_EvtReaderCallbacks_SetMpiSendCallback(all, callback<&Self::send>);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(all, callback<&Self::startSend>);
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(all, callback<&Self::completeRequest>);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(all, callback<&Self::startRequest>);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(all, callback<&Self::receive>);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(all, callback<&Self::postReceive>);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(all, callback<&Self::completeReceive>);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(all, callback<&Self::cancelRequest>);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveBeginCallback(all, callback<&Self::beginCollective>);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(all, callback<&Self::endCollective>);
    OTF2_EvtReaderCallbacks_SetRmaPutCallback(all, callback<&Self::transfer<true>>);
    OTF2_EvtReaderCallbacks_SetRmaGetCallback(all, callback<&Self::transfer<false>>);
    OTF2_EvtReaderCallbacks_SetRmaAtomicCallback(all, callback<&Self::atomicTransfer>);
    OTF2_EvtReaderCallbacks_SetRmaOpCompleteBlockingCallback(all, callback<&Self::completeTransfers>);
    OTF2_EvtReaderCallbacks_SetRmaOpCompleteNonBlockingCallback(all, callback<&Self::completeTransfers>);
    OTF2_EvtReaderCallbacks_SetRmaOpCompleteRemoteCallback(all, callback<&Self::completeTransfers>);

    OTF2_EvtReaderCallbacks_SetMetricCallback(all, callback<&Self::metric>);
    OTF2_EvtReaderCallbacks_SetUnknownCallback(all, callback<&Self::unknownRecord>);
    setDetailCallbacks(all);
}

} // namespace wideshot::otf2
