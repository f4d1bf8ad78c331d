#include "views/panel/discard.h"

#include <QThreadPool>

namespace wideshot {

void runInBackground(std::function<void()> work)
{
    QThreadPool::globalInstance()->start(std::move(work));
}

} // namespace wideshot
