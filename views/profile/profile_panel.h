#pragma once

#include "model/analysis/profile_table.h"
#include "views/panel/table_panel.h"

class QButtonGroup;

namespace wideshot {

struct SourceRequest;

// Where the scope's time went: by name, as a call tree, or by name and lane. A row leads to its longest state.
class ProfilePanel : public TablePanel
{
    Q_OBJECT

public:
    explicit ProfilePanel(Viewport &viewport);

    [[nodiscard]] PictureMaker pictureMaker() override;

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] QString emptyReason() const override;
    [[nodiscard]] bool canLead(const TableRow &row) const override;
    void lead(const TableRow &row, Lead how) override;
    void followSelection() override;

private:
    [[nodiscard]] SourceRequest currentSource() const;

    QButtonGroup *m_shapes; // their ids are ProfileBy
};

// Finds the longest of the scope's states that a row with a name, and perhaps a path or a lane, is about.
[[nodiscard]] Search longestSearch(std::shared_ptr<const Trace> trace, Scope scope, const RowSubject &subject,
                                   std::optional<MetricId> metric = {});

} // namespace wideshot
