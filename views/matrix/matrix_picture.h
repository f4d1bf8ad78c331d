#pragma once

#include "model/analysis/charts/message_matrix.h"
#include "views/chart/bin_chart.h"
#include "views/export/view_pictures.h"

namespace wideshot {

[[nodiscard]] BinChart sizeChart(const MessageMatrix &matrix, const Theme &theme);
[[nodiscard]] QString noMessagesText(const Trace &trace);

// How the matrix and the sizes share an area. That of the sizes is empty where there is no room for them.
struct MatrixAreas
{
    MatrixAreas(const Trace &trace, const MessageMatrix &shown, const Theme &theme, const QRect &area);

    QRect matrix;
    QRect sizes;
};

struct MatrixChoices
{
    MatrixAmount amount = MatrixAmount::Bytes;
    MatrixWindow window;
    std::optional<NameSet> names;
};

// Where the amount is unknown for every pair, it shows the counts and says why.
[[nodiscard]] Picture chosenMatrixPicture(ViewState state, QSize size, MatrixChoices choices);
[[nodiscard]] Picture matrixPicture(ViewState state, QSize size, const PictureOptions &options);

} // namespace wideshot
