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
    viewport().setHover({}, row.subject.name);
    if (how == Lead::Reveal && row.subject.name)
        leadTo(longestSearch(viewport().state().trace, shownScope(), row.subject), how);
}

void LegendPanel::followSelection()
{
    if (const auto *state = std::get_if<State>(&viewport().state().selection))
        view().pager().seek([name = state->name](const RowSubject &row) { return row.name == name; });
}

std::optional<NameId> LegendPanel::currentName() const
{
    const TableRow *row = view().pager().currentRow();
    return row ? row->subject.name : std::nullopt;
}

std::vector<NameId> LegendPanel::selectedNames() const
{
    const TableLines &lines = *view().pager().lines();
    const TableArrangement &rows = *lines.arrangement();
    const auto [firstLine, lastLine] = view().pager().selection();
    const std::uint64_t first = lines.rowOf(firstLine);
    const std::uint64_t last = lines.rowOf(lastLine);
    std::uint64_t end = last + 1;
    while (end < rows.levels.size() && rows.levels[end] > rows.levels[last])
        ++end;
    std::vector<NameId> names;
    forEveryRow(*slicedTable(rows.table, first, end - first), {}, [&](std::uint64_t, const TableRow &row) {
        if (row.subject.name)
            names.push_back(*row.subject.name);
    });
    return names;
}

void LegendPanel::restyle(const std::vector<NameId> &names, absl::FunctionRef<void(NameStyle &)> change)
{
    std::map<NameId, NameStyle> styles = viewport().state().palette->styles();
    for (const NameId name : names)
        change(styles[name]);
    viewport().setNameStyles(std::move(styles));
}

void LegendPanel::toggleHidden()
{
    const std::vector<NameId> names = selectedNames();
    const Palette &palette = *viewport().state().palette;
    const bool hides = std::ranges::none_of(names, [&](NameId name) { return palette.isHidden(name); });
    restyle(names, [hides](NameStyle &style) { style.isHidden = hides; });
}

void LegendPanel::recolour()
{
    const std::vector<NameId> names = selectedNames();
    if (names.empty())
        return;
    auto *dialog = new QColorDialog(viewport().state().palette->colour(names.front()), this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QColorDialog::colorSelected, this, [this, names](const QColor &colour) {
        restyle(names, [&](NameStyle &style) { style.colour = colour.rgb() & RGB_MASK; });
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
    dialog->setLabelText(tr("<p>Show <b>%1</b> as:</p>").arg(htmlText(original)));
    dialog->findChild<QLabel *>()->setWordWrap(true);
    dialog->setTextValue(viewport().state().palette->label(name));
    dialog->resize(420, 0);
    connect(dialog, &QInputDialog::textValueSelected, this, [this, name, original](const QString &text) {
        const bool isOwn = text.trimmed().isEmpty() || text == original;
        restyle({name}, [&](NameStyle &style) { style.label = isOwn ? std::nullopt : std::optional(text.trimmed()); });
    });
    dialog->open();
}

void LegendPanel::reset()
{
    restyle(selectedNames(), [](NameStyle &style) { style = {}; });
}

void LegendPanel::resetAll()
{
    viewport().setNameStyles({});
}

} // namespace wideshot
