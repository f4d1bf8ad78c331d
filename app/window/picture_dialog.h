#pragma once

#include "app/window/picture_choices.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QFormLayout;
class QLabel;
class QLineEdit;

namespace wideshot {

class PicturePreview;

// Asks how a picture is to be exported, and shows it so.
class PictureDialog : public QDialog
{
    Q_OBJECT

public:
    // `onScreen` is the page on which the picture looks as it does in the window.
    PictureDialog(PictureMaker maker, const PicturePage &onScreen, const PictureChoices &choices, QWidget *parent);

    [[nodiscard]] PictureChoices choices() const;
    [[nodiscard]] PicturePage page() const;

private:
    void addPageFields(QFormLayout &form);
    void addStyleFields(QFormLayout &form, const PictureStyle &style);
    void showPage(const PicturePage &page);
    void refresh();

    std::vector<PicturePage> m_presets; // the first is as on the screen
    PicturePage m_page;
    PicturePreview *m_preview;
    QComboBox *m_format;
    QComboBox *m_preset;
    QDoubleSpinBox *m_width;
    QDoubleSpinBox *m_height;
    QComboBox *m_unit;
    QDoubleSpinBox *m_dpi;
    QDoubleSpinBox *m_textSize;
    QCheckBox *m_hasTitle;
    QLineEdit *m_title;
    QCheckBox *m_hasLegend;
    QComboBox *m_theme;
    QComboBox *m_palette;
    QCheckBox *m_isGrey;
    QLabel *m_outcome;
    QPushButton *m_accept = nullptr;
};

} // namespace wideshot
