#pragma once

#include "ui/state/tuner.h"

#include <QWidget>

class QButtonGroup;
class QLabel;
class QLineEdit;

namespace weir::ui {

/// The limit as a slider and a field, and the strategy.
class LimitRow : public QWidget {
public:
    explicit LimitRow(Tuner& tuner);

private:
    void addStrategies();
    void refresh();
    void echo(const QString& text);
    void applyField();

    Tuner& m_tuner;
    QLabel* m_title;
    QLineEdit* m_field;
    QLabel* m_echo;
    QButtonGroup* m_strategies;
};

} // namespace weir::ui
