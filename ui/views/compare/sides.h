#pragma once

#include "report/comparison.h"

#include <QString>

namespace weir::ui {

struct NamedCompilation {
    QString name;
    SharedCompilation compilation;
};

/// The baseline, and then a compilation of the document's model.
using Sides = std::array<NamedCompilation, 2>;

} // namespace weir::ui
