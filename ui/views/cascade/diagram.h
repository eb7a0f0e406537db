#pragma once

#include "analyse/queries.h"
#include "ui/state/selection.h"
#include "ui/views/cascade/row_scale.h"

#include <QRect>

class QPainter;

namespace weir::ui {

/// A slot or a row in one of its states, in the colour of its buffer. Returns the colour for a label on it.
QColor paintSlot(QPainter& painter, const QRect& box, analyse::SlotState state, const QColor& colour);

/// One column for each tensor of a cascade, with its rows running downward and its buffer's slots beneath, and the
/// operations between the columns. The picture is a function of the step alone, so it can be scrubbed backwards.
class CascadeDiagram {
public:
    /// What lies under a point: a subject and, on a tensor, the stripe there.
    struct Hit {
        Subject subject;
        std::optional<analyse::StripeUse> stripe;
    };

    CascadeDiagram(SharedCompilation compilation, CascadeId cascade);

    [[nodiscard]] CascadeId cascade() const { return m_cascade; }
    [[nodiscard]] bool hasColumn(BufferId buffer) const { return m_columnOf.contains(buffer); }
    [[nodiscard]] int leastWidth() const;
    [[nodiscard]] int leastHeightFor(int width) const;
    void setSize(QSize size);

    /// The step that is drawn: one of the cascade's, and at first its middle.
    [[nodiscard]] int step() const { return m_step; }
    void setStep(int step);

    /// A line for each layer that runs otherwise than the model has it. Its title has an asterisk.
    [[nodiscard]] const QStringList& notes() const { return m_notes; }

    /// `needed` are the rows to mark as those that a hovered stripe depends on.
    void paint(QPainter& painter, const QRect& exposed, const Selection& selection,
               const std::vector<program::Access>& needed) const;
    [[nodiscard]] Hit hitAt(QPoint point) const;

    /// Where some rows of a tensor are drawn, and where a slot of its rolling buffer is.
    [[nodiscard]] QRect boxOf(const program::Access& rows) const;
    [[nodiscard]] QRect slotBox(BufferId buffer, int slot) const;

private:
    struct Producer {
        program::OperationId operation;
        std::vector<analyse::StripeUse> stripes;
        QString type; ///< As the model has it.
        bool isRewritten = false;
    };

    struct Column {
        BufferId buffer;
        std::vector<Producer> producers; ///< None for an input of the cascade, and several for a concatenation.
        int rowsAtWork = 0;              ///< The most that it holds, or that a stripe touches.
        RowScale scale;
    };

    [[nodiscard]] const analyse::Analysis& analysis() const { return m_compilation->analysis; }
    [[nodiscard]] int mostSlots() const;
    [[nodiscard]] int pitchFor(int width) const;
    [[nodiscard]] int slotsInLine(int pitch) const;
    [[nodiscard]] int slotLines(int pitch) const { return ceilDiv(mostSlots(), slotsInLine(pitch)); }
    [[nodiscard]] int focusOf(const Column& column) const;
    void addProducer(program::OperationId operation);
    [[nodiscard]] int centreOf(int column) const;
    [[nodiscard]] QRect operationBox(int column) const;
    [[nodiscard]] QRect captionBox(int column) const;
    [[nodiscard]] const Producer& producerAt(const Column& column, int step) const;

    [[nodiscard]] QStringList titlesOf(const Column& column, const Producer& shown) const;

    void paintFlow(QPainter& painter, const analyse::StripeUse& stripe, bool isActive) const;
    void paintOperation(QPainter& painter, int column, const Selection& selection) const;
    void paintTensor(QPainter& painter, const Column& column, int step, const std::vector<analyse::Slot>& slots) const;
    void paintMagnifier(QPainter& painter, const Column& column) const;
    void paintSlots(QPainter& painter, const QRect& exposed, int column, const std::vector<analyse::Slot>& slots) const;
    void paintCaption(QPainter& painter, int column) const;
    void paintNeeded(QPainter& painter, const program::Access& rows) const;

    SharedCompilation m_compilation;
    CascadeId m_cascade;
    std::vector<Column> m_columns;
    std::map<BufferId, int> m_columnOf;
    int m_line;
    int m_step = 0;
    QStringList m_notes;
    QSize m_slotSize; ///< With room for the highest row that a slot holds, and a gap.
    int m_pitch = 0;
    int m_left = 0;
    Range m_tensorBand; ///< Rows of pixels.
    Range m_slotBand;
};

} // namespace weir::ui
