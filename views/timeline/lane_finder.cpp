#include "views/timeline/lane_finder.h"

#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/timeline/lane_canvas.h"

#include <QKeyEvent>
#include <QLineEdit>
#include <QListWidget>
#include <QVBoxLayout>

namespace wideshot {
namespace {

constexpr int mostLanesOffered = 200;

class LaneFinder : public QFrame
{
public:
    explicit LaneFinder(LaneCanvas &canvas)
        : QFrame(&canvas, Qt::Popup), m_viewport(canvas.viewport()), m_field(new QLineEdit(this)),
          m_list(new QListWidget(this))
    {
        setObjectName(QStringLiteral("laneFinder"));
        setAttribute(Qt::WA_DeleteOnClose);
        setFrameShape(QFrame::StyledPanel);
        m_field->setPlaceholderText(tr("Go to lane"));
        m_field->setAccessibleName(tr("Go to lane"));
        m_list->setAccessibleName(tr("Matching lanes"));
        m_list->setFocusPolicy(Qt::NoFocus);
        auto *layout = new QVBoxLayout(this);
        layout->setContentsMargins(6, 6, 6, 6);
        layout->addWidget(m_field);
        layout->addWidget(m_list);
        connect(m_field, &QLineEdit::textChanged, this, &LaneFinder::list);
        connect(m_field, &QLineEdit::returnPressed, this, &LaneFinder::go);
        connect(m_list, &QListWidget::itemClicked, this, &LaneFinder::go);
        list({});
        m_field->setFocus();
    }

protected:
    void keyPressEvent(QKeyEvent *event) override
    {
        const int step = event->key() == Qt::Key_Down ? 1 : event->key() == Qt::Key_Up ? -1 : 0;
        if (step == 0)
            QFrame::keyPressEvent(event);
        else if (m_list->item(m_list->currentRow() + step) != nullptr)
            m_list->setCurrentRow(m_list->currentRow() + step);
    }

private:
    void list(const QString &text)
    {
        const Trace &trace = m_viewport.trace();
        const LaneFilter filter(trace, text);
        m_list->clear();
        for (LaneId lane = 0; lane < trace.lanes.size() && m_list->count() < mostLanesOffered; ++lane) {
            if (filter.passes(lane))
                (new QListWidgetItem(plainText(trace.lanes[lane].label), m_list))->setData(Qt::UserRole, lane);
        }
        m_list->setCurrentRow(0);
    }

    void go()
    {
        if (const QListWidgetItem *item = m_list->currentItem()) {
            const TimeRange visible = m_viewport.state().visible;
            m_viewport.revealTime(visible.begin, item->data(Qt::UserRole).toUInt());
            m_viewport.setHover({});
            close();
        }
    }

    Viewport &m_viewport;
    QLineEdit *m_field;
    QListWidget *m_list;
};

} // namespace

void showLaneFinder(LaneCanvas &canvas)
{
    auto *finder = new LaneFinder(canvas);
    finder->setGeometry({canvas.mapToGlobal(QPoint(4, 4)), QSize(340, 300)});
    finder->show();
}

} // namespace wideshot
