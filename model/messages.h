#pragma once

#include "model/states.h"
#include "model/trace.h"

#include <absl/functional/function_ref.h>

#include <optional>
#include <vector>

namespace wideshot {

// In the `bytes` and `tags` columns: what the file did not record.
constexpr std::int64_t unknownInColumn = -1;

struct Message
{
    LaneId from = 0;
    std::size_t position = 0; // in that lane's sends
    LaneId to = 0;
    Time sendTime = 0;
    Time receiveTime = 0; // before sendTime where clocks disagree
    Time postTime = 0;    // when the receive was asked for; receiveTime if the file does not say
    std::optional<std::int64_t> bytes;
    std::optional<std::int64_t> tag;
    MessageDetail detail;

    bool operator==(const Message &) const = default;
};

// O(1).
[[nodiscard]] Message message(const Trace &trace, LaneId from, std::size_t position);
[[nodiscard]] Message receivedMessage(const Trace &trace, LaneId to, std::size_t position);

// Visits the position of each of the lane's sends whose arrow touches the range, also with both ends outside it,
// until `visit` returns false. Blocks that cannot hold one are passed over.
void forEachSendTouching(const Trace &trace, LaneId from, TimeRange range, absl::FunctionRef<bool(std::size_t)> visit);

// The states that a message's ends belong to, if any.
[[nodiscard]] std::optional<State> sendingState(const Trace &trace, const Message &message);
[[nodiscard]] std::optional<State> receivingState(const Trace &trace, const Message &message);

// The first `limit` messages that are sent, or received, within a state or its descendants.
[[nodiscard]] std::vector<Message> messagesSentIn(const Trace &trace, const State &state, std::size_t limit);
[[nodiscard]] std::vector<Message> messagesReceivedIn(const Trace &trace, const State &state, std::size_t limit);

struct Traffic
{
    LaneId from = 0;
    LaneId to = 0;
    std::uint64_t count = 0;
    std::optional<std::int64_t> bytes; // unknown if any message's size is
    // From send to receive, of those that do not arrive before they are sent; unknown if there are none.
    std::optional<Time> time;
    std::optional<Time> longest;
    std::uint64_t backwardCount = 0; // of those that do

    bool operator==(const Traffic &) const = default;
};

// By sender, then receiver: the messages sent in the scope's range with either end on one of its lanes.
// With `names`, only those whose own name, or the name of the state at either end, is in the set. Linear in them.
[[nodiscard]] std::vector<Traffic> traffic(const Trace &trace, const Scope &scope, const NameSet *names = nullptr,
                                           const std::stop_token &stop = {});

struct CollectivePart
{
    std::size_t collective = 0; // in Trace::collectives
    Time begin = 0;
    Time end = 0;
    std::optional<std::int64_t> bytesSent;
    std::optional<std::int64_t> bytesReceived;
};

[[nodiscard]] CollectivePart collectivePart(const Trace &trace, LaneId lane, std::size_t position);
// The part that this very state is the call of, if any. O(log n).
[[nodiscard]] std::optional<CollectivePart> collectivePartOf(const Trace &trace, const State &state);

} // namespace wideshot
