#pragma once

#include "ui/state/tuner.h"

#include <QLineEdit>

namespace weir::ui {

/// The budget for SRAM, time or flash: the board's, unless one is typed. Emptying it goes back to the board's.
class BudgetField : public QLineEdit {
public:
    BudgetField(Tuner& tuner, Resource resource, QWidget* parent);

protected:
    void focusInEvent(QFocusEvent* event) override;

private:
    void refresh();
    void apply();

    Tuner& m_tuner;
    Resource m_resource;
};

} // namespace weir::ui
