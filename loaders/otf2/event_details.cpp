#include "loaders/otf2/event_details.h"

#include "loaders/otf2/event_decoder.h"

#include <fmt/format.h>

#include <algorithm>

namespace wideshot::otf2 {

namespace {

// A damaged stack may be a circle, and a damaged list may repeat one long string a million times.
constexpr std::size_t mostFrames = 256;
constexpr std::size_t longestCommandLine = std::size_t{1024} * 1024;

void addName(ArgumentList &list, std::string_view key, std::string_view name)
{
    if (!name.empty())
        list.addText(key, name);
}

void addAmount(ArgumentList &list, std::string_view key, std::uint64_t amount)
{
    if (amount != OTF2_UNDEFINED_UINT64)
        list.addInteger(key, amount);
}

std::string sourceLineOf(OTF2_SourceCodeLocationRef id, const Definitions &definitions)
{
    const Definitions::SourceLine *place = definitions.sourceLines.lookUp(id);
    return place ? fmt::format("{}:{}", definitions.text(place->file), place->line) : std::string();
}

// Empty for a type that is no reference, or one to something that has no name.
std::string nameOfReference(OTF2_Type type, const OTF2_AttributeValue &value, const Definitions &definitions)
{
    switch (type) {
    case OTF2_TYPE_STRING:
        return std::string(definitions.text(value.stringRef));
    case OTF2_TYPE_ATTRIBUTE:
        return std::string(definitions.nameIn(definitions.attributes, value.attributeRef));
    case OTF2_TYPE_LOCATION:
        return std::string(definitions.nameIn(definitions.locations, value.locationRef));
    case OTF2_TYPE_LOCATION_GROUP:
        return std::string(definitions.nameIn(definitions.locationGroups, value.locationGroupRef));
    case OTF2_TYPE_REGION:
        return std::string(definitions.nameIn(definitions.regions, value.regionRef));
    case OTF2_TYPE_GROUP:
        return std::string(definitions.nameIn(definitions.groups, value.groupRef));
    case OTF2_TYPE_COMM:
        return definitions.communicatorLabel(value.commRef);
    case OTF2_TYPE_PARAMETER:
        return std::string(definitions.nameIn(definitions.parameters, value.parameterRef));
    case OTF2_TYPE_RMA_WIN:
        return std::string(definitions.nameIn(definitions.windows, value.rmaWinRef));
    case OTF2_TYPE_SOURCE_CODE_LOCATION:
        return sourceLineOf(value.sourceCodeLocationRef, definitions);
    case OTF2_TYPE_CALLING_CONTEXT:
        return stackOf(value.callingContextRef, definitions);
    case OTF2_TYPE_IO_FILE:
        return std::string(definitions.nameIn(definitions.ioFiles, value.ioFileRef));
    case OTF2_TYPE_IO_HANDLE:
        return std::string(definitions.fileOfHandle(value.ioHandleRef));
    default:
        return {};
    }
}

void addAttribute(ArgumentList &list, std::string_view key, OTF2_Type type, const OTF2_AttributeValue &value,
                  const Definitions &definitions)
{
    switch (type) {
    case OTF2_TYPE_UINT8:
        return list.addInteger(key, value.uint8);
    case OTF2_TYPE_UINT16:
        return list.addInteger(key, value.uint16);
    case OTF2_TYPE_UINT32:
        return list.addInteger(key, value.uint32);
    case OTF2_TYPE_UINT64:
        return list.addInteger(key, value.uint64);
    case OTF2_TYPE_INT8:
        return list.addInteger(key, value.int8);
    case OTF2_TYPE_INT16:
        return list.addInteger(key, value.int16);
    case OTF2_TYPE_INT32:
        return list.addInteger(key, value.int32);
    case OTF2_TYPE_INT64:
        return list.addInteger(key, value.int64);
    case OTF2_TYPE_FLOAT:
        return list.addReal(key, value.float32);
    case OTF2_TYPE_DOUBLE:
        return list.addReal(key, value.float64);
    default:
        return addName(list, key, nameOfReference(type, value, definitions));
    }
}

// Each of these takes the first fields of a record, as many as it needs.

constexpr auto nothing = [](ArgumentList &, const Definitions &, auto...) {};

constexpr auto fileOfHandle = [](ArgumentList &list, const Definitions &definitions, OTF2_IoHandleRef handle, auto...) {
    addName(list, "file", definitions.fileOfHandle(handle));
};

constexpr auto deletedFile = [](ArgumentList &list, const Definitions &definitions, OTF2_IoParadigmRef,
                                OTF2_IoFileRef file) {
    addName(list, "file", definitions.nameIn(definitions.ioFiles, file));
};

constexpr auto seek = [](ArgumentList &list, const Definitions &definitions, OTF2_IoHandleRef handle, std::int64_t,
                         OTF2_IoSeekOption, std::uint64_t offset) {
    fileOfHandle(list, definitions, handle);
    addAmount(list, "offset", offset);
};

constexpr auto ioBegin = [](ArgumentList &list, const Definitions &definitions, OTF2_IoHandleRef handle,
                            OTF2_IoOperationMode mode, OTF2_IoOperationFlag, std::uint64_t bytes, auto...) {
    fileOfHandle(list, definitions, handle);
    if (mode != OTF2_IO_OPERATION_MODE_FLUSH)
        addAmount(list, mode == OTF2_IO_OPERATION_MODE_READ ? "bytes to read" : "bytes to write", bytes);
};

// Not "bytes": EZTrace gives what fread and fwrite return, which is a number of items.
constexpr auto ioResult = [](ArgumentList &list, const Definitions &, OTF2_IoHandleRef, std::uint64_t result, auto...) {
    addAmount(list, "transferred", result);
};

constexpr auto window = [](ArgumentList &list, const Definitions &definitions, OTF2_RmaWinRef id, auto...) {
    addName(list, "window", definitions.nameIn(definitions.windows, id));
};

constexpr auto windowAndTarget = [](ArgumentList &list, const Definitions &definitions, OTF2_RmaWinRef id,
                                    std::uint32_t rank, auto...) {
    window(list, definitions, id);
    if (rank != OTF2_UNDEFINED_UINT32)
        list.addInteger("target rank", rank);
};

constexpr auto windowGroupSync = [](ArgumentList &list, const Definitions &definitions, OTF2_RmaSyncLevel,
                                    OTF2_RmaWinRef id, auto...) { window(list, definitions, id); };

void addTraffic(ArgumentList &list, std::uint32_t root, std::uint64_t bytesSent, std::uint64_t bytesReceived)
{
    if (root < OTF2_COLLECTIVE_ROOT_THIS_GROUP)
        list.addInteger("root", root);
    if (bytesSent > 0 || bytesReceived > 0) {
        addAmount(list, "bytes sent", bytesSent);
        addAmount(list, "bytes received", bytesReceived);
    }
}

constexpr auto windowCollective = [](ArgumentList &list, const Definitions &definitions, OTF2_CollectiveOp,
                                     OTF2_RmaSyncLevel, OTF2_RmaWinRef id, std::uint32_t root, std::uint64_t bytesSent,
                                     std::uint64_t bytesReceived) {
    window(list, definitions, id);
    addTraffic(list, root, bytesSent, bytesReceived);
};

constexpr auto completedCollective = [](ArgumentList &list, const Definitions &definitions, OTF2_CollectiveOp operation,
                                        OTF2_CommRef communicator, std::uint32_t root, std::uint64_t bytesSent,
                                        std::uint64_t bytesReceived) {
    if (isCommunication(operation))
        list.addText("completes", fmt::format("non-blocking {}", callOf(operation)));
    list.addText("communicator", definitions.communicatorLabel(communicator));
    addTraffic(list, root, bytesSent, bytesReceived);
};

constexpr auto newCommunicator = [](ArgumentList &list, const Definitions &definitions, OTF2_CommRef communicator) {
    list.addText("creates", definitions.communicatorLabel(communicator));
};

constexpr auto openMpLock = [](ArgumentList &list, const Definitions &, std::uint32_t lock, auto...) {
    list.addInteger("lock", lock);
};

constexpr auto threadLock = [](ArgumentList &list, const Definitions &definitions, OTF2_Paradigm, std::uint32_t lock,
                               auto...) { openMpLock(list, definitions, lock); };

constexpr auto otherThread = [](ArgumentList &list, const Definitions &, OTF2_CommRef, std::uint64_t number) {
    addAmount(list, "thread sequence number", number);
};

template <auto describe>
constexpr auto annotating = [](EventDecoder &decoder, auto... fields) {
    decoder.annotate([&](ArgumentList &list) { describe(list, decoder.definitions(), fields...); });
};

constexpr auto completing = [](EventDecoder &decoder, OTF2_CollectiveOp operation, OTF2_CommRef communicator,
                               std::uint32_t root, std::uint64_t bytesSent, std::uint64_t bytesReceived,
                               std::uint64_t request) {
    decoder.completeRequest(request);
    annotating<completedCollective>(decoder, operation, communicator, root, bytesSent, bytesReceived);
};

} // namespace

void addAttributes(ArgumentList &list, const Definitions &definitions, const OTF2_AttributeList *attributes)
{
    const std::uint32_t count = OTF2_AttributeList_GetNumberOfElements(attributes);
    for (std::uint32_t i = 0; i < count; ++i) {
        OTF2_AttributeRef id = 0;
        OTF2_Type type = OTF2_TYPE_NONE;
        OTF2_AttributeValue value{};
        OTF2_AttributeList_GetAttributeByIndex(attributes, i, &id, &type, &value);
        if (const std::string_view name = definitions.nameIn(definitions.attributes, id); !name.empty())
            addAttribute(list, name, type, value, definitions);
        else
            addAttribute(list, fmt::format("attribute {}", id), type, value, definitions);
    }
}

std::string stackOf(OTF2_CallingContextRef context, const Definitions &definitions)
{
    std::vector<std::string_view> frames;
    for (const Definitions::CallingContext *frame = definitions.callingContexts.lookUp(context); frame;
         frame = definitions.callingContexts.lookUp(frame->parent)) {
        if (frames.size() == mostFrames) {
            frames.emplace_back("…");
            break;
        }
        frames.push_back(definitions.nameIn(definitions.regions, frame->region));
    }
    return fmt::to_string(fmt::join(frames.rbegin(), frames.rend(), " > "));
}

std::string commandLineOf(std::span<const OTF2_StringRef> arguments, const Definitions &definitions)
{
    std::string line;
    for (const OTF2_StringRef argument : arguments) {
        if (line.size() > longestCommandLine)
            return line + " …";
        line += line.empty() ? "" : " ";
        line += definitions.text(argument);
    }
    return line;
}

void setDetailCallbacks(OTF2_EvtReaderCallbacks *all)
{
#define WIDESHOT_DESCRIBE(record, describe)                                                                            \
    OTF2_EvtReaderCallbacks_Set##record##Callback(all, EventDecoder::callback<annotating<(describe)>>)

    WIDESHOT_DESCRIBE(IoCreateHandle, fileOfHandle);
    WIDESHOT_DESCRIBE(IoDestroyHandle, fileOfHandle);
    WIDESHOT_DESCRIBE(IoDuplicateHandle, fileOfHandle);
    WIDESHOT_DESCRIBE(IoChangeStatusFlags, fileOfHandle);
    WIDESHOT_DESCRIBE(IoAcquireLock, fileOfHandle);
    WIDESHOT_DESCRIBE(IoReleaseLock, fileOfHandle);
    WIDESHOT_DESCRIBE(IoTryLock, fileOfHandle);
    WIDESHOT_DESCRIBE(IoDeleteFile, deletedFile);
    WIDESHOT_DESCRIBE(IoSeek, seek);
    WIDESHOT_DESCRIBE(IoOperationBegin, ioBegin);
    WIDESHOT_DESCRIBE(IoOperationComplete, ioResult);

    WIDESHOT_DESCRIBE(RmaWinCreate, window);
    WIDESHOT_DESCRIBE(RmaWinDestroy, window);
    WIDESHOT_DESCRIBE(RmaWaitChange, window);
    WIDESHOT_DESCRIBE(RmaRequestLock, windowAndTarget);
    WIDESHOT_DESCRIBE(RmaAcquireLock, windowAndTarget);
    WIDESHOT_DESCRIBE(RmaTryLock, windowAndTarget);
    WIDESHOT_DESCRIBE(RmaReleaseLock, windowAndTarget);
    WIDESHOT_DESCRIBE(RmaSync, windowAndTarget);
    WIDESHOT_DESCRIBE(RmaGroupSync, windowGroupSync);
    WIDESHOT_DESCRIBE(RmaCollectiveEnd, windowCollective);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(all, EventDecoder::callback<completing>);
    WIDESHOT_DESCRIBE(CommCreate, newCommunicator);

    WIDESHOT_DESCRIBE(OmpAcquireLock, openMpLock);
    WIDESHOT_DESCRIBE(OmpReleaseLock, openMpLock);
    WIDESHOT_DESCRIBE(ThreadAcquireLock, threadLock);
    WIDESHOT_DESCRIBE(ThreadReleaseLock, threadLock);
    WIDESHOT_DESCRIBE(ThreadCreate, otherThread);
    WIDESHOT_DESCRIBE(ThreadWait, otherThread);

    // These have nothing to add but their attributes, and that the lane lasted until then.
    WIDESHOT_DESCRIBE(MpiRequestTest, nothing);
    WIDESHOT_DESCRIBE(CommDestroy, nothing);
    WIDESHOT_DESCRIBE(RmaCollectiveBegin, nothing);
    WIDESHOT_DESCRIBE(RmaOpTest, nothing);
    WIDESHOT_DESCRIBE(IoOperationTest, nothing);
    WIDESHOT_DESCRIBE(IoOperationIssued, nothing);
    WIDESHOT_DESCRIBE(IoOperationCancelled, nothing);
    WIDESHOT_DESCRIBE(OmpFork, nothing);
    WIDESHOT_DESCRIBE(OmpJoin, nothing);
    WIDESHOT_DESCRIBE(OmpTaskCreate, nothing);
    WIDESHOT_DESCRIBE(OmpTaskSwitch, nothing);
    WIDESHOT_DESCRIBE(OmpTaskComplete, nothing);
    WIDESHOT_DESCRIBE(ThreadFork, nothing);
    WIDESHOT_DESCRIBE(ThreadJoin, nothing);
    WIDESHOT_DESCRIBE(ThreadTeamBegin, nothing);
    WIDESHOT_DESCRIBE(ThreadTeamEnd, nothing);
    WIDESHOT_DESCRIBE(ThreadTaskCreate, nothing);
    WIDESHOT_DESCRIBE(ThreadTaskSwitch, nothing);
    WIDESHOT_DESCRIBE(ThreadTaskComplete, nothing);
    WIDESHOT_DESCRIBE(ThreadBegin, nothing);
    WIDESHOT_DESCRIBE(ThreadEnd, nothing);
#undef WIDESHOT_DESCRIBE
}

} // namespace wideshot::otf2
