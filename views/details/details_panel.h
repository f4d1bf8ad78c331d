#pragma once

#include "views/details/details.h"
#include "views/panel/panel.h"
#include "views/table/table_arrangement.h"

class QTextBrowser;

namespace wideshot {

// All about the selection, or else about the run. Its text can be selected and copied, and its links lead on.
class DetailsPanel : public Panel
{
    Q_OBJECT

public:
    explicit DetailsPanel(Viewport &viewport);

protected:
    void refresh() override;

private:
    void describe(const ViewState &state, bool findsWaits);
    void present(Details details, std::shared_ptr<const Trace> trace);
    void follow(const QUrl &address);
    void showMenu(QPoint position);

    QTextBrowser *m_text;
    Details m_details;
    std::shared_ptr<const Trace> m_trace; // of the details
    QString m_html;
    std::vector<Selection> m_links; // an anchor's address is a place in this list
};

} // namespace wideshot
