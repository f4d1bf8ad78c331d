#include "views/legend/legend_panel.h"

#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/legend/legend_table.h"
#include "views/panel/controls.h"
#include "views/panel/icons.h"
#include "views/profile/profile_panel.h"
#include "views/table/table_view.h"

#include <QBoxLayout>
#include <QColorDialog>
#include <QInputDialog>
#include <QToolButton>

namespace wideshot {
namespace {

void forEachStyle(const Table &rows, const Succession &since, std::map<NameId, NameStyle> &styles,
                  absl::FunctionRef<void(NameStyle &)> visit)
{
    forEveryRow(rows, {}, [&](std::uint64_t, const TableRow &row) {
        if (const std::optional<NameId> name = since.name(row.subject.name))
            visit(styles[*name]);
    });
}

} // namespace

LegendPanel::LegendPanel(Viewport &viewport)
    : TablePanel(viewport, tr("Legend")),
      m_hide(addCommand("eye", tr("&Hide or Show"), Qt::Key_Space, &LegendPanel::toggleHidden)),
      m_recolour(addCommand("colour", tr("Reco&lour…"), Qt::SHIFT | Qt::Key_F2, &LegendPanel::recolour)),
      m_rename(addCommand("rename", tr("Re&name…"), Qt::Key_F2, &LegendPanel::rename)),
      m_reset(addCommand("reset", tr("Reset"), Qt::Key_Delete, &LegendPanel::reset)),
      m_resetAll(addCommand("reset", tr("Reset All Names"), Qt::SHIFT | Qt::Key_Delete, &LegendPanel::resetAll))
{
    narrowBar();
    view().pager().setOpenLevels(1);
    for (QAction *action : {m_hide, m_recolour, m_rename, m_resetAll})
        bar().addWidget(toolButton(action));
    m_reset->setIconVisibleInMenu(false);
    connect(&view(), &TableView::swatchClicked, m_recolour, &QAction::trigger);
    connect(&view().pager(), &TablePager::changed, this, &LegendPanel::enableCommands);
    enableCommands();
}

QAction *LegendPanel::addCommand(const char *iconName, const QString &text, const QKeySequence &key,
                                 void (LegendPanel::*command)())
{
    QAction *action = view().addAction(icon(iconName), text, key, this, command);
    action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    return action;
}

void LegendPanel::enableCommands()
{
    const bool hasRows = view().pager().current().has_value();
    const bool hasStyles = !viewport().state().palette->styles().empty();
    m_hide->setEnabled(hasRows);
    m_recolour->setEnabled(hasRows);
    m_rename->setEnabled(currentName().has_value());
    m_reset->setEnabled(hasRows && hasStyles);
    m_resetAll->setEnabled(hasStyles);
}

TablePanel::Query LegendPanel::query(const Scope &scope)
{
    return [trace = viewport().state().trace, scope](const std::stop_token &stop) {
        return TableContent{legendTable(trace, scope, stop), "share"};
    };
}

QString LegendPanel::emptyReason() const
{
    return tr("No states or instants in this range.");
}

void LegendPanel::lead(const TableRow &row, Lead how)
{
    viewport().setHover({}, sinceShown().name(row.subject.name));
    if (how == Lead::Reveal && row.subject.name)
        leadTo(longestSearch(shownState().trace, shownScope(), row.subject), how);
}

void LegendPanel::followSelection()
{
    if (const auto *state = std::get_if<State>(&shownState().selection))
        view().pager().seek([name = state->name](const RowSubject &row) { return row.name == name; });
}

std::optional<NameId> LegendPanel::currentName() const
{
    const TableRow *row = view().pager().currentRow();
    return row ? sinceShown().name(row->subject.name) : std::nullopt;
}

std::shared_ptr<const Table> LegendPanel::selectedRows() const
{
    const TableLines &lines = *view().pager().lines();
    const TableArrangement &rows = *lines.arrangement();
    const auto [firstLine, lastLine] = view().pager().selection();
    const std::uint64_t first = lines.rowOf(firstLine);
    const std::uint64_t last = lines.rowOf(lastLine);
    std::uint64_t end = last + 1;
    while (end < rows.levels.size() && rows.levels[end] > rows.levels[last])
        ++end;
    return slicedTable(rows.table, first, end - first);
}

void LegendPanel::restyle(std::shared_ptr<const Trace> trace, Edit edit)
{
    m_edits.emplace_back(std::move(trace), std::move(edit));
    applyEdits();
}

// A category may have a million names, so the palette is made on a worker.
void LegendPanel::applyEdits()
{
    const ViewState &state = viewport().state();
    m_restyling.start(
        [trace = state.trace, before = state.palette, theme = state.theme, edits = m_edits](const std::stop_token &) {
            Styles styles = before->styles();
            for (const auto &[edited, edit] : edits)
                edit(styles, Succession(*edited, *trace));
            std::erase_if(styles, [](const auto &entry) { return entry.second == NameStyle{}; });
            return std::make_shared<const Palette>(trace, theme, std::move(styles));
        },
        [this, before = state.palette](std::shared_ptr<const Palette> palette) {
            if (viewport().state().palette != before) {
                applyEdits();
                return;
            }
            m_edits.clear();
            viewport().setPalette(std::move(palette));
        });
}

bool LegendPanel::isBusy() const
{
    return TablePanel::isBusy() || m_restyling.isRunning();
}

void LegendPanel::toggleHidden()
{
    restyle(shownState().trace, [rows = selectedRows()](Styles &styles, const Succession &since) {
        bool isAnyHidden = false;
        forEachStyle(*rows, since, styles,
                     [&](const NameStyle &style) { isAnyHidden = isAnyHidden || style.isHidden; });
        forEachStyle(*rows, since, styles, [&](NameStyle &style) { style.isHidden = !isAnyHidden; });
    });
}

void LegendPanel::recolour()
{
    auto *dialog = new QColorDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Recolour"));
    if (const std::optional<NameId> name = currentName())
        dialog->setCurrentColor(viewport().state().palette->colour(*name));
    connect(dialog, &QColorDialog::colorSelected, this,
            [this, rows = selectedRows(), trace = shownState().trace](const QColor &colour) {
                restyle(trace, [rows, rgb = colour.rgb() & RGB_MASK](Styles &styles, const Succession &since) {
                    forEachStyle(*rows, since, styles, [&](NameStyle &style) { style.colour = rgb; });
                });
            });
    dialog->open();
}

void LegendPanel::rename()
{
    const NameId name = *currentName();
    const QString original = plainText(viewport().trace().names[name].text);
    auto *dialog = new QInputDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Rename"));
    dialog->setLabelText(tr("<p>Show <b>%1</b> as:</p>").arg(htmlText(menuText(original)))); // it has a buddy
    dialog->findChild<QLabel *>()->setWordWrap(true);
    dialog->setTextValue(viewport().state().palette->label(name));
    dialog->resize(420, 0);
    connect(dialog, &QInputDialog::textValueSelected, this,
            [this, name, original, trace = viewport().state().trace](const QString &text) {
                const bool isOwn = text.trimmed().isEmpty() || text == original;
                restyle(trace, [name, label = isOwn ? std::nullopt : std::optional(text.trimmed())](
                                   Styles &styles, const Succession &since) {
                    if (const std::optional<NameId> renamed = since.name(name))
                        styles[*renamed].label = label;
                });
            });
    dialog->open();
}

void LegendPanel::reset()
{
    restyle(shownState().trace, [rows = selectedRows()](Styles &styles, const Succession &since) {
        forEachStyle(*rows, since, styles, [](NameStyle &style) { style = {}; });
    });
}

void LegendPanel::resetAll()
{
    restyle(shownState().trace, [](Styles &styles, const Succession &) { styles.clear(); });
}

} // namespace wideshot
