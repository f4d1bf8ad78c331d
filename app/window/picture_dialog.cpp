#include "app/window/picture_dialog.h"

#include "app/window/picture_preview.h"
#include "views/common/qt_text.h"
#include "views/panel/controls.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

namespace wideshot {
namespace {

QComboBox *namedChoice(const QString &name, const QStringList &entries)
{
    auto *box = new QComboBox;
    box->setAccessibleName(name);
    box->addItems(entries);
    return box;
}

QDoubleSpinBox *namedNumber(const QString &name, double least, double most, int decimals, const QString &suffix = {})
{
    auto *box = new QDoubleSpinBox;
    box->setAccessibleName(name);
    box->setDecimals(decimals);
    box->setRange(least, most);
    box->setSuffix(suffix);
    return box;
}

// A list of three: as in the window, no and yes.
int entryOfFlag(std::optional<bool> flag)
{
    return !flag ? 0 : *flag ? 2 : 1;
}

std::optional<bool> flagOfEntry(const QComboBox &box)
{
    return box.currentIndex() == 0 ? std::nullopt : std::optional(box.currentIndex() == 2);
}

QString outcomeText(const PageLayout &layout, PictureFormat format)
{
    const QSizeF paper = layout.inches * 25.4;
    const QString onPaper = PictureDialog::tr("%1 × %2 mm").arg(qRound(paper.width())).arg(qRound(paper.height()));
    if (format != PictureFormat::Png)
        return PictureDialog::tr("%1, with real text").arg(onPaper);
    return PictureDialog::tr("%1 × %2 pixels, %3").arg(layout.pixels.width()).arg(layout.pixels.height()).arg(onPaper);
}

} // namespace

PictureDialog::PictureDialog(PictureMaker maker, const PicturePage &onScreen, const PictureChoices &choices,
                             QWidget *parent)
    : QDialog(parent), m_presets{onScreen,
                                 {85, 60, LengthUnit::Millimetres, PicturePage::printDpi, PicturePage::printPoints},
                                 {175, 90, LengthUnit::Millimetres, PicturePage::printDpi, PicturePage::printPoints},
                                 {1920, 1080, LengthUnit::Pixels, 144, 14}},
      m_preview(new PicturePreview(std::move(maker))),
      m_format(namedChoice(tr("Format"), {tr("PNG image"), tr("SVG drawing"), tr("PDF")})),
      m_preset(namedChoice(tr("Size"),
                           {tr("As on screen"), tr("One column"), tr("Two columns"), tr("Slide"), tr("Custom")})),
      m_width(namedNumber(tr("Width"), 0, maxPictureSide, 0)),
      m_height(namedNumber(tr("Height"), 0, maxPictureSide, 0)),
      m_unit(namedChoice(tr("Unit"), {tr("pixels"), tr("mm"), tr("inches")})),
      m_dpi(namedNumber(tr("Resolution"), PicturePage::minDpi, PicturePage::maxDpi, 0, tr(" dpi"))),
      m_textSize(namedNumber(tr("Text size"), PicturePage::minPoints, PicturePage::maxPoints, 1, tr(" pt"))),
      m_hasTitle(new QCheckBox(tr("&Title"))), m_title(new QLineEdit), m_hasLegend(new QCheckBox(tr("&Legend"))),
      m_theme(namedChoice(tr("Theme"), {tr("As in the window"), tr("Light"), tr("Dark")})),
      m_palette(
          namedChoice(tr("Palette"), {tr("As in the window"), tr("Standard"), tr("Colour-blind and print safe")})),
      m_isGrey(new QCheckBox(tr("Preview in &grey"))), m_outcome(plainLabel({}))
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Export Picture"));
    m_format->setCurrentIndex(static_cast<int>(choices.format));
    auto *form = new QFormLayout;
    form->setSpacing(10);
    form->addRow(tr("&Format"), m_format);
    addPageFields(*form);
    addStyleFields(*form, choices.style);

    auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_accept = buttons->addButton(tr("Export…"), QDialogButtonBox::AcceptRole);
    m_accept->setDefault(true);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    auto *belowPreview = new QHBoxLayout;
    belowPreview->addWidget(m_outcome, 1);
    belowPreview->addWidget(m_isGrey);
    auto *grid = new QGridLayout(this);
    grid->setHorizontalSpacing(16);
    grid->addLayout(form, 0, 1);
    grid->addWidget(m_preview, 0, 0);
    grid->addLayout(belowPreview, 1, 0);
    grid->addWidget(buttons, 1, 1);
    grid->setColumnStretch(0, 1);

    for (const QComboBox *box : {m_format, m_theme, m_palette})
        connect(box, &QComboBox::currentIndexChanged, this, &PictureDialog::refresh);
    for (const QCheckBox *box : {m_hasTitle, m_hasLegend, m_isGrey})
        connect(box, &QCheckBox::toggled, this, &PictureDialog::refresh);
    connect(m_title, &QLineEdit::textChanged, this, &PictureDialog::refresh);
    showPage(choices.page.value_or(onScreen));
    m_format->setFocus();
}

void PictureDialog::addPageFields(QFormLayout &form)
{
    form.addRow(tr("&Size"), m_preset);
    form.addRow(tr("&Width"), m_width);
    form.addRow(tr("&Height"), m_height);
    form.addRow(tr("&Unit"), m_unit);
    form.addRow(tr("&Resolution"), m_dpi);
    form.addRow(tr("Te&xt size"), m_textSize);
    m_textSize->setSingleStep(0.5);
    connect(m_preset, &QComboBox::activated, this, [this](int preset) {
        if (preset < std::ssize(m_presets))
            showPage(m_presets[preset]);
    });
    connect(m_unit, &QComboBox::activated, this,
            [this](int unit) { showPage(m_page.in(static_cast<LengthUnit>(unit))); });
    // Each changes only its own part of the page, as the others may be shown rounded.
    const auto edit = [this](const QDoubleSpinBox *box, auto &part) {
        connect(box, &QDoubleSpinBox::valueChanged, this, [this, &part](double value) {
            m_page.textPoints = m_textSize->value();
            part = value;
            m_preset->setCurrentIndex(m_preset->count() - 1);
            refresh();
        });
    };
    edit(m_width, m_page.width);
    edit(m_height, m_page.height);
    edit(m_dpi, m_page.dpi);
    edit(m_textSize, m_page.textPoints);
}

void PictureDialog::addStyleFields(QFormLayout &form, const PictureStyle &style)
{
    m_hasTitle->setChecked(style.heading != QString());
    m_title->setText(style.heading.value_or(QString()));
    m_title->setPlaceholderText(tr("The run, the view and its range"));
    m_title->setAccessibleName(tr("Text of the title"));
    m_title->setMinimumWidth(m_title->fontMetrics().horizontalAdvance(m_title->placeholderText()) + 24);
    m_hasLegend->setChecked(style.showsLegend);
    m_theme->setCurrentIndex(entryOfFlag(style.isDark));
    m_palette->setCurrentIndex(entryOfFlag(style.isPrintSafe));
    form.addRow(m_hasTitle, m_title);
    form.addRow(m_hasLegend);
    form.addRow(tr("The&me"), m_theme);
    form.addRow(tr("&Palette"), m_palette);
}

void PictureDialog::showPage(const PicturePage &page)
{
    const std::array blockers{QSignalBlocker(m_width), QSignalBlocker(m_height), QSignalBlocker(m_dpi),
                              QSignalBlocker(m_textSize)};
    m_page = page;
    m_preset->setCurrentIndex(static_cast<int>(std::ranges::find(m_presets, page) - m_presets.begin()));
    m_unit->setCurrentIndex(static_cast<int>(page.unit));
    for (const auto &[box, length] : {std::pair{m_width, page.width}, {m_height, page.height}}) {
        box->setDecimals(page.unit == LengthUnit::Pixels ? 0 : page.unit == LengthUnit::Millimetres ? 1 : 2);
        box->setSingleStep(page.unit == LengthUnit::Pixels ? 10 : page.unit == LengthUnit::Millimetres ? 1 : 0.1);
        box->setValue(length);
    }
    m_dpi->setValue(page.dpi);
    m_textSize->setValue(page.textPoints.value_or(QFontInfo(QFont()).pixelSize() * 72 / PicturePage::screenDpi));
    refresh();
}

PicturePage PictureDialog::page() const
{
    return m_page;
}

PictureChoices PictureDialog::choices() const
{
    PictureChoices chosen{.format = static_cast<PictureFormat>(m_format->currentIndex()),
                          .style = {.isDark = flagOfEntry(*m_theme),
                                    .isPrintSafe = flagOfEntry(*m_palette),
                                    .showsLegend = m_hasLegend->isChecked()}};
    if (m_page.textPoints) // which any other than that of the screen has
        chosen.page = m_page;
    if (!m_hasTitle->isChecked())
        chosen.style.heading = QString();
    else if (const QString title = m_title->text().trimmed(); !title.isEmpty())
        chosen.style.heading = plainText(title.toStdString());
    return chosen;
}

void PictureDialog::refresh()
{
    const PictureChoices chosen = choices();
    const std::string fault = m_page.fault();
    m_title->setEnabled(m_hasTitle->isChecked());
    m_accept->setEnabled(fault.empty());
    if (!fault.empty()) {
        m_outcome->clear();
        m_preview->showText(plainText(fault));
        return;
    }
    const PageLayout layout(m_page);
    m_outcome->setText(outcomeText(layout, chosen.format));
    m_preview->showPicture(layout.size, chosen.style, m_isGrey->isChecked());
}

} // namespace wideshot
