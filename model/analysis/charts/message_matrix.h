#pragma once

#include "model/analysis/charts/bins.h"
#include "model/messages.h"

#include <memory>
#include <stop_token>

namespace wideshot {

// The traffic of a scope, with a row for each sender and a column for each receiver.
struct MessageMatrix
{
    // Of rows and columns alike: those with a message in the run, and the first lane of each process that has none.
    std::vector<LaneId> lanes;
    std::vector<Traffic> pairs; // by sender, then receiver
    std::vector<Bin> sizes;     // a bin for each power of two, from the smallest message to the largest
    std::uint64_t count = 0;
    std::uint64_t unsizedCount = 0; // those that are in no bin

    // The row and column of one of the lanes.
    [[nodiscard]] int placeOf(LaneId lane) const
    {
        return static_cast<int>(std::ranges::lower_bound(lanes, lane) - lanes.begin());
    }
};

// Of the messages that traffic() counts. On all cores; throws Cancelled.
[[nodiscard]] MessageMatrix messageMatrix(const Trace &trace, const Scope &scope, const NameSet *names = nullptr,
                                          const std::stop_token &stop = {});

enum class MatrixAmount : std::uint8_t { Count, Bytes, Time };
[[nodiscard]] std::optional<std::int64_t> amountOf(const Traffic &pair, MatrixAmount amount);

// A square part of a matrix.
struct MatrixWindow
{
    int firstRow = 0;
    int firstColumn = 0;
    int size = std::numeric_limits<int>::max();

    // Shrunk and moved to lie within so many lanes.
    [[nodiscard]] MatrixWindow within(int laneCount) const;
    bool operator==(const MatrixWindow &) const = default;
};

// A window cut into square cells. Each shows its greatest pair, as a mean or a sum would hide one among many.
struct MatrixCells
{
    struct Cell
    {
        const Traffic *greatest = nullptr; // its amount is unknown only if that of all is
        std::uint32_t pairCount = 0;
        std::uint32_t unknownCount = 0;
    };

    // With as many lanes to a cell, a power of two, as leave at most `mostCells` on a side. Linear in the pairs.
    MatrixCells(std::shared_ptr<const MessageMatrix> of, MatrixAmount shown, MatrixWindow wanted, int mostCells);

    [[nodiscard]] const Cell &at(int row, int column) const
    {
        return cells[(static_cast<std::size_t>(row) * side) + column];
    }

    std::shared_ptr<const MessageMatrix> matrix;
    MatrixAmount amount;
    MatrixWindow window;
    int lanesPerCell = 1;
    int side = 0;
    std::vector<Cell> cells; // by row
};

// Of the scope's messages, the one that took longest from send to receive; the first of equals.
[[nodiscard]] std::optional<Message> slowestMessage(const Trace &trace, TimeRange range, LaneId from, LaneId to);
[[nodiscard]] std::optional<Message> slowestMessage(const Trace &trace, const Scope &scope, ValueRange sizes,
                                                    const std::stop_token &stop = {});

} // namespace wideshot
