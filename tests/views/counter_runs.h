#pragma once

#include "tests/views/timeline_runs.h"

namespace wideshot {

// Each rank is busy from 0 to 1000 µs, and has
//   "power", in W: 10 times one more than its rank from 200 µs, and twice that from 500 to 800 µs
//   "sent", a total in B: it grows by 1000 in the first half of the run and by 3000 in the second
inline ViewState counterRun(int ranks)
{
    RunWriter run;
    for (int rank = 0; rank < ranks; ++rank) {
        LaneWriter &lane = run.addLane(rank);
        run.state(lane, "work", 0, 1000 * us);
        CounterWriter &power = run.addCounter(lane, "power", "W");
        power.sample(200 * us, 10 * (rank + 1));
        power.sample(500 * us, 20 * (rank + 1));
        power.sample(800 * us, 20 * (rank + 1));
        CounterWriter &sent = run.addCounter(lane, "sent", "B");
        sent.kind = CounterKind::Total;
        sent.sample(0, 0);
        sent.sample(500 * us, 1000);
        sent.sample(1000 * us, 4000);
    }
    return run.finish();
}

} // namespace wideshot
