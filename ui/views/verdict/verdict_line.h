#pragma once

#include "ui/state/tuner.h"

#include <QWidget>

class QBoxLayout;
class QLabel;
class QToolButton;

namespace weir::ui {

/// Whether the model fits, and what it costs. A click on a figure shows its cause.
class VerdictLine : public QWidget {
public:
    explicit VerdictLine(Tuner& tuner);

private:
    /// A figure, and its difference from the baseline's.
    struct Figure {
        QToolButton* button = nullptr;
        QLabel* difference = nullptr;
    };

    Figure addFigure(const char* key, const std::function<void()>& showCause);
    void refresh();
    void showMemory(const Compilation& compilation);
    void showCosts(const Compilation& compilation);
    void showDifferences(const Compilation& compilation);
    void showOtherModes(const Compilation& compilation);

    Tuner& m_tuner;
    QBoxLayout* m_row;
    std::map<std::string, Figure> m_figures; ///< By the keys of a comparison's totals.
    QLabel* m_remark;
    QToolButton* m_otherMode;
    std::string m_fittingMode;
};

} // namespace weir::ui
