#pragma once

#include "model/shares.h"

#include <span>
#include <stop_token>
#include <vector>

namespace wideshot {

struct ViewState;

// How the shown lanes together spend each column: the mean of their shares.
struct RunShares
{
    std::size_t columnCount = 0;
    std::size_t groupCount = 0;
    std::vector<double> shares; // by column, then GroupId; that of noGroup stays 0

    [[nodiscard]] std::span<const double> of(std::size_t column) const
    {
        return std::span(shares).subspan(column * groupCount, groupCount);
    }
};

// Of the work lanes. On all cores; throws Cancelled.
[[nodiscard]] RunShares measureRunShares(const ViewState &state, std::span<const Time> edges,
                                         const std::stop_token &stop = {});

} // namespace wideshot
