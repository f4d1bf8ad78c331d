#pragma once

#include "views/panel/table_panel.h"

namespace wideshot {

// Every event of the scope, in time order.
class EventsPanel : public TablePanel
{
    Q_OBJECT

public:
    explicit EventsPanel(Viewport &viewport);
    ~EventsPanel() override;

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] Scope scope() const override;
    [[nodiscard]] QString captionOf(const Scope &scope) const override;
    [[nodiscard]] QString emptyReason() const override;
    void lead(const TableRow &row, Lead how) override;
    void followSelection() override;
    void applyFilter() override { refreshAtRest(); }

private:
    class LazyIndex;

    std::shared_ptr<LazyIndex> m_index;
    std::optional<Event> m_current;
    std::optional<Event> m_followed; // of the selection, if that was made elsewhere
};

} // namespace wideshot
