#pragma once

#include "report/headline.h"
#include "ui/state/tuner.h"

#include <QAbstractButton>

namespace weir::ui {

class BudgetField;

/// SRAM, time or flash against its budget, and against the baseline. A click shows what takes the most of it.
class FigureCard : public QAbstractButton {
public:
    FigureCard(Tuner& tuner, Resource resource);

    /// Such as "-1.5 KiB". Empty without a baseline.
    [[nodiscard]] const QString& change() const { return m_change; }

    [[nodiscard]] QSize sizeHint() const override;
    [[nodiscard]] QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] QRect valueRow() const;
    void refresh();
    void showCause();
    void paintValue(QPainter& painter) const;
    void paintBar(QPainter& painter) const;

    Tuner& m_tuner;
    Resource m_resource;
    BudgetField* m_field;
    report::HeadlineFigure m_figure;
    std::optional<double> m_budget;
    QString m_change;
    bool m_isOver = false;
    bool m_isMeasured = false;
};

} // namespace weir::ui
