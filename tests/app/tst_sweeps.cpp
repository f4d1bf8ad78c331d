#include "app/window/compare_tab.h"
#include "app/window/panel_dock.h"
#include "app/window/panel_layout.h"
#include "tests/app/growing_recording.h"
#include "tests/app/hostile_run.h"
#include "tests/app/painted_text.h"
#include "tests/app/training_json.h"
#include "tests/app/window_driver.h"

#include <QAccessible>
#include <QButtonGroup>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QSettings>
#include <QTabBar>
#include <QTemporaryDir>
#include <QTextDocumentFragment>
#include <QToolTip>

#include <map>
#include <set>

using namespace wideshot;

namespace {

template <typename Widget>
QList<Widget *> visibleIn(QWidget &parent)
{
    QList<Widget *> found = parent.findChildren<Widget *>();
    found.removeIf([&](const Widget *each) { return !each->isVisible() || each->window() != parent.window(); });
    return found;
}

// With those below it, at any depth.
QList<QMenu *> menusFrom(const QList<QAction *> &entries)
{
    QList<QMenu *> menus;
    for (const QAction *entry : entries) {
        if (entry->menu())
            menus << entry->menu() << menusFrom(entry->menu()->actions());
    }
    return menus;
}

QString titleOf(const QWidget &widget)
{
    const auto *button = qobject_cast<const QAbstractButton *>(&widget);
    const QWidget *parent = widget.parentWidget();
    return QString("%1 '%2' in %3")
        .arg(widget.metaObject()->className(), button ? button->text() : widget.accessibleName(),
             parent ? parent->metaObject()->className() : "");
}

QString shownToolTip(const QString &text)
{
    return Qt::mightBeRichText(text) ? QTextDocumentFragment::fromHtml(text).toPlainText() : text;
}

void pressIn(QWidget &window, Qt::Key key)
{
    QTest::keyClick(window.windowHandle(), key);
}

// Without a window manager, the focus does not come back from a popup by itself.
void activate(QWidget &window)
{
    if (window.windowType() == Qt::Popup)
        return;
    QCoreApplication::processEvents();
    window.activateWindow();
    QCoreApplication::processEvents();
    WindowDriver::await("the focus", [&] { return QApplication::activeWindow() == &window; });
}

// Null if it has none of ours.
QMenu *openContextMenu(QWidget &widget)
{
    if (widget.inherits("QLineEdit") || widget.inherits("QPlainTextEdit") || widget.inherits("QComboBox") ||
        widget.inherits("QAbstractSpinBox") || widget.inherits("QScrollBar"))
        return nullptr;
    if (widget.contextMenuPolicy() == Qt::ActionsContextMenu) { // Qt's would not return until it is closed
        auto *menu = new QMenu(&widget);
        menu->addActions(widget.actions());
        return menu;
    }
    const QPoint middle = widget.rect().center();
    QContextMenuEvent event(QContextMenuEvent::Keyboard, middle, widget.mapToGlobal(middle));
    QCoreApplication::sendEvent(&widget, &event);
    return qobject_cast<QMenu *>(QApplication::activePopupWidget());
}

bool takesFocus(const QWidget *widget)
{
    // A click on a label only selects its text.
    return widget->isEnabled() && widget->focusPolicy() != Qt::NoFocus && !widget->inherits("QLabel") &&
           !widget->focusProxy() && !widget->visibleRegion().isEmpty();
}

} // namespace

// Each test goes over all that the window can show, so a new panel, menu or dialog is covered without further code.
class TestSweeps : public QObject
{
    Q_OBJECT

    using Visit = std::function<void(QWidget &)>;

    void fault(const QString &what) { m_faults.insert(what); }
    QString write(const QString &name, const QByteArray &contents)
    {
        QFile file(m_folder->filePath(name));
        if (!file.open(QIODevice::WriteOnly) || file.write(contents) != contents.size())
            throw std::runtime_error("cannot write a test file");
        return file.fileName();
    }
    void settle()
    {
        QCoreApplication::processEvents();
        WindowDriver::await(
            "the panels", [&] { return std::ranges::none_of(m_user->window.findChildren<Panel *>(), &Panel::isBusy); });
        QCoreApplication::processEvents();
    }
    void open(const std::filesystem::path &path)
    {
        m_user->window.open({{path}});
        m_user->settle();
        m_user->press(".");
    }
    void compareWithItself(CompareMode mode, const std::filesystem::path &path)
    {
        m_user->window.compare(mode, {{{.paths = {path}}}, {{.paths = {path}}}});
        WindowDriver::await("the comparison", [&] { return !visibleIn<Panel>(*m_user->window.currentPage()).empty(); });
    }

    // The widget as it is, and then with each of its choices and tabs.
    void forEachPage(QWidget &widget, const Visit &visit)
    {
        std::set<std::pair<QWidget *, int>> seen;
        const auto turnPage = [&] {
            for (QTabBar *tabs : visibleIn<QTabBar>(widget)) {
                seen.emplace(tabs, tabs->currentIndex());
                for (int tab = 0; tab < tabs->count(); ++tab) {
                    if (tabs->isTabVisible(tab) && seen.emplace(tabs, tab).second)
                        return tabs->setCurrentIndex(tab), true;
                }
            }
            // From the right, as those on the left lead to other pages.
            QList<QAbstractButton *> buttons = visibleIn<QAbstractButton>(widget);
            std::ranges::sort(buttons, std::greater(),
                              [&](QWidget *each) { return each->mapTo(&widget, QPoint()).x(); });
            for (QAbstractButton *button : buttons) {
                if (button->group() && seen.emplace(button, 0).second && !button->isChecked())
                    return button->click(), true;
            }
            return false;
        };
        do {
            settle();
            visit(widget);
        } while (turnPage());
    }
    void forEachPanelPage(const Visit &visit)
    {
        for (PanelDock *dock : m_user->view().panels().docks()) {
            dock->bringToFront();
            forEachPage(*dock, visit);
        }
    }
    // Whatever has opened above the window, which it then closes. The dialogs for files and colours are Qt's.
    void visitDialog(const Visit &visit)
    {
        QCoreApplication::processEvents();
        QPointer<QWidget> opened = QApplication::activePopupWidget();
        for (QDialog *dialog : m_user->window.findChildren<QDialog *>())
            opened = dialog->isVisible() ? dialog : opened.data();
        if (!opened)
            return;
        if (!opened->inherits("QFileDialog") && !opened->inherits("QColorDialog")) {
            activate(*opened);
            visit(*opened);
            ++m_dialogCount;
        }
        pressIn(*opened, Qt::Key_Escape);
        if (opened && opened->isVisible()) {
            fault("Esc does not close " + titleOf(*opened));
            opened->close();
        }
        activate(m_user->window);
    }
    // Those of the menus. Of the entries of a submenu, which are all alike, the first.
    void forEachDialog(const Visit &visit)
    {
        QList<QStringList> paths{{"Help", "Keys and Mouse"}, {"Help", "About Wideshot"}};
        for (const QAction *menu : m_user->window.menuBar()->actions()) {
            for (const QAction *entry : menu->menu()->actions()) {
                const QAction *leaf = entry->menu() ? entry->menu()->actions().value(0) : entry;
                if (!leaf || !leaf->isEnabled() || !leaf->isVisible() || !leaf->text().endsWith(u'…'))
                    continue;
                paths.append({menu->iconText(), entry->iconText()});
                if (leaf != entry)
                    paths.back().append(leaf->iconText());
            }
        }
        for (const QStringList &path : paths) {
            m_user->menuEntry(path).trigger();
            visitDialog(visit);
        }
    }
    void visitRenaming(const Visit &visit)
    {
        m_user->press("Ctrl+7");
        settle();
        for (const char *key : {"Home", "Down", "F2"})
            m_user->press(key), settle();
        visitDialog(visit);
    }

    void checkShown(const QString &place, const QString &text)
    {
        for (const QString &each : faultsOfShown(text))
            fault(place + ": " + each);
        if (text.contains(shownTag))
            m_placesWithTag.insert(place.section(':', 0, 0));
    }
    void checkMenuTexts(const QList<QAction *> &entries)
    {
        for (QMenu *menu : menusFrom(entries)) {
            menu->resize(menu->sizeHint());
            checkShown("menu: " + menu->title(), paintedText(*menu));
            for (const QAction *entry : menu->toolTipsVisible() ? menu->actions() : QList<QAction *>())
                checkShown("tooltip: " + menu->title(), shownToolTip(entry->toolTip()));
        }
    }
    void checkToolTips(QWidget &widget)
    {
        // The steps are odd, and each row is shifted, so that no column or row of a view is always missed.
        for (int y = 5; y < widget.height(); y += 23) {
            for (int x = y * 7 % 257; x < widget.width(); x += 257) {
                QWidget *under = widget.childAt(x, y);
                if (!under)
                    continue;
                QHelpEvent event(QEvent::ToolTip, under->mapFrom(&widget, QPoint(x, y)),
                                 widget.mapToGlobal(QPoint(x, y)));
                QCoreApplication::sendEvent(under, &event);
                checkShown("tooltip: " + titleOf(*under), shownToolTip(QToolTip::text()));
            }
        }
        QToolTip::hideText();
    }
    void checkTexts(QWidget &widget)
    {
        checkShown((widget.isWindow() && &widget != &m_user->window ? "dialog: " : "painted: ") + widget.windowTitle(),
                   paintedText(widget));
        checkShown("title", widget.windowTitle());
        checkToolTips(widget);
        for (QWidget *each : visibleIn<QWidget>(widget)) {
            checkShown("tooltip: " + titleOf(*each), shownToolTip(each->toolTip()));
            checkShown("spoken: " + titleOf(*each), each->accessibleName() + each->accessibleDescription());
            if (QMenu *menu = takesFocus(each) ? openContextMenu(*each) : nullptr) {
                checkMenuTexts({menu->menuAction()});
                menu->close();
            }
        }
        activate(*widget.window());
    }
    void checkCopies(QWidget &widget)
    {
        for (Panel *panel : visibleIn<Panel>(widget)) {
            if (!panel->action(Export::TableCopy))
                continue;
            QApplication::clipboard()->clear();
            panel->action(Export::TableCopy)->trigger();
            WindowDriver::await("the copy", [] { return !QApplication::clipboard()->text().isEmpty(); });
            const QString text = QApplication::clipboard()->text();
            checkShown("clipboard: " + panel->windowTitle(), text);
            if (text.contains(QRegularExpression(QStringLiteral("(^|[\t\n])\"?[-=+@]«"))))
                fault("clipboard: a formula in " + panel->windowTitle());
            qDeleteAll(m_user->window.findChildren<Notice *>());
        }
    }

    void checkUnique(const QString &place, const std::multimap<QKeySequence, QString> &keys)
    {
        for (auto entry = keys.begin(); entry != keys.end(); ++entry) {
            if (const auto next = std::next(entry);
                !entry->first.isEmpty() && next != keys.end() && next->first == entry->first)
                fault(QString("%1: '%2' and '%3' share %4")
                          .arg(place, entry->second, next->second, entry->first.toString()));
        }
    }
    void checkMenuKeys(const QString &place, const QList<QAction *> &entries)
    {
        std::multimap<QKeySequence, QString> mnemonics;
        for (const QAction *entry : entries) {
            if (entry->isVisible())
                mnemonics.emplace(QKeySequence::mnemonic(entry->text()), entry->text());
            if (entry->menu())
                checkMenuKeys(entry->iconText(), entry->menu()->actions());
        }
        checkUnique(place, mnemonics);
    }
    // Those that work wherever the focus is.
    static std::multimap<QKeySequence, QString> keysOfWindow(QWidget &window)
    {
        std::multimap<QKeySequence, QString> keys;
        QSet<const QAction *> actions;
        for (QWidget *widget : visibleIn<QWidget>(window) + QList{&window}) {
            QList<QAction *> own = widget->actions();
            for (const QMenu *menu : menusFrom(own))
                own << menu->actions();
            actions.unite({own.begin(), own.end()});
            const auto *label = qobject_cast<QLabel *>(widget);
            const auto *button = qobject_cast<QAbstractButton *>(widget);
            if (label && label->buddy())
                keys.emplace(QKeySequence::mnemonic(label->text()), label->text());
            else if (button)
                keys.emplace(button->shortcut(), button->text());
            for (const QAction *menu : widget->inherits("QMenuBar") ? widget->actions() : QList<QAction *>())
                keys.emplace(QKeySequence::mnemonic(menu->text()), menu->text());
        }
        for (const QAction *action : actions) {
            for (const QKeySequence &key : action->shortcuts()) {
                if (action->isVisible() && action->shortcutContext() == Qt::WindowShortcut)
                    keys.emplace(key, action->text());
            }
        }
        return keys;
    }
    // Qt obeys neither of two actions with one key, unless the widget claims it.
    void checkOwnKeys(QWidget &focus, const std::multimap<QKeySequence, QString> &ofWindow)
    {
        std::multimap<QKeySequence, QString> own;
        for (const QWidget *widget = &focus; widget; widget = widget->isWindow() ? nullptr : widget->parentWidget()) {
            for (const QAction *action : widget->actions()) {
                const bool applies = action->shortcutContext() == Qt::WidgetWithChildrenShortcut ||
                                     (action->shortcutContext() == Qt::WidgetShortcut && widget == &focus);
                for (const QKeySequence &key : applies ? action->shortcuts() : QList<QKeySequence>()) {
                    QKeyEvent claim(QEvent::ShortcutOverride, key[0].key(), key[0].keyboardModifiers());
                    claim.ignore();
                    QCoreApplication::sendEvent(&focus, &claim);
                    own.emplace(key, action->text());
                    if (!claim.isAccepted() && ofWindow.contains(key))
                        own.insert(*ofWindow.find(key));
                }
            }
        }
        checkUnique(titleOf(focus), own);
    }
    void checkFocused(QWidget &focus, const std::multimap<QKeySequence, QString> &keys)
    {
        // Qt gives a combo box the name of its present choice.
        const QAccessibleInterface *spoken = QAccessible::queryAccessibleInterface(&focus);
        if (focus.accessibleName().isEmpty() &&
            (focus.inherits("QComboBox") || spoken->text(QAccessible::Name).isEmpty()))
            fault("no accessible name: " + titleOf(focus));
        checkOwnKeys(focus, keys);
        if (QMenu *menu = openContextMenu(focus)) {
            checkMenuKeys("menu of " + titleOf(focus), menu->actions());
            menu->close();
            activate(*focus.window());
        }
        // Tab stops at one of a row of choices, and the arrows go on from there.
        auto *button = qobject_cast<QAbstractButton *>(&focus);
        if (button && button->group() && button->group()->buttons().size() > 1) {
            const bool isLast = button == button->group()->buttons().back();
            pressIn(*focus.window(), isLast ? Qt::Key_Left : Qt::Key_Right);
            if (focus.hasFocus())
                fault("the arrows do not leave " + titleOf(focus));
            else
                pressIn(*focus.window(), isLast ? Qt::Key_Right : Qt::Key_Left);
            settle();
        }
    }
    // Goes round with Tab.
    void checkKeyboard(QWidget &part)
    {
        QWidget &window = *part.window();
        const auto keys = keysOfWindow(window);
        checkUnique(window.metaObject()->className(), keys);
        if (const auto *bar = window.findChild<QMenuBar *>())
            checkMenuKeys("menu bar", bar->actions());
        if (window.frameGeometry().width() > 1290 || window.height() > 720)
            fault("larger than 1280x720: " + window.windowTitle());

        QSet<const QObject *> reached;
        pressIn(window, Qt::Key_Tab);
        // In a text, Tab goes from link to link.
        for (int presses = 0; presses < 400 && window.focusWidget(); ++presses) {
            QWidget &focus = *window.focusWidget();
            const bool isNew = !m_checked.contains(&focus);
            if (isNew) {
                m_checked.append(&focus);
                checkFocused(focus, keys);
            }
            const QImage focused = isNew ? focus.grab().toImage() : QImage();
            const bool isAgain = reached.contains(&focus);
            reached.insert(&focus);
            if (const auto *button = qobject_cast<QAbstractButton *>(&focus); button && button->group())
                reached.insert(button->group());
            for (int link = 0; link < 100 && window.focusWidget() == &focus; ++link)
                pressIn(window, Qt::Key_Tab);
            if (isNew && window.focusWidget() != &focus && focus.grab().toImage() == focused)
                fault("the focus does not show: " + titleOf(focus));
            if (isAgain)
                break;
        }
        for (const QWidget *widget : visibleIn<QWidget>(window)) {
            const auto *button = qobject_cast<const QAbstractButton *>(widget);
            if (takesFocus(widget) && !reached.contains(widget) && !(button && reached.contains(button->group())))
                fault("Tab does not reach " + titleOf(*widget));
        }
    }

    std::unique_ptr<QTemporaryDir> m_folder;
    std::unique_ptr<WindowDriver> m_user;
    std::set<QString> m_faults;
    std::set<QString> m_placesWithTag;
    QList<QPointer<QWidget>> m_checked;
    int m_dialogCount = 0;

private Q_SLOTS:
    void init()
    {
        m_folder = std::make_unique<QTemporaryDir>();
        for (const char *variable : {"XDG_RUNTIME_DIR", "XDG_STATE_HOME", "XDG_DATA_HOME"})
            qputenv(variable, m_folder->path().toUtf8());
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, m_folder->filePath("settings"));
        m_user = std::make_unique<WindowDriver>();
        m_faults.clear();
        m_dialogCount = 0;
    }
    void cleanup()
    {
        m_user.reset();
        for (const QString &each : m_faults)
            qWarning().noquote() << each;
    }

    void namesStayText()
    {
        const Visit texts = [this](QWidget &widget) { checkTexts(widget); };
        const std::filesystem::path run = writeHostileRun(pathOf(m_folder->path()));
        const QString tag = QString::fromUtf8(hostileTag);
        open(run);
        m_user->view().viewport().setMarks({{{0, m_user->state().trace->duration / 2}, tag, true}});
        forEachPanelPage([this](QWidget &page) {
            checkTexts(page);
            checkCopies(page);
        });
        checkTexts(m_user->window);
        checkMenuTexts(m_user->window.menuBar()->actions());
        forEachDialog(texts);
        visitRenaming(texts);

        // Arguments, and the names of a GPU's work.
        const QByteArray json = QString(tag).replace(u'\x1b', "\\u001b").toUtf8();
        open(pathOf(write("gpu.json", trainingJson(0, 1, 4)
                                          .replace("forward", json + "forward")
                                          .replace("gemm", json + "gemm")
                                          .replace("\"args\":{", "\"args\":{\"" + json + "\":\"" + json + "\","))));
        m_user->view().panels().dock("Details")->bringToFront();
        checkShown("arguments", m_user->details().toPlainText());
        for (const char *key : {"Summary", "Profile", "Steps"}) {
            m_user->view().panels().dock(key)->bringToFront();
            forEachPage(*m_user->view().panels().dock(key), texts);
        }

        for (const CompareMode mode : {CompareMode::Change, CompareMode::Scaling}) {
            compareWithItself(mode, run);
            forEachPage(*m_user->window.currentPage(), texts);
        }
        m_user->window.open({{pathOf(write(tag + ".txt", "no trace at all\n"))}});
        checkShown("notice", paintedText(m_user->notice(".txt:")));
        checkTexts(m_user->window);
        while (m_user->window.currentPage())
            m_user->window.closeTab(m_user->window.currentPage());
        checkTexts(m_user->window);

        QVERIFY(m_faults.empty());
        QCOMPARE(QStringList(m_placesWithTag.begin(), m_placesWithTag.end()).join(' '),
                 "arguments clipboard dialog menu notice painted spoken title tooltip");
    }

    void theKeyboardReachesEverything()
    {
        const Visit keyboard = [this](QWidget &widget) { checkKeyboard(widget); };
        checkKeyboard(m_user->window);
        open(WIDESHOT_TEST_DATA "/../../resources/demo/fire.wsrec");
        forEachPanelPage(keyboard);
        forEachDialog(keyboard);
        visitRenaming(keyboard);
        m_user->press("Ctrl+1");
        m_user->press("Ctrl+M");
        m_checked.clear();
        checkKeyboard(m_user->window);
        m_user->press("Ctrl+M");

        open(WIDESHOT_TEST_DATA "/dvm/device-p2.sts.gz+");
        forEachPanelPage(keyboard);
        const std::filesystem::path training = pathOf(write("gpu.json", trainingJson(0, 1, 4)));
        for (const CompareMode mode : {CompareMode::Change, CompareMode::Scaling}) {
            compareWithItself(mode, training);
            forEachPage(*m_user->window.currentPage(), keyboard);
        }
        GrowingRecording recording(pathOf(m_folder->filePath("far.wsrec")));
        recording.call(20, 10, 40, "solve");
        open(recording.path);
        checkKeyboard(m_user->window);
        m_user->window.open({{pathOf(write("notes.txt", "no trace at all\n"))}});
        m_user->notice("notes.txt:");
        checkKeyboard(m_user->window);
        write("other.log", "-3 0 0 1 0 0\n1 0 0 0 0 5\n");
        m_user->window.open({{pathOf(m_folder->path())}});
        m_user->visible<QAbstractItemView>();
        checkKeyboard(m_user->window);

        QVERIFY(m_faults.empty());
        QCOMPARE_GE(m_dialogCount, 9);
    }
};

QTEST_MAIN(TestSweeps)
#include "tst_sweeps.moc"
