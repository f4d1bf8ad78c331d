#pragma once

#include "app/window/rule_dialog.h"
#include "model/user_rules.h"
#include "views/common/latest_job.h"
#include "views/common/view_state.h"

namespace wideshot {

// Asks for the user's own categories, and says how many of the run's names each decides.
class CategoryDialog : public RuleDialog
{
    Q_OBJECT

public:
    // A new rule starts out with the name of the selected state.
    CategoryDialog(const ViewState &state, std::span<const CategoryRule> rules, QWidget *parent);

    [[nodiscard]] std::vector<CategoryRule> rules() const;

private:
    void addRow(const CategoryRule &rule);
    void addNewRow() override;
    void check() override;

    std::shared_ptr<const Trace> m_trace;
    Theme m_theme;
    std::string m_suggestion;
    LatestJob m_counting;
};

} // namespace wideshot
