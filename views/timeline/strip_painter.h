#pragma once

#include "model/states.h"
#include "views/timeline/column_raster.h"
#include "views/timeline/lane_layout.h"

#include <QRect>

#include <array>
#include <span>
#include <vector>

namespace wideshot {

class Shading;
class WaitShares;

// A state, or the part of one between its children, that is wide enough to be seen as itself.
struct Bar
{
    QRect rect;
    NameId name = 0;
    QRgb colour = 0;
    bool isCut = false;      // partly scrolled out of sight
    bool isRepaired = false; // and its made-up end is in sight
    bool hasWait = false;    // so that it is partly in another colour
};

// What all the strips of one picture share.
struct StripContext
{
    const ViewState &state;
    const LaneLayout &layout;
    const Shading &shading;
    std::span<const Time> edges;
    Pixels pixels;
    ColumnRaster::Texture texture;
    const WaitShares *waits = nullptr; // unless they are not shown
};

// A strip to paint, and what comes of that.
struct StripJob
{
    const PlacedRow *row = nullptr;
    Strip strip;
    std::vector<State> wideStates; // of one depth: those that cover a whole column, from the left
    std::vector<Bar> bars;
};

// Fills in the wide states, in one pass over each stack. The depths of a stack must follow each other.
void findWideStates(const StripContext &context, std::span<StripJob> jobs);

// Turns the model's times by column into pixels. One for each thread; it keeps its memory from strip to strip.
class StripPainter
{
public:
    void paint(const StripContext &context, StripJob &job);

private:
    using Stretch = ColumnShares::Stretch;

    void paintInnermost();
    // Paints the stretches from `first` on that show one state, and gives the first that does not.
    std::size_t paintInnermostBar(std::size_t first);
    [[nodiscard]] bool hasOnlyHiddenEvents(const Stretch &stretch) const;
    void paintDepth(std::span<const State> wideStates);
    void paintDepthGap(int firstColumn, int lastColumn);
    // Several stacks in one strip.
    void blendTogether();
    void stackTogether();
    // Calls addPart(column, group, share) for the columns with events, and addRun(stretch) for the others.
    template <typename AddPart, typename AddRun>
    void forEachShare(StackId stack, AddPart addPart, AddRun addRun);
    [[nodiscard]] GroupId groupOfMoment(StackId id, const Stretch &stretch) const;

    // The first `count` of m_columnShares.
    void stackColumn(std::size_t column, std::size_t count);
    // Gives how many shares there are then.
    std::size_t splitOffWaiting(std::size_t column, std::size_t count);
    void blendInWaiting();
    // Those that no column of shares has taken.
    void shadeWaits();

    void addBar(int firstColumn, int lastColumn, NameId name, QRgb colour, bool isRepaired);
    // `isEdge`: it lies beside a bar, and outlines that.
    void paintColumn(const Stretch &stretch, int column, bool isEdge);
    [[nodiscard]] bool showsRepairedEnd(const State &state) const;

    const StripContext *m_context = nullptr;
    const Strip *m_strip = nullptr;
    std::vector<Bar> *m_bars = nullptr;
    int m_firstLine = 0;
    int m_lastLine = 0;
    int m_narrowestBar = 0;
    bool m_isThin = false;

    ColumnRaster m_raster;
    ColumnShares m_shares;
    std::array<ColumnRaster::Share, 257> m_columnShares; // the groups, and waiting
    std::vector<float> m_waited;                         // by column; empty if nothing waits
    std::vector<std::uint16_t> m_shadeAmounts;
    // Of several stacks, by group and then column.
    struct Sums
    {
        std::vector<float> parts; // of columns with events
        std::vector<int> steps;   // in the number of stacks that fill a column
    };
    std::array<Sums, 256> m_sums;
    std::vector<GroupId> m_summedGroups;
    // The same for a blend, by column.
    std::vector<Tint> m_tintParts;
    std::vector<Tint> m_tintSteps;
};

} // namespace wideshot
