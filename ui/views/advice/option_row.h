#pragma once

#include "advise/advice.h"

#include <QWidget>

class QAbstractButton;

namespace weir::ui {

/// One ranked change: what it is, what it gives beside the present figures, and what it asks.
class OptionRow : public QWidget {
public:
    /// `rank` starts from 1.
    OptionRow(int rank, const advise::Option& option, const advise::Option& present);

    [[nodiscard]] QAbstractButton* applyButton() const { return m_apply; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QAbstractButton* m_apply;
};

} // namespace weir::ui
