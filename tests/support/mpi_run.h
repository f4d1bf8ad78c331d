#pragma once

#include "model/trace.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace wideshot {

struct MpiRunShape
{
    // How the ranks communicate after each computation.
    enum class Pattern : std::uint8_t {
        Mixed, // any of the rest, at random
        Allreduce,
        Ring,    // MPI_Send to the right, then MPI_Recv from the left
        Halo,    // MPI_Irecv and MPI_Isend with both neighbours, some computation, MPI_Waitall
        Pairs,   // MPI_Ssend from even ranks to odd ones
        Rooted,  // MPI_Reduce, then MPI_Bcast
        Barrier, // of the even ranks and of the odd ones, on a communicator each
        Master   // every rank sends to rank 0, which answers
    };

    unsigned seed = 1;
    std::size_t ranks = 4; // one lane each, four to a host
    std::size_t steps = 10;
    Pattern pattern = Pattern::Mixed;
    Time work = 100'000; // of each function, before noise
    double noise = 0.3;  // each call takes up to this share more or less

    std::optional<std::size_t> slowRank;
    std::string slowFunction = "solve"; // or "assemble", "smooth" (which "solve" calls), "update"
    double slowness = 3;

    std::optional<std::size_t> lateRank; // it starts late
    Time lateness = 0;
    std::optional<std::size_t> skewedRank; // its clock is ahead
    Time skew = 0;
};

// A seeded MPI program: main > step > functions and calls. As a trace, and as plain lists for slow loops.
struct MpiRun
{
    struct PlainState
    {
        LaneId lane = 0;
        TimeRange range;
        std::vector<std::string> path; // the outermost first
    };
    // Each is a position in `states`.
    struct PlainMessage
    {
        std::size_t send = 0, completion = 0, post = 0, receive = 0;
    };
    struct PlainCollective
    {
        std::vector<std::size_t> calls;
        std::optional<LaneId> root;
    };

    explicit MpiRun(const MpiRunShape &shape);

    std::shared_ptr<const Trace> trace;
    std::vector<PlainState> states; // each lane's in the order of their enters; in true time, without the skew
    std::vector<PlainMessage> messages;
    std::vector<PlainCollective> collectives;
};

} // namespace wideshot
