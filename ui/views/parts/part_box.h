#pragma once

#include "ui/state/document.h"

#include <QComboBox>

namespace weir::ui {

/// Chooses a method of an ExecuTorch program, or one of its delegates. It is hidden for any other file.
class PartBox : public QComboBox {
public:
    explicit PartBox(Document& document);

private:
    void refresh();

    Document& m_document;
    std::vector<pte::Part> m_parts; ///< One for each entry.
};

} // namespace weir::ui
