#include "model/analysis/charts/bins.h"

#include <algorithm>
#include <cmath>

namespace wideshot {

namespace {

constexpr double largestBinEdge = 9e18;

std::vector<std::int64_t> linearEdges(ValueRange values, int most)
{
    const std::int64_t step = roundCount(static_cast<double>(values.high - values.low) / most);
    std::vector<std::int64_t> edges{values.low / step * step};
    while (edges.back() < values.high)
        edges.push_back(edges.back() + step);
    return edges;
}

// Every power of ten among them is an edge.
std::vector<std::int64_t> logarithmicEdges(ValueRange values, int most)
{
    const double decades = std::log10(static_cast<double>(values.high) / static_cast<double>(values.low));
    int perDecade = 1;
    for (const int finer : {2, 3, 5, 8, 10, 15, 20, 30, 50, 80, 120, 200, 400}) {
        if (finer * decades <= most)
            perDecade = finer;
    }
    const auto edge = [perDecade](int step) {
        const double exact = std::pow(10, static_cast<double>(step) / perDecade);
        const double lastDigit = std::pow(10, std::max(0, (step / perDecade) - 2));
        return std::llround(std::min(std::round(exact / lastDigit) * lastDigit, largestBinEdge));
    };
    int step = static_cast<int>(std::log10(static_cast<double>(values.low)) * perDecade) + 1;
    while (edge(step) > values.low)
        --step;
    std::vector<std::int64_t> edges{edge(step)};
    while (edges.back() < values.high) {
        if (const std::int64_t next = edge(++step); next > edges.back())
            edges.push_back(next);
    }
    return edges;
}

} // namespace

std::int64_t roundCount(double least)
{
    std::int64_t digit = 1;
    while (static_cast<double>(digit) * 5 < least && digit < 1'000'000'000'000'000'000)
        digit *= 10;
    for (const std::int64_t multiple : {1, 2}) {
        if (static_cast<double>(digit * multiple) >= least)
            return digit * multiple;
    }
    return digit * 5;
}

std::vector<Bin> roundBins(ValueRange values, std::int64_t leastPositive, BinScale scale, int most)
{
    const ValueRange positive{std::max<std::int64_t>({1, values.low, leastPositive}), values.high};
    // Within a factor of two the scales look alike, and only linear edges stay round.
    const bool isLinear = scale == BinScale::Linear || positive.low >= positive.high ||
                          (values.low > 0 && positive.high / 2 < positive.low);
    std::vector<std::int64_t> edges = isLinear ? linearEdges(values, most) : logarithmicEdges(positive, most);
    if (edges.front() > values.low)
        edges.insert(edges.begin(), values.low);
    std::vector<Bin> bins;
    for (std::size_t index = 1; index < edges.size(); ++index)
        bins.push_back({{edges[index - 1], edges[index]}});
    return bins;
}

} // namespace wideshot
