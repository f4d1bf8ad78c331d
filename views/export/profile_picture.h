#pragma once

#include "model/types.h"

#include <QSize>

#include <optional>
#include <stop_token>

class QPainter;

namespace wideshot {

struct ViewState;

// A bar for each name, of all or of `names`, the most exclusive time in the state's scope first, as many as fit.
void paintProfilePicture(QPainter &painter, const ViewState &state, QSize size, const std::optional<NameSet> &names,
                         const std::stop_token &stop);

} // namespace wideshot
