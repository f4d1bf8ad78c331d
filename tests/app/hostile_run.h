#pragma once

#include "loaders/open_run.h"
#include "loaders/wshot/wshot_writer.h"
#include "model/progress.h"
#include "model/trace.h"

#include <QRegularExpression>
#include <QStringList>

#include <fstream>

namespace wideshot {

// Markup, an entity, a mnemonic, places for arguments, and what steers a terminal or a layout; then as people see it.
constexpr std::string_view hostileTag = "«<b>&lt;&b%1{}\x1b\xc2\x9b\xe2\x80\xae»";
constexpr QStringView shownTag = u"«<b>&lt;&b%1{}\\x1b\\x9b\\u202e»";
constexpr QStringView tagInPattern = u"«<b>&lt;&b%1\\{\\}\\x{1b}\\x{9b}\\x{202e}»";

// Writes the demo, which has something for every view, with the tag in all its text and in the file's name.
inline std::filesystem::path writeHostileRun(const std::filesystem::path &folder)
{
    Trace trace = *openRun(WIDESHOT_TEST_DATA "/../../resources/demo/fire.wsrec");
    const auto tag = [](auto &...texts) { (texts.insert(0, hostileTag), ...); };
    for (std::size_t count = 0; Name & name : trace.names) {
        if (name.category != Category::Computation)
            continue; // the analyses know these by name
        tag(name.text, name.file);
        constexpr std::array starts{"=", "+", "-", "@", "\t"};
        name.text = starts[count++ % starts.size()] + name.text + "<img src=x>$(touch x)";
    }
    for (Process &process : trace.processes)
        tag(process.name, process.host);
    for (Lane &lane : trace.lanes)
        tag(lane.name, lane.label);
    for (Counter &counter : trace.counters)
        tag(counter.name, counter.unit, counter.description, counter.owner);
    for (std::string &communicator : trace.communicators)
        tag(communicator);
    for (Source &source : trace.sources)
        source.path = folder / hostileTag;
    trace.facts.push_back({std::string(hostileTag), std::string(hostileTag)});
    trace.problems.push_back({"odd", std::string(hostileTag), 1, std::string(hostileTag)});

    std::filesystem::path path = folder / (std::string(hostileTag) + ".wshot");
    std::ofstream file(path, std::ios::binary);
    Progress progress;
    writeWshot(trace, [&](std::string_view bytes) { file << bytes; }, {}, progress);
    return path;
}

// What is wrong with text that people see. A tag that was shortened is passed over, and so are line breaks in one.
inline QStringList faultsOfShown(const QString &text)
{
    static const QRegularExpression obeyed(R"([\x{0}-\x{8}\x{b}-\x{1f}\x{7f}-\x{9f}\x{202a}-\x{202e}])");
    static const QRegularExpression tagged(QStringLiteral("«[^«»…]*»"));
    static const QRegularExpression space(R"(\s)");
    QStringList faults;
    if (const qsizetype place = text.indexOf(obeyed); place >= 0)
        faults << "a control character after " + text.left(place).right(60);
    for (const QRegularExpressionMatch &match : tagged.globalMatch(text)) {
        if (const QString tag = match.captured().remove(space); tag != shownTag && tag != tagInPattern)
            faults << "the name became " + match.captured().left(80);
    }
    faults.removeDuplicates();
    return faults;
}

} // namespace wideshot
