#include "views/timeline/strip_painter.h"

#include "model/column_edges.h"
#include "views/common/copied_regions.h"
#include "views/common/selected_event.h"
#include "views/common/view_state.h"
#include "views/timeline/shading.h"
#include "views/timeline/wait_shares.h"

#include <oneapi/tbb/parallel_for_each.h>

#include <algorithm>

namespace wideshot {
namespace {

// A column with more events than this is a summary even if it stands alone between two bars.
constexpr std::size_t mostEventsOfEdge = 8;

int widthOf(const ColumnShares::Stretch &stretch)
{
    return static_cast<int>(stretch.lastColumn - stretch.firstColumn);
}

} // namespace

void findWideStates(const StripContext &context, std::span<StripJob> jobs)
{
    std::vector<std::span<StripJob>> ofStacks;
    for (StripJob &job : jobs) {
        if (!job.strip.depth)
            continue;
        if (ofStacks.empty() || ofStacks.back().front().strip.stacks != job.strip.stacks)
            ofStacks.emplace_back(&job, 1);
        else
            ofStacks.back() = {ofStacks.back().data(), &job + 1};
    }
    tbb::parallel_for_each(ofStacks, [&](std::span<StripJob> depths) {
        const Strip &top = depths.front().strip;
        const std::uint32_t first = top.depth.value_or(0);
        forEachWideState(*context.state.trace, top.stacks.front(), context.edges, first,
                         first + static_cast<std::uint32_t>(depths.size()),
                         [&](const State &state) { depths[state.depth - first].wideStates.push_back(state); });
    });
}

void StripPainter::paint(const StripContext &context, StripJob &job)
{
    const Strip &strip = job.strip;
    const PlacedRow &placed = *job.row;
    m_context = &context;
    m_strip = &strip;
    m_bars = &job.bars;
    m_firstLine = std::max(strip.top, placed.visibleTop);
    m_lastLine = std::min(strip.bottom(), placed.visibleBottom);
    m_narrowestBar = context.layout.pixels(3);
    m_isThin = context.layout.isThin(strip.height);

    m_waited.clear();
    if (context.waits != nullptr)
        context.waits->measure(strip, context.edges, m_waited);

    m_raster.reset(context.pixels.width, strip.height, context.shading.background());
    if (strip.depth)
        paintDepth(job.wideStates);
    else if (strip.stacks.size() == 1 && strip.laneCount == 1)
        paintInnermost();
    else if (m_isThin)
        blendTogether();
    else
        stackTogether();
    m_raster.write(context.pixels, strip.top, m_firstLine, m_lastLine, context.texture);
    shadeWaits();
}

void StripPainter::stackColumn(std::size_t column, std::size_t count)
{
    m_raster.stack(static_cast<int>(column), std::span(m_columnShares).first(splitOffWaiting(column, count)));
}

// Waiting comes out of communication, and out of the rest only where names are hidden or calls have states inside.
std::size_t StripPainter::splitOffWaiting(std::size_t column, std::size_t count)
{
    const float waited = m_waited.empty() ? 0 : std::exchange(m_waited[column], 0);
    if (waited <= 0)
        return count;
    float rest = waited;
    std::size_t place = 0;
    for (const bool isOfCommunication : {true, false}) {
        for (std::size_t index = count; index-- > 0 && rest > 0;) {
            ColumnRaster::Share &share = m_columnShares[index];
            if (share.isCommunication != isOfCommunication)
                continue;
            const float taken = std::min(share.amount, rest);
            share.amount -= taken;
            rest -= taken;
            place = place == 0 ? index + 1 : place;
        }
    }
    const auto above = std::span(m_columnShares).subspan(place, count + 1 - place);
    std::shift_right(above.begin(), above.end(), 1);
    above.front() = {.colour = m_context->shading.waitColour(), .amount = waited};
    return count + 1;
}

void StripPainter::shadeWaits()
{
    if (m_waited.empty())
        return;
    m_shadeAmounts.resize(m_waited.size());
    std::ranges::transform(m_waited, m_shadeAmounts.begin(),
                           [](float share) { return static_cast<std::uint16_t>(std::min(share, 1.0F) * 256); });
    // A rim of its own colour shows which call it is that waits.
    const int rim = m_isThin ? 0 : m_context->layout.pixels(m_strip->height >= m_context->layout.pixels(16) ? 2 : 1);
    const QRgb colour = m_context->shading.waitColour();
    const int lastLine = std::min(m_lastLine, m_strip->bottom() - rim);
    for (int y = std::max(m_firstLine, m_strip->top + rim); y < lastLine; ++y)
        m_context->pixels.tintLine(y, m_shadeAmounts, colour);
}

void StripPainter::paintInnermost()
{
    const StackId stack = m_strip->stacks.front();
    m_context->shading.shares(stack, {}).measure(*m_context->state.trace, m_context->edges, m_shares);
    const std::vector<Stretch> &stretches = m_shares.stretches;
    const auto isBar = [&](std::size_t index) {
        return index < stretches.size() && widthOf(stretches[index]) >= m_narrowestBar;
    };
    for (std::size_t index = 0; index < stretches.size();) {
        const Stretch &stretch = stretches[index];
        if (!stretch.hasEvents()) {
            index = paintInnermostBar(index);
            continue;
        }
        const bool isEdge =
            stretch.lastEvent - stretch.firstEvent <= mostEventsOfEdge && (isBar(index - 1) || isBar(index + 1));
        paintColumn(stretch, static_cast<int>(stretch.firstColumn), isEdge);
        ++index;
    }
}

std::size_t StripPainter::paintInnermostBar(std::size_t first)
{
    const Trace &trace = *m_context->state.trace;
    const Palette &palette = *m_context->state.palette;
    const StackId id = m_strip->stacks.front();
    const Stack &stack = trace.stacks[id];
    const std::vector<Stretch> &stretches = m_shares.stretches;

    std::size_t last = first + 1;
    if (!palette.styles().empty()) {
        while (last < stretches.size() && hasOnlyHiddenEvents(stretches[last]))
            ++last;
    }
    if (stretches[first].group == noGroup)
        return last;

    const PathId path = palette.visiblePath(openPath(trace, stack, stretches[first].firstEvent));
    const auto left = static_cast<int>(stretches[first].firstColumn);
    const auto right = static_cast<int>(stretches[last - 1].lastColumn);
    QRgb colour = m_context->shading.innermostColour(path);
    bool isRepaired = false;
    const bool isDimmed = m_context->shading.isFinding() && colour != palette.colour(trace.paths[path].name);
    if (right - left >= m_narrowestBar && (isDimmed || !stack.repairedEnters.isEmpty())) {
        if (const auto state = openState(trace, id, stretches[first].firstEvent, trace.paths[path].length - 1)) {
            colour = isDimmed ? m_context->shading.stateColour(*state) : colour;
            isRepaired =
                last < stretches.size() && state->leave < stretches[last].lastEvent && showsRepairedEnd(*state);
        }
    }
    addBar(left, right, trace.paths[path].name, colour, isRepaired);
    return last;
}

// Looks at a bounded number of them; more make a summary, whose shares leave hidden names out all the same.
bool StripPainter::hasOnlyHiddenEvents(const Stretch &stretch) const
{
    if (stretch.lastEvent - stretch.firstEvent > 4 * mostEventsOfEdge)
        return false;
    const Trace &trace = *m_context->state.trace;
    const Stack &stack = trace.stacks[m_strip->stacks.front()];
    for (std::size_t event = stretch.firstEvent; event < stretch.lastEvent; ++event) {
        if (!m_context->state.palette->isHidden(trace.paths[stack.pathOf(event)].name))
            return false;
    }
    return true;
}

void StripPainter::paintDepth(std::span<const State> wideStates)
{
    const ColumnEdges columns(m_context->edges);
    int painted = 0;
    for (const State &state : wideStates) {
        // The column that it begins in is its edge, even if it begins with that column.
        const int left =
            state.begin < m_context->edges.front() ? 0 : static_cast<int>(columns.columnOf(state.begin)) + 1;
        const auto right = static_cast<int>(columns.columnOf(state.end));
        if (right <= left || m_context->state.palette->isHidden(state.name))
            continue;
        paintDepthGap(painted, left);
        addBar(left, right, state.name, m_context->shading.stateColour(state), showsRepairedEnd(state));
        painted = right;
    }
    paintDepthGap(painted, m_context->pixels.width);
}

void StripPainter::paintDepthGap(int firstColumn, int lastColumn)
{
    if (firstColumn >= lastColumn)
        return;
    const int count = lastColumn - firstColumn;
    const auto edges =
        m_context->edges.subspan(static_cast<std::size_t>(firstColumn), static_cast<std::size_t>(count) + 1);
    m_context->shading.shares(m_strip->stacks.front(), m_strip->depth)
        .measure(*m_context->state.trace, edges, m_shares);
    for (const Stretch &stretch : m_shares.stretches) {
        const int column = firstColumn + static_cast<int>(stretch.firstColumn);
        const bool isEdge =
            (column == firstColumn && column > 0) || (column == lastColumn - 1 && lastColumn < m_context->pixels.width);
        if (stretch.hasEvents())
            paintColumn(stretch, column, isEdge);
        else
            m_raster.fill(column, column + widthOf(stretch), m_context->shading.groupColour(stretch.group));
    }
}

template <typename AddPart, typename AddRun>
void StripPainter::forEachShare(StackId stack, AddPart addPart, AddRun addRun)
{
    const std::span<const Time> edges = m_context->edges;
    m_context->shading.shares(stack, {}).measure(*m_context->state.trace, edges, m_shares);
    for (const Stretch &stretch : m_shares.stretches) {
        if (!stretch.hasEvents()) {
            if (stretch.group != noGroup)
                addRun(stretch);
            continue;
        }
        const std::size_t column = stretch.firstColumn;
        const std::span<const Time> times = m_shares.timesOf(stretch);
        const Time length = edges[column + 1] - edges[column];
        const float scale = 1 / static_cast<float>(length);
        for (std::size_t slot = 1; slot < times.size(); ++slot)
            addPart(column, m_shares.groups[slot], static_cast<float>(times[slot]) * scale);
        if (const GroupId group = times[0] == length ? groupOfMoment(stack, stretch) : noGroup; group != noGroup)
            addPart(column, group, scale);
    }
}

void StripPainter::blendTogether()
{
    const Shading &shading = m_context->shading;
    m_tintParts.assign(m_context->edges.size() - 1, Tint{});
    m_tintSteps.assign(m_context->edges.size(), Tint{});
    for (const StackId stack : m_strip->stacks) {
        forEachShare(
            stack,
            [&](std::size_t column, GroupId group, float share) {
                m_tintParts[column] += tintOf(shading.groupColour(group)) * share;
            },
            [&](const Stretch &run) {
                const Tint tint = tintOf(shading.groupColour(run.group));
                m_tintSteps[run.firstColumn] += tint;
                m_tintSteps[run.lastColumn] -= tint;
            });
    }
    Tint filling{};
    for (std::size_t column = 0; column < m_tintParts.size(); ++column) {
        filling += m_tintSteps[column];
        m_tintParts[column] += filling;
    }
    blendInWaiting();
    m_raster.blend(0, m_tintParts, static_cast<float>(m_strip->laneCount));
}

// In the place of as much communication.
void StripPainter::blendInWaiting()
{
    const std::optional<QRgb> replaced = m_context->shading.communicationColour();
    if (!replaced)
        return;
    const Tint change =
        (tintOf(m_context->shading.waitColour()) - tintOf(*replaced)) * static_cast<float>(m_strip->laneCount);
    for (std::size_t column = 0; column < m_waited.size(); ++column) {
        Tint &tint = m_tintParts[column];
        tint += change * m_waited[column];
        // States inside a call have other colours, which could take the sum out of range.
        const Tint most = Tint{255, 255, 255, 1} * tint[3];
        tint = tint < 0 ? Tint{} : tint > most ? most : tint;
    }
    m_waited.clear();
}

void StripPainter::stackTogether()
{
    m_summedGroups.clear();
    const auto sumsOf = [this](GroupId group) -> Sums & {
        Sums &sums = m_sums[group];
        if (sums.parts.empty()) {
            sums.parts.assign(m_context->edges.size(), 0);
            sums.steps.assign(m_context->edges.size(), 0);
            m_summedGroups.push_back(group);
        }
        return sums;
    };
    for (const StackId stack : m_strip->stacks) {
        forEachShare(
            stack, [&](std::size_t column, GroupId group, float share) { sumsOf(group).parts[column] += share; },
            [&](const Stretch &run) {
                ++sumsOf(run.group).steps[run.firstColumn];
                --sumsOf(run.group).steps[run.lastColumn];
            });
    }
    std::ranges::sort(m_summedGroups);

    const auto lanes = static_cast<float>(m_strip->laneCount);
    std::array<int, 256> filling{};
    for (std::size_t column = 0; column + 1 < m_context->edges.size(); ++column) {
        std::size_t count = 0;
        float sum = 0;
        for (const GroupId group : m_summedGroups) {
            filling[group] += m_sums[group].steps[column];
            const float amount = static_cast<float>(filling[group]) + m_sums[group].parts[column];
            m_columnShares[count] = {.colour = m_context->shading.groupColour(group),
                                     .amount = amount,
                                     .isCommunication = m_context->shading.isCommunication(group)};
            count += amount > 0 ? 1 : 0;
            sum += amount;
        }
        const auto shares = std::span(m_columnShares).first(count);
        const float scale = 1 / std::max(sum, lanes);
        for (ColumnRaster::Share &share : shares)
            share.amount *= scale;
        stackColumn(column, count);
    }
    for (const GroupId group : m_summedGroups)
        m_sums[group].parts.clear();
}

// A state of no length has no share, but must not vanish. noGroup if the column shows no such state.
GroupId StripPainter::groupOfMoment(StackId id, const Stretch &stretch) const
{
    const Trace &trace = *m_context->state.trace;
    const Stack &stack = trace.stacks[id];
    const std::size_t last = std::min(stretch.lastEvent, stretch.firstEvent + 4 * mostEventsOfEdge);
    for (std::size_t event = stretch.firstEvent; event < last; ++event) {
        const PathId path = stack.pathOf(event);
        const bool isOfStrip =
            m_strip->depth ? trace.paths[path].length == *m_strip->depth + 1 : !isCopiedRegion(trace, id, path);
        if (isOfStrip && !Stack::isLeave(stack.codes[event]) &&
            !m_context->state.palette->isHidden(trace.paths[path].name))
            return m_context->shading.groupOf(path, m_strip->depth.has_value());
    }
    return noGroup;
}

void StripPainter::addBar(int firstColumn, int lastColumn, NameId name, QRgb colour, bool isRepaired)
{
    m_raster.fill(firstColumn, lastColumn, colour);
    if (m_strip->height < m_narrowestBar || lastColumn - firstColumn < m_narrowestBar)
        return;
    m_bars->push_back({.rect = {firstColumn, m_firstLine, lastColumn - firstColumn, m_lastLine - m_firstLine},
                       .name = name,
                       .colour = colour,
                       .isCut = m_lastLine - m_firstLine < m_strip->height,
                       .isRepaired = isRepaired,
                       .hasWait = !m_waited.empty() && m_waited[static_cast<std::size_t>(firstColumn)] > 0});
}

void StripPainter::paintColumn(const Stretch &stretch, int column, bool isEdge)
{
    const Shading &shading = m_context->shading;
    const std::span<const Time> times = m_shares.timesOf(stretch);
    const auto edge = m_context->edges.begin() + column;
    const float scale = 1 / static_cast<float>(edge[1] - edge[0]);
    std::size_t count = 0;
    for (std::size_t slot = 1; slot < times.size(); ++slot) {
        m_columnShares[count] = {.colour = shading.groupColour(m_shares.groups[slot]),
                                 .amount = static_cast<float>(times[slot]) * scale,
                                 .isCommunication = shading.isCommunication(m_shares.groups[slot])};
        count += times[slot] > 0 ? 1 : 0;
    }
    if (count == 0) {
        const GroupId group = groupOfMoment(m_strip->stacks.front(), stretch);
        if (group != noGroup)
            m_raster.fill(column, column + 1, shading.groupColour(group));
        return;
    }
    if (!isEdge && !m_isThin) {
        stackColumn(static_cast<std::size_t>(column), count);
        return;
    }
    if (m_isThin)
        count = splitOffWaiting(static_cast<std::size_t>(column), count);
    Tint tint{};
    for (const ColumnRaster::Share &share : std::span(m_columnShares).first(count))
        tint += tintOf(share.colour) * share.amount;
    const float shade = m_isThin ? 1 : shading.isFinding() ? 0.94F : 0.8F;
    tint *= Tint{shade, shade, shade, 1};
    // A short state on its own must be easy to spot.
    m_raster.blend(column, {&tint, 1}, m_isThin ? 1 : std::min(1.0F, 2 * tint[3]));
}

bool StripPainter::showsRepairedEnd(const State &state) const
{
    const Trace &trace = *m_context->state.trace;
    return !trace.stacks[state.stack].repairedEnters.isEmpty() && state.end < m_context->edges.back() &&
           isRepaired(trace, state) && !isStillRunning(trace, state);
}

} // namespace wideshot
