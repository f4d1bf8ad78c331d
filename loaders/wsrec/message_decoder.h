#pragma once

#include "loaders/wsrec/definitions.h"

namespace wideshot::wsrec {

// Writes one thread's messages, requests and collectives.
class MessageDecoder
{
public:
    // `start` is the time of the file's first record.
    MessageDecoder(Roster &roster, const Definitions &definitions, RecordedThread &thread, Time start)
        : m_roster(roster), m_definitions(definitions), m_thread(thread), m_lane(*thread.states.lane), m_start(start)
    {
    }

    // False if an id is not defined.
    bool take(Time time, Record record, const Fields &fields);
    // Completes the requests that other threads started. For when no file is being decoded. Gives whether some wait for
    // a start that may be in the next part of a file.
    bool settleRequests(bool mayWait);

    // Whether a peer that is not known may still turn up.
    bool awaitsPeers = false;

private:
    struct Completion
    {
        Time time = 0;
        Record record = Record::CompleteRequest;
        std::uint64_t request = 0;
        MessageEnd end; // of a Receive
        bool hasWaited = false;
    };

    [[nodiscard]] const RawProcess *peer(std::uint64_t rank);
    bool takeMessage(Time time, Record record, const Fields &fields);
    bool takeCollective(Time time, const Fields &fields);
    void noteRequest();
    void complete(const Completion &completion);
    void write(const Completion &completion);

    Roster &m_roster;
    const Definitions &m_definitions;
    RecordedThread &m_thread;
    LaneWriter &m_lane;
    Time m_start;
    bool m_hasRequested = false;
    std::vector<Completion> m_foreign;
};

} // namespace wideshot::wsrec
