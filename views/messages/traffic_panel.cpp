#include "views/messages/traffic_panel.h"

#include "views/common/viewport.h"
#include "views/matrix/matrix_canvas.h"
#include "views/matrix/matrix_panel.h"
#include "views/messages/messages_panel.h"
#include "views/table/table_view.h"

#include <QBoxLayout>
#include <QSplitter>

namespace wideshot {

TrafficPanel::TrafficPanel(Viewport &viewport) : Panel(viewport, tr("Messages"))
{
    auto *matrix = new MatrixPanel(viewport);
    auto *table = new MessagesPanel(viewport);
    auto *splitter = new QSplitter;
    splitter->setHandleWidth(1);
    splitter->addWidget(matrix);
    splitter->addWidget(table);
    splitter->setSizes({5500, 4500});
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(splitter);
    setFocusProxy(table);
    if (viewport.trace().messageCount == 0 && !viewport.trace().storedProfile)
        matrix->hide();
    connect(&viewport, &Viewport::traceChanged, matrix,
            [matrix, &viewport] { matrix->setVisible(viewport.trace().messageCount > 0); });

    MatrixCanvas *canvas = &matrix->canvas();
    connect(canvas, &MatrixCanvas::pairChosen, table,
            [table, canvas] { table->showPair(canvas->chosen()->first, canvas->chosen()->second); });
    connect(&table->view(), &TableView::rowChosen, canvas,
            [canvas](const TableRow &row) { canvas->setChosen({{*row.subject.lane, *row.subject.peer}}); });
}

} // namespace wideshot
