#include "views/kernel/kernel_picture.h"

#include "model/text.h"
#include "model/thread_lanes.h"
#include "views/common/qt_text.h"
#include "views/common/text_line.h"
#include "views/export/picture_frame.h"
#include "views/kernel/kernel_bars.h"

#include <QPainter>

namespace wideshot {

Picture kernelPicture(ViewState state, QSize size, const PictureOptions &options)
{
    const Children children = options.choices.isWithChildren ? Children::With : Children::Without;
    return {
        size, [state = std::move(state), size, children, names = options.names](QPainter &painter,
                                                                                const std::stop_token &stop) {
            const Scope scope = state.scope();
            const KernelBars bars(state, scope, children, names ? &*names : nullptr, stop);
            const PictureFrame frame(state, size, PictureFrame::Legend::None);
            const QRect area = frame.body().adjusted(PictureFrame::indent, 2, -PictureFrame::indent, -2);
            painter.setFont(state.theme.font);
            const QFontMetrics metrics = painter.fontMetrics();
            const std::size_t shown = std::min(bars.rowCount(), bars.rowsIn(area.size(), metrics));
            frame.paintTitle(painter, state,
                             QStringLiteral("Time in the kernel on %1, %2 children")
                                 .arg(plainText(formatCountOf(threadsOf(*state.trace, scope.lanes).size(), "lane")),
                                      children == Children::With ? "with" : "without"),
                             shownNote(shown, bars.rowCount(), "row"));
            if (bars.rowCount() == 0)
                TextLine(painter, area).add(QStringLiteral("No function has kernel time here."), state.theme.mutedText);
            else
                bars.paint(painter, area, 0, true);
        }};
}

} // namespace wideshot
