#include "views/report/report_page.h"

#include "model/progress.h"
#include "views/output/output_file.h"

namespace wideshot {
namespace {

// The colours are those of Theme::light(), in which the pictures are drawn.
constexpr std::string_view pageStart = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="Wideshot">
<style>
:root { color-scheme: only light; --muted: #606a77; --grid: #e6e9ed; --border: #cdd2d9; --indent: 12px }
* { box-sizing: border-box; -webkit-print-color-adjust: exact; print-color-adjust: exact }
html { font: 15px/1.5 system-ui, sans-serif; color: #1d232b; background: #fff; -webkit-text-size-adjust: 100% }
body { max-width: 906px; margin: 0 auto; padding: 40px 12px; overflow-wrap: anywhere }
h1 { font-size: 1.8rem; line-height: 1.2; margin: 0 0 .3rem }
h2 { font-size: 1.25rem; margin: 2.4rem 0 .8rem; padding-bottom: .3rem; border-bottom: 1px solid var(--border) }
h3 { font-size: 1rem; margin: 1.5rem 0 .4rem }
h2 + h3 { margin-top: 0 }
p { margin: .5rem 0 }
a { color: #1560d4; text-decoration: none }
a:hover { text-decoration: underline }
code { font-size: .95em }
nav, .key, .facts { display: flex; flex-wrap: wrap; gap: .1rem 1.1rem }
nav { margin-top: .8rem }
.facts, .note, .muted, th, footer { color: var(--muted) }
.note, .key, footer { font-size: .85rem }
footer { margin-top: 3rem }
.verdict { font-size: 1.15rem; line-height: 1.4; margin-bottom: 1rem }
.lines { white-space: pre-wrap; margin: .5rem 0 1rem; padding: .1rem 0 .1rem .9rem; border-left: 3px solid #9440c8 }
ol { list-style: none; margin: 1rem 0; padding: 0 }
ol li { margin: .7rem 0; padding: .55rem .9rem; background: #f6f7f9; border-left: 3px solid #b85c00 }
ol p { margin: .15rem 0 }
.heading { display: flex; flex-wrap: wrap; gap: 0 .8rem }
.cost { color: #a85400 }
.when { margin-left: auto }
.figures { display: flex; flex-wrap: wrap; gap: .4rem 2.5rem; margin: .6rem 0; color: var(--muted); font-size: .85rem }
.figures b { display: block; color: #1d232b; font-size: 1.6rem; line-height: 1.2; font-weight: 600 }
.bar { display: flex; height: 11px; overflow: hidden }
.bar i { flex: none }
.large .bar { height: 22px; margin: .3rem 0 .8rem }
.signed { background: linear-gradient(var(--border), var(--border)) center / 1px 100% no-repeat; padding: 3px 0 }
.swatch { display: inline-block; width: .75em; height: .75em; margin-right: .45em }
figure { margin: .8rem 0; border: 1px solid var(--border) }
img { display: block; width: 100%; height: auto }
.table { margin: .8rem 0 .5rem; overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: .85rem; font-variant-numeric: tabular-nums }
table.short { max-width: 32rem }
th, td { padding: .25rem 0 .25rem .9rem; border-bottom: 1px solid var(--grid); text-align: left }
th { font-weight: 400; vertical-align: bottom; overflow-wrap: normal }
thead > tr > * { border-bottom-color: var(--border) }
tr > :first-child { padding-left: calc(var(--level, 0) * var(--indent)) }
.name { min-width: 7rem }
.name:first-child { width: 30% }
.number { text-align: right }
td.number, td.word { white-space: nowrap }
.plot { width: 13%; min-width: 3.6rem }
@media screen and (max-width: 620px) {
  :root { --indent: 6px }
  body { padding-top: 20px }
  h1 { font-size: 1.45rem }
  figure { margin-inline: -1px }
  th, td { padding-left: .6rem }
  .name:first-child { width: 50% }
  .when { flex-basis: 100% }
  .figures { column-gap: 1.6rem }
  .wide { display: none }
}
@page { margin: 16mm 14mm }
@media print {
  html { font-size: 9.5pt }
  body { max-width: none; padding: 0 }
  nav { display: none }
  a { color: inherit }
  h2 { margin-top: 1.7rem }
  h2, h3, .key, .lead { break-after: avoid }
  figure, li, tr, .whole { break-inside: avoid }
  .note, footer { break-before: avoid }
  .table { overflow: visible }
  th, td { padding-block: .15rem }
  tbody tr:nth-child(-n+2) { break-after: avoid }
  tbody tr:nth-last-child(-n+2) { break-before: avoid }
}
</style>
)";

Html bodyOf(const ReportPage &page)
{
    Html facts;
    for (const std::string &fact : page.facts)
        facts += Html::of("<span>{}</span> ", fact);
    Html links;
    Html sections;
    for (const auto &[title, body] : page.sections) {
        if (body.isEmpty())
            continue;
        const QString id = QString::fromStdString(title).toLower().replace(u' ', u'-');
        links += Html::of(R"(<a href="#{}">{}</a> )", id, title);
        sections += Html::of("<section id=\"{}\">\n<h2>{}</h2>\n{}</section>\n", id, title, body);
    }
    return Html::of("<header>\n<h1>{}</h1>\n<p class=\"facts\">{}</p>\n<nav>{}</nav>\n</header>\n<main>\n{}</main>\n"
                    "<footer>Made with Wideshot</footer>\n",
                    page.title, facts, links, sections);
}

} // namespace

void ReportPage::write(const std::filesystem::path &path, const std::stop_token &stop) const
{
    const Html rest = Html::of("<title>{}</title>\n</head>\n<body>\n{}</body>\n</html>\n", title, bodyOf(*this));
    throwIfStopped(stop);
    OutputFile file(path);
    file.write(pageStart);
    file.write(rest.markup());
    file.commit();
}

} // namespace wideshot
