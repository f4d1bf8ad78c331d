#pragma once

#include "model/build/trace_builder.h"

#include <QTest>

#include <map>

namespace wideshot {

// Writes lines of "rank verb time words...", separated by semicolons, to a builder. A word of "-" is none.
class Script
{
public:
    explicit Script(const PairingRules &rules) : source(builder.addSource({"script", "test"}, rules)) {}

    LaneWriter &lane(int rank)
    {
        if (!m_lanes.contains(rank)) {
            RawProcess &process = source.addProcess();
            process.rank = rank;
            m_lanes[rank] = &source.addLane(process);
        }
        return *m_lanes[rank];
    }

    std::shared_ptr<const Trace> run(const QString &text, Clocks clocks = Clocks::Aligned)
    {
        for (const QString &line : text.split(';', Qt::SkipEmptyParts))
            write(line.split(' ', Qt::SkipEmptyParts));
        return builder.finish(clocks);
    }

    ArgumentsId arguments(std::string_view json)
    {
        ArgumentBlockWriter writer;
        writer.add("{}");
        const std::uint32_t place = writer.add(json);
        return builder.addArguments(writer.seal()) + place;
    }

    TraceBuilder builder;
    SourceWriter &source;

private:
    void write(const QStringList &words)
    {
        LaneWriter &writer = lane(words[0].toInt());
        const QString &verb = words[1];
        const Time time = words[2].toLongLong();
        const auto number = [&](int index) { return words.value(index).toUInt(); };
        const auto name = [&](int index) { return builder.name(words.value(index).toStdString()); };
        const auto optionalName = [&](int index) {
            return words[index] == "-" ? std::nullopt : std::optional(name(index));
        };
        const auto end = [&] {
            return MessageEnd{lane(words[3].toInt()).process, std::nullopt, number(4), std::nullopt,
                              words.size() > 5 ? std::optional(number(5)) : std::nullopt};
        };
        if (verb == "enter")
            writer.enter(time, name(3));
        else if (verb == "leave")
            writer.leave(time, optionalName(3));
        else if (verb == "state")
            writer.state(time, words[3] == "-" ? std::nullopt : std::optional<Time>(number(3)), name(4));
        else if (verb == "instant")
            writer.instant(time, name(3));
        else if (verb == "send")
            writer.send(time, end());
        else if (verb == "receive")
            writer.receive(time, end());
        else if (verb == "post")
            writer.postReceive(time, number(3));
        else if (verb == "complete")
            writer.completeRequest(time, number(3));
        else if (verb == "cancel")
            writer.cancelRequest(number(3));
        else if (verb == "get")
            writer.transfer(lane(words[3].toInt()), false, number(4), time, 8);
        else if (verb == "flow")
            source.flow(writer, time, static_cast<FlowPhase>(QString("stf").indexOf(words[3])), number(4), name(4));
        else if (verb == "begin")
            source.async(writer, time, AsyncPhase::Begin, number(3), name(4));
        else if (verb == "end")
            source.async(writer, time, AsyncPhase::End, number(3), optionalName(4));
        else if (verb == "allreduce")
            writer.collective({time, number(3), builder.communicator("w", "world"), CollectiveKind::AllToAll,
                               std::nullopt, nullptr, std::nullopt, words.size() > 4 ? number(4) : 8});
        else
            QFAIL("no such verb");
        source.recordsCollectives |= verb == "allreduce";
    }

    std::map<int, LaneWriter *> m_lanes;
};

} // namespace wideshot
