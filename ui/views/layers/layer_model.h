#pragma once

#include "board/measurement.h"

#include <QAbstractTableModel>

namespace weir::ui {

/// One row for each layer, or a single row of their totals.
class LayerModel : public QAbstractTableModel {
public:
    enum Column {
        Index,
        Name,
        Type,
        Shape,
        Placement,
        Cascade,
        Live,
        NpuCycles,
        Time,
        Instructions,
        Utilisation,
        Weights,
        Bound,
        WeightFormat,
        Chain,
        Measured,
        EstimatedPart,
        ColumnCount
    };
    enum class Rows { Layers, Totals };

    [[nodiscard]] static bool isNumeric(int column)
    {
        return column == Index || (column >= Live && column <= Weights) || column >= Measured;
    }

    explicit LayerModel(Rows rows) : m_isTotals(rows == Rows::Totals) {}

    /// `measurement` may be null.
    void setCompilation(SharedCompilation compilation, board::SharedMeasurement measurement = {});

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Cell {
        QString text;
        QVariant key; ///< To sort by. Without one, a blank cell comes last.
    };

    [[nodiscard]] Cell cellAt(const analyse::Layer& layer, int row, int column) const;
    [[nodiscard]] Cell timeCell(const analyse::Layer& layer) const;
    [[nodiscard]] Cell measuredCell(int row, int column) const;
    [[nodiscard]] QString measuredToolTip(int row) const;
    [[nodiscard]] QString toolTipAt(const analyse::Layer& layer, int row, int column) const;

    bool m_isTotals;
    SharedCompilation m_compilation;
    board::SharedMeasurement m_measurement;
    analyse::Layer m_totals;
    double m_slowestSeconds = 0;
};

} // namespace weir::ui
