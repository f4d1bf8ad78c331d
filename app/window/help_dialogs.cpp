#include "app/window/help_dialogs.h"

#include "views/panel/icons.h"
#include "views/timeline/timeline_actions.h"

#include <QDialogButtonBox>
#include <QMenu>
#include <QMenuBar>
#include <QMessageBox>
#include <QTextBrowser>
#include <QVBoxLayout>

namespace wideshot {
namespace {

using Bindings = std::vector<TimelineActions::Gesture>;

Bindings bindingsOf(const QMenu &menu)
{
    Bindings bindings;
    std::vector<const QMenu *> menus{&menu};
    for (std::size_t next = 0; next < menus.size(); ++next) {
        for (const QAction *action : menus[next]->actions()) {
            QStringList keys;
            for (const QKeySequence &key : action->shortcuts())
                keys.append(key.toString(QKeySequence::NativeText));
            const QString prefix = next == 0 ? QString() : menus[next]->menuAction()->iconText() + ": ";
            if (action->menu())
                menus.push_back(action->menu());
            else if (!keys.isEmpty())
                bindings.push_back({keys.join(QObject::tr(" or ")), prefix + action->iconText()});
        }
    }
    return bindings;
}

Bindings panelBindings()
{
    return {{QObject::tr("Click a row"), QObject::tr("Select its longest state, or its event")},
            {QObject::tr("Enter, double click"), QObject::tr("Show the row in the timeline")},
            {QObject::tr("Double click a tab"), QObject::tr("Enlarge the panel, or shrink it again")},
            {QObject::tr("Left, Right"), QObject::tr("Close or open a branch")},
            {QObject::tr("Ctrl+C"), QObject::tr("Copy the selected rows")},
            {QObject::tr("Space"), QObject::tr("Legend: hide or show")},
            {QObject::tr("F2, Shift+F2"), QObject::tr("Legend: rename, recolour")},
            {QObject::tr("Del, Shift+Del"), QObject::tr("Legend: reset, reset all")},
            {QObject::tr("Enter, Shift+Enter"), QObject::tr("Find: next, previous hit")},
            {QObject::tr("Esc"), QObject::tr("Clear find or a filter")}};
}

Bindings chartBindings()
{
    return {{QObject::tr("Click, arrows"), QObject::tr("Choose a frame, a bin, a cell, a band or a step")},
            {QObject::tr("Enter"), QObject::tr("Show it in the timeline")},
            {QObject::tr("Double click"), QObject::tr("The same; in the flame graph, zoom in or back")},
            {QObject::tr("Drag"), QObject::tr("Choose bins or a range; zoom into the matrix")},
            {QObject::tr("+, -, Home"), QObject::tr("Zoom in, back, or to all")}};
}

QString sectionHtml(const QString &title, const Bindings &bindings)
{
    QString html = QStringLiteral("<h3>%1</h3><table width='100%' cellspacing='0'>").arg(title.toHtmlEscaped());
    for (const auto &[input, effect] : bindings) {
        html += QStringLiteral("<tr><td class='key' width='42%'>") + input.toHtmlEscaped() +
                "</td><td class='effect'>" + effect.toHtmlEscaped() + "</td></tr>";
    }
    return html + "</table>";
}

} // namespace

void showKeys(const QMenuBar &menus, QWidget *window)
{
    // Each section goes to the shorter of two columns.
    std::array<std::pair<std::size_t, QString>, 2> columns;
    const auto add = [&](const QString &title, const Bindings &bindings) {
        auto &[lines, html] = columns[columns[1].first < columns[0].first ? 1 : 0];
        lines += bindings.size() + 2;
        html += bindings.empty() ? QString() : sectionHtml(title, bindings);
    };
    add(QObject::tr("Timeline"), TimelineActions::gestures());
    add(QObject::tr("Panels"), panelBindings());
    add(QObject::tr("Charts"), chartBindings());
    for (const QAction *entry : menus.actions())
        add(entry->iconText(), bindingsOf(*entry->menu()));

    auto *dialog = new QDialog(window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QObject::tr("Keys and Mouse"));
    auto *text = new QTextBrowser;
    text->setAccessibleName(dialog->windowTitle());
    text->setFrameShape(QFrame::NoFrame);
    text->document()->setDocumentMargin(16);
    text->document()->setDefaultStyleSheet(
        QStringLiteral(".key, .effect { padding: 2px 10px 2px 0; } .key { color: %1; }")
            .arg(window->palette().color(QPalette::Link).name()));
    text->setHtml("<table width='100%'><tr><td width='50%'>" + columns[0].second + "</td><td width='50%'>" +
                  columns[1].second + "</td></tr></table>");
    auto *buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    auto *layout = new QVBoxLayout(dialog);
    layout->addWidget(text);
    layout->addWidget(buttons);
    dialog->resize(QSize(1040, 900).boundedTo(window->size() * 0.9));
    dialog->open();
}

void showAbout(QWidget *window)
{
    auto *box = new QMessageBox(window);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setWindowTitle(QObject::tr("About Wideshot"));
    box->setIconPixmap(icon("wideshot").pixmap(QSize(64, 64), window->devicePixelRatio()));
    box->setText(QObject::tr("<h3>Wideshot %1</h3><p>Shows where a parallel program's time went.</p>"
                             "<p>Free software under the GNU General Public License, version 3 or later, "
                             "with no warranty.</p><p>Made with Qt %2 and QCustomPlot.</p>")
                     .arg(QStringLiteral(WIDESHOT_VERSION), QLatin1String(qVersion())));
    box->open();
}

} // namespace wideshot
