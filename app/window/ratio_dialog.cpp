#include "app/window/ratio_dialog.h"

#include "model/analysis/ratio_counters.h"
#include "views/common/qt_text.h"
#include "views/common/view_state.h"
#include "views/panel/controls.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>

namespace wideshot {
namespace {

class RatioRow final : public QWidget
{
public:
    RatioRow(const RatioRule &rule, const std::vector<std::string> &counters, const std::function<void()> &changed)
        : m_name(new QLineEdit(QString::fromStdString(rule.name))),
          m_above(counterBox(counters, rule.numerator, RatioDialog::tr("Numerator"))),
          m_below(counterBox(counters, rule.denominator, RatioDialog::tr("Denominator")))
    {
        m_name->setAccessibleName(RatioDialog::tr("Name"));
        m_name->setPlaceholderText(RatioDialog::tr("Name (optional)"));
        auto *line = new QHBoxLayout(this);
        line->addWidget(m_name, 1);
        line->addWidget(plainLabel("="));
        line->addWidget(m_above, 1);
        line->addWidget(plainLabel("/"));
        line->addWidget(m_below, 1);
        connect(m_name, &QLineEdit::textEdited, this, changed);
        for (const QComboBox *box : {m_above, m_below})
            connect(box, &QComboBox::currentIndexChanged, this, changed);
    }

    // Nothing until both counters are chosen.
    [[nodiscard]] std::optional<RatioRule> rule() const
    {
        RatioRule rule{m_name->text().trimmed().toStdString(), m_above->currentData().toString().toStdString(),
                       m_below->currentData().toString().toStdString()};
        if (rule.numerator.empty() || rule.denominator.empty())
            return std::nullopt;
        if (rule.name.empty())
            rule.name = rule.numerator + " per " + rule.denominator;
        return rule;
    }

private:
    static QComboBox *counterBox(std::vector<std::string> counters, const std::string &chosen, const QString &role)
    {
        if (!chosen.empty() && std::ranges::count(counters, chosen) == 0)
            counters.push_back(chosen); // of another run
        auto *box = new QComboBox;
        box->setAccessibleName(role);
        box->setPlaceholderText(role);
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        for (const std::string &counter : counters)
            box->addItem(plainText(counter), QString::fromStdString(counter));
        box->setCurrentIndex(box->findData(QString::fromStdString(chosen)));
        return box;
    }

    QLineEdit *m_name;
    QComboBox *m_above;
    QComboBox *m_below;
};

} // namespace

RatioDialog::RatioDialog(std::shared_ptr<const Trace> trace, std::vector<RatioRule> rules, QWidget *parent)
    : RuleDialog(tr("Ratios of Counters"),
                 tr("Each is a new counter, such as instructions per cycle, wherever a lane, process or host has both "
                    "of its counters. A total takes part with its rate, and a level with its value."),
                 parent),
      m_trace(std::move(trace)), m_given(std::move(rules))
{
    for (const CounterGraph &graph : allGraphs(*m_trace)) {
        if (std::ranges::count(m_given, graph.name, &RatioRule::name) == 0)
            m_counters.push_back(graph.name);
    }
    for (const RatioRule &rule : m_given)
        addRow(rule);
    if (m_given.empty())
        addRow({});
}

std::vector<RatioRule> RatioDialog::rules() const
{
    std::vector<RatioRule> rules;
    for (const RatioRow *row : rows<RatioRow>()) {
        if (std::optional<RatioRule> rule = row->rule())
            rules.push_back(std::move(*rule));
    }
    return rules;
}

void RatioDialog::addRow(const RatioRule &rule)
{
    appendRow(new RatioRow(rule, m_counters, [this] { check(); }));
}

void RatioDialog::addNewRow()
{
    addRow({});
}

// One that came with a saved view may fit the next run, so it can stay.
void RatioDialog::check()
{
    const std::vector<RatioRule> chosen = rules();
    std::optional<std::string> fault;
    for (const RatioRule &rule : chosen) {
        if (std::ranges::count(chosen, rule.name, &RatioRule::name) > 1)
            fault = "Two ratios are named '" + rule.name + "'.";
        else if (!fault && std::ranges::count(m_given, rule) == 0)
            fault = whyNoRatio(*m_trace, rule);
    }
    showFault(plainText(fault.value_or("")));
}

} // namespace wideshot
