#pragma once

#include "views/common/succession.h"
#include "views/panel/panel.h"

class QBoxLayout;
class QButtonGroup;
class QToolButton;

namespace wideshot {

class ElidedLabel;
class NoteLine;

// Finds something to select, on a worker.
using Search = std::function<Selection(const std::stop_token &)>;

// What TablePanel and ChartPanel share. From the top: a bar with the panel's own controls, the scope in words and the
// buttons to copy and export; the body; and the notes. It is refreshed whenever the viewport's scope changes.
class ScopePanel : public Panel
{
    Q_OBJECT

public:
    ScopePanel(Viewport &viewport, const QString &title);

    [[nodiscard]] QString caption() const;
    [[nodiscard]] QStringList notes() const;
    [[nodiscard]] bool isBusy() const override;
    // Also takes the checked one of each addChoices().
    void takeSettings(const Panel &other) override;

    // For a part of a larger panel, where another part may say the same.
    void setShowsScope(bool shows);

    [[nodiscard]] QBoxLayout &bar() const { return *m_bar; }
    // Puts a control in the bar, after those added before.
    void addControl(QWidget *control);
    // A row of buttons of which one is checked, at first the first; their ids count from 0. A click refreshes the
    // panel.
    QButtonGroup *addChoices(const QStringList &texts, const QStringList &toolTips = {});

protected:
    enum class Lead : std::uint8_t {
        Select, // without moving the timeline, which would change the panel under the pointer
        Reveal
    };

    [[nodiscard]] virtual Scope scope() const;
    // "Visible: 1.2 s to 1.9 s, 64 lanes".
    [[nodiscard]] virtual QString captionOf(const Scope &scope) const;

    // Once, in the constructor.
    void setBody(QWidget *body);
    // A button before those to copy and export.
    void addButton(QAction *action);
    // For a narrow panel: the caption gets a line of its own, and the buttons are left to the body's menu.
    void narrowBar();

    // For a part of a larger panel, where another part shows the same notes.
    void hideNotes() { m_showsNotes = false; }

    // Call it as a result arrives, with the scope that it was asked for and captionOf() that scope at the time.
    void showScope(Scope scope, const QString &caption, const std::vector<std::string> &notes);
    // That of what is on screen.
    [[nodiscard]] const Scope &shownScope() const { return m_shownScope; }
    // Call it as a result arrives, with the viewport's state at the time that it was asked for.
    void setShownState(ViewState state);
    // The state whose trace the ids and times on screen are of: in a run that grows, an earlier one than the
    // viewport's. Its selection is always the present one, as far as its trace has it.
    [[nodiscard]] const ViewState &shownState() const;
    [[nodiscard]] bool isBehind() const;
    // From shownState() to the viewport's.
    [[nodiscard]] Succession sinceShown() const;
    // Stands in place of the caption unless it is empty.
    void showFault(const QString &fault);

    // Runs the search on a worker, and leads to what it finds in the trace of shownState(), or else in this one.
    void leadTo(Search search, Lead how, std::shared_ptr<const Trace> searched = nullptr);
    // Whether the selection is changing on this panel's behalf.
    [[nodiscard]] bool isLeading() const { return m_isLeading; }

private:
    void showButtons();
    void showSelection();

    QBoxLayout *m_bar;
    QBoxLayout *m_controls;
    ElidedLabel *m_caption;
    QWidget *m_buttons;
    QToolButton *m_copy;
    QToolButton *m_export;
    NoteLine *m_notes;
    std::vector<QButtonGroup *> m_choices;
    Scope m_shownScope;
    std::optional<ViewState> m_shownState; // only of a growing trace
    QString m_scopeText;
    QString m_fault;
    LatestJob m_leading;
    bool m_isLeading = false;
    bool m_showsNotes = true;
    bool m_showsScope = true;
};

} // namespace wideshot
