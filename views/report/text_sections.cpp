#include "views/report/text_sections.h"

#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/output/run_contents.h"

#include <QRegularExpression>

namespace wideshot {
namespace {

constexpr std::size_t mostReportedFindings = 20;
constexpr std::size_t mostReportedMarks = 50;

Html firstOfNote(std::size_t most, std::size_t all, std::string_view noun)
{
    return all <= most ? Html() : htmlNote(fmt::format("The first {} of {}.", most, formatCountOf(all, noun)));
}

Html findingItem(const Finding &finding, std::size_t number)
{
    const Html when =
        finding.worst ? Html::of(R"(<span class="when muted">at its worst from {}</span>)", formatRange(*finding.worst))
                      : Html();
    return Html::of(R"(<li><p class="heading"><b title="{}">{}. {}</b> <b class="cost">{}</b> )"
                    "<span class=\"muted\">{} of the time</span> {}</p>\n<p>{}</p></li>\n",
                    findingKindHelp(finding.kind), std::to_string(number), findingKindTitle(finding.kind),
                    formatDuration(finding.cost), formatShare(finding.share), when, htmlSentence(finding.text));
}

Html divisionRow(const Division &division, const DivisionLine &line, const Theme &theme)
{
    // Of the details, only waiting has a colour of its own.
    const bool hasSwatch = !line.isDetail || line.part == TimePart::Waiting;
    return Html::of(R"(<tr class="{}"><td style="--level:{}" title="{}">{}{}</td>)"
                    "<td class=\"number\">{}</td><td class=\"number\">{}</td></tr>\n",
                    line.isDetail || !line.time ? "muted" : "", line.isDetail ? "3" : "0", line.help,
                    hasSwatch ? htmlSwatch(timePartColour(line.part, theme)) : Html(), line.title,
                    line.time ? formatDuration(*line.time) : "unknown",
                    line.time ? formatShare(division.share(*line.time)) : "");
}

Html markRow(const Mark &mark)
{
    const Time length = mark.range.length();
    return Html::of("<tr><td>{}</td><td class=\"number\">{}</td><td class=\"number\">{}</td></tr>\n", mark.label,
                    length > 0 ? formatRange(mark.range) : formatMoment(mark.range.begin, mark.range.begin / 10'000),
                    length > 0 ? formatDuration(length) : "");
}

// A place is a file, a lane and a note, each if known. The first is a path as the user gave it, and the last may hold
// one.
QString placeWithoutFolders(const Trace &trace, const Problem &problem)
{
    static const QRegularExpression wholePath(QStringLiteral(R"((?<![^\s('"])/(?:[^\s/]+/)+)"));
    const std::string_view place = problem.first;
    std::string_view file = place.substr(0, place.find(": "));
    if (problem.lane)
        file = file.substr(0, place.rfind(printable(trace.lanes[*problem.lane].label)));
    while (file.ends_with('/'))
        file.remove_suffix(1);
    return plainText(place.substr(file.rfind('/') + 1)).remove(wholePath);
}

} // namespace

Diagnosis diagnosisOf(const ReportedRun &run, const std::stop_token &stop)
{
    if (!hasBreakdown(run.trace()))
        return {};
    Diagnosis diagnosis = diagnoseWith(run.breakdown->breakdown(stop), run.state.trace, run.scope, stop);
    if (!run.pattern.empty())
        keepFindingsAbout(Pattern(run.pattern), diagnosis);
    return diagnosis;
}

Html findingsHtml(const Diagnosis &diagnosis)
{
    if (diagnosis.verdict.empty())
        return {};
    Html items;
    for (std::size_t index = 0; index < std::min(diagnosis.findings.size(), mostReportedFindings); ++index)
        items += findingItem(diagnosis.findings[index], index + 1);
    return Html::of("<p class=\"verdict\">{}</p>\n", htmlSentence(diagnosis.verdict)) +
           (items.isEmpty() ? items : Html::of("<ol>\n{}</ol>\n", items)) +
           firstOfNote(mostReportedFindings, diagnosis.findings.size(), "finding");
}

Html divisionHtml(const ReportedRun &run, const Diagnosis &diagnosis)
{
    Html notes = htmlNotes(diagnosis.notes);
    if (run.trace().storedBreakdown && run.scope.range != run.trace().range())
        notes += htmlNote("The statistics are sums, so the findings and the breakdown are of the whole run.");
    if (!diagnosis.division)
        return notes;
    const Division &division = *diagnosis.division;
    Html figures =
        Html::of("<span><b>{}</b>efficiency of {}</span> ", formatShare(division.efficiency()), diagnosis.extent);
    if (diagnosis.steadyState) {
        figures += Html::of("<span><b>{}</b>in the steady state, {}</span>",
                            formatShare(diagnosis.steadyState->efficiency()), diagnosis.steadyExtent);
    }
    Html rows;
    for (const DivisionLine &line : divisionLines(diagnosis))
        rows += divisionRow(division, line, run.state.theme);
    return Html::of("<div class=\"whole\">\n<h3>How the time divides</h3>\n<p class=\"figures\">{}</p>\n"
                    "<div class=\"large\">{}</div>\n<table class=\"short\">\n{}</table>\n</div>\n{}",
                    figures, htmlBar(division.times, static_cast<double>(division.total()), run.state.theme), rows,
                    notes);
}

Html userNotesHtml(const ReportedRun &run)
{
    std::vector<Mark> marks = run.state.marks;
    std::erase_if(marks, [&](const Mark &mark) {
        return mark.range.end < run.scope.range.begin || mark.range.begin >= run.scope.range.end;
    });
    std::ranges::stable_sort(marks, {}, [](const Mark &mark) { return mark.range.begin; });
    Html rows;
    for (const Mark &mark : marks | std::views::take(mostReportedMarks))
        rows += markRow(mark);
    Html html = run.state.notes.trimmed().isEmpty() ? Html() : htmlLines(run.state.notes);
    if (!marks.empty()) {
        html += Html::of(R"(<table class="short"><thead><tr><th>Mark</th><th class="number">Time</th>)"
                         "<th class=\"number\">Length</th></tr></thead>\n<tbody>\n{}</tbody></table>\n",
                         rows);
    }
    return html + firstOfNote(mostReportedMarks, marks.size(), "mark");
}

Html problemsHtml(const Trace &trace)
{
    Html items;
    for (const Problem &problem : trace.problems) {
        const QString place = placeWithoutFolders(trace, problem);
        const Html first = place.isEmpty() ? Html() : Html::of("{} {}", problem.count > 1 ? ", first:" : ":", place);
        items += Html::of("<div class=\"whole\"><p>{}<br><span class=\"note\">{}{}</span></p></div>\n", problem.message,
                          problem.count == 1 ? "Once" : formatCountOf(problem.count, "time"), first);
    }
    return items;
}

} // namespace wideshot
