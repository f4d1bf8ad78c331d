#pragma once

#include "app/window/rule_dialog.h"
#include "model/trace.h"
#include "model/user_rules.h"

namespace wideshot {

// Asks for counters that are one of the run's counters over another.
class RatioDialog : public RuleDialog
{
    Q_OBJECT

public:
    RatioDialog(std::shared_ptr<const Trace> trace, std::vector<RatioRule> rules, QWidget *parent);

    [[nodiscard]] std::vector<RatioRule> rules() const;

private:
    void addRow(const RatioRule &rule);
    void addNewRow() override;
    void check() override;

    std::shared_ptr<const Trace> m_trace;
    std::vector<RatioRule> m_given;
    std::vector<std::string> m_counters;
};

} // namespace wideshot
