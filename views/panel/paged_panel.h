#pragma once

#include "views/panel/panel.h"

class QButtonGroup;
class QStackedLayout;

namespace wideshot {

class ScopePanel;

// Shows one of several panels. The buttons that choose between them, named by their titles, begin that panel's bar.
class PagedPanel : public Panel
{
    Q_OBJECT

public:
    // Owns the pages, of which there is at least one.
    PagedPanel(Viewport &viewport, const QString &title, const std::vector<ScopePanel *> &pages);

    [[nodiscard]] ScopePanel &page() const;
    void showPage(int index);
    void takeSettings(const Panel &other) override;

protected:
    void refresh() override {}

private:
    void turnTo(int index);

    QStackedLayout *m_pages;
    QButtonGroup *m_choices;
    QWidget *m_buttons = nullptr;
};

} // namespace wideshot
