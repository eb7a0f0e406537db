#pragma once

#include "compiler/compilation.h"
#include "npu/disassembly.h"

#include <QAbstractItemModel>

namespace weir::ui {

struct CommandFilter {
    std::optional<analyse::StepKind> kind;
    QString query; ///< "0x1f40" finds what touches that address; anything else finds layers.
};

/// One row for each step, with its register writes under it. Rows are formatted, and words decoded, only when asked
/// for.
class CommandModel : public QAbstractItemModel {
public:
    enum Column { Step, Command, Start, Layer, Rows, Source, Destination, Size, Note, ColumnCount };

    /// For a wait, a NOP or a CPU operator: what it does, in place of the columns from Rows on.
    static constexpr int sentenceRole = Qt::UserRole;

    void setContent(SharedCompilation compilation, const CommandFilter& filter);

    /// The step that a row is, or belongs to.
    [[nodiscard]] int stepAt(const QModelIndex& index) const;

    /// The row of the last step, up to this one, that passes the filter; or the first row.
    [[nodiscard]] QModelIndex rowNear(int step) const;

    /// The step that the cursor is on, which is marked.
    void setCurrentStep(int step);

    [[nodiscard]] QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    [[nodiscard]] QModelIndex parent(const QModelIndex& child) const override;
    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] bool hasChildren(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    [[nodiscard]] const std::vector<npu::Instruction>& instructionsOf(int step) const;
    [[nodiscard]] QString textOf(const QModelIndex& index) const;
    [[nodiscard]] QString stepText(int index, int column) const;

    SharedCompilation m_compilation;
    std::vector<int> m_steps;
    int m_currentStep = analyse::noStep;
    mutable std::map<int, std::vector<npu::Instruction>> m_decoded;
};

} // namespace weir::ui
