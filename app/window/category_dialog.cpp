#include "app/window/category_dialog.h"

#include "model/analysis/applied_rules.h"
#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/panel/controls.h"

#include <QBoxLayout>
#include <QColorDialog>
#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>

namespace wideshot {
namespace {

QIcon swatchIcon(QRgb colour)
{
    QPixmap patch(12, 12);
    patch.fill(QColor::fromRgb(colour));
    return patch;
}

class CategoryRow final : public QWidget
{
public:
    CategoryRow(const CategoryRule &rule, const Theme &theme, const std::function<void()> &changed)
        : m_pattern(new QLineEdit(QString::fromStdString(rule.pattern))), m_category(new QComboBox),
          m_colourButton(new QPushButton), m_count(plainLabel({}, "muted"))
    {
        m_pattern->setPlaceholderText(CategoryDialog::tr("Names, such as ^halo_|exchange"));
        m_pattern->setAccessibleName(CategoryDialog::tr("Pattern"));
        m_category->setAccessibleName(CategoryDialog::tr("Category"));
        for (std::size_t index = 0; index < categoryCount; ++index) {
            const auto category = static_cast<Category>(index);
            m_category->addItem(swatchIcon(Palette::categoryColour(category, theme)),
                                plainText(categoryName(category)));
        }
        m_category->addItem(CategoryDialog::tr("as it is"));
        m_category->setCurrentIndex(rule.category ? static_cast<int>(*rule.category) : m_category->count() - 1);
        auto *colours = new QMenu(m_colourButton);
        colours->addAction(CategoryDialog::tr("&Choose…"), this, [this, changed] { askForColour(changed); });
        colours->addAction(CategoryDialog::tr("&The Category's Colour"), this, [this, changed] {
            setColour(std::nullopt);
            changed();
        });
        m_colourButton->setMenu(colours);
        m_colourButton->setAutoDefault(false);
        m_colourButton->setAccessibleName(CategoryDialog::tr("Colour"));
        m_colourButton->setFixedWidth(19 * fontMetrics().averageCharWidth());
        m_count->setFixedWidth(15 * fontMetrics().averageCharWidth());
        setColour(rule.colour);
        auto *line = new QHBoxLayout(this);
        line->addWidget(m_pattern, 1);
        line->addWidget(m_category);
        line->addWidget(m_colourButton);
        line->addWidget(m_count);
        connect(m_pattern, &QLineEdit::textEdited, this, changed);
        connect(m_category, &QComboBox::currentIndexChanged, this, changed);
    }

    [[nodiscard]] CategoryRule rule() const
    {
        const auto index = static_cast<std::size_t>(m_category->currentIndex());
        return {m_pattern->text().toStdString(),
                index < categoryCount ? std::optional(static_cast<Category>(index)) : std::nullopt, m_colour};
    }

    // Gives what is wrong with the rule, if anything.
    QString check()
    {
        QString fault;
        try {
            std::ignore = Pattern(rule().pattern);
        } catch (const PatternError &error) {
            fault = plainText(error.what());
        }
        setRole(*m_pattern, fault.isEmpty() ? "" : "error");
        m_count->clear();
        if (fault.isEmpty() && !m_pattern->text().isEmpty() && !rule().category && !m_colour)
            return CategoryDialog::tr("Choose a category or a colour for %1.").arg(m_pattern->text());
        return fault;
    }

    void showCount(std::size_t names) { m_count->setText(plainText(formatCountOf(names, "name"))); }

private:
    void setColour(std::optional<Rgb> colour)
    {
        m_colour = colour;
        m_colourButton->setIcon(colour ? swatchIcon(*colour) : QIcon());
        m_colourButton->setText(colour ? plainText(colourText(*colour)) : CategoryDialog::tr("Colour"));
    }

    void askForColour(const std::function<void()> &changed)
    {
        auto *dialog = new QColorDialog(QColor::fromRgb(m_colour.value_or(0xd55e00)), this);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        connect(dialog, &QColorDialog::colorSelected, this, [this, changed](const QColor &colour) {
            setColour(colour.rgb() & RGB_MASK);
            changed();
        });
        dialog->open();
    }

    QLineEdit *m_pattern;
    QComboBox *m_category;
    QPushButton *m_colourButton;
    QLabel *m_count;
    std::optional<Rgb> m_colour;
};

} // namespace

CategoryDialog::CategoryDialog(const ViewState &state, std::span<const CategoryRule> rules, QWidget *parent)
    : RuleDialog(tr("Your Categories"),
                 tr("Names that match a pattern count as its category in every view and analysis, and take its colour. "
                    "The first pattern that matches decides."),
                 parent),
      m_trace(state.trace), m_theme(state.theme)
{
    if (const auto *selected = std::get_if<State>(&state.selection))
        m_suggestion = exactPattern(m_trace->names[selected->name].text);
    for (const CategoryRule &rule : rules)
        addRow(rule);
    if (rules.empty())
        CategoryDialog::addNewRow();
}

std::vector<CategoryRule> CategoryDialog::rules() const
{
    std::vector<CategoryRule> rules;
    for (const CategoryRow *row : rows<CategoryRow>()) {
        if (!row->rule().pattern.empty())
            rules.push_back(row->rule());
    }
    return rules;
}

void CategoryDialog::addRow(const CategoryRule &rule)
{
    appendRow(new CategoryRow(rule, m_theme, [this] { check(); }));
    CategoryDialog::check();
}

void CategoryDialog::addNewRow()
{
    addRow({std::exchange(m_suggestion, {}), Category::Communication});
}

void CategoryDialog::check()
{
    m_counting.cancel();
    QString fault;
    for (CategoryRow *row : rows<CategoryRow>()) {
        if (QString own = row->check(); fault.isEmpty())
            fault = std::move(own);
    }
    showFault(fault);
    if (!fault.isEmpty())
        return;
    m_counting.start(
        [trace = m_trace, rules = rules()](const std::stop_token &stop) { return namesPerRule(*trace, rules, stop); },
        [this](const std::vector<std::size_t> &counts) {
            auto count = counts.begin();
            for (CategoryRow *row : rows<CategoryRow>()) {
                if (!row->rule().pattern.empty())
                    row->showCount(*count++);
            }
        });
}

} // namespace wideshot
