#pragma once

#include "analyse/family.h"
#include "analyse/memory.h"

#include <QColor>
#include <QRectF>

class QFontMetricsF;
class QPainter;

namespace weir::ui {

[[nodiscard]] QColor colourOf(analyse::Band band);
[[nodiscard]] QColor colourOf(program::BufferKind kind);
[[nodiscard]] QColor colourOf(analyse::Family family);
[[nodiscard]] QColor colourOf(analyse::StallCause cause);

/// For weights that are only early: paler than any memory that the schedule needs.
[[nodiscard]] QColor prefetchColour();

/// The colour, or for odd `turn` a paler one of the same hue, to tell neighbours apart.
[[nodiscard]] QColor shadeOf(const QColor& colour, int turn);

void fillAll(QPainter& painter, const std::vector<QRect>& boxes, const QColor& colour);

/// Pale, and hatched in the colour of the cause.
void paintStalls(QPainter& painter, const std::vector<QRect>& boxes, analyse::StallCause cause);

/// Diagonal lines over what is there. Crossed ones mean an error.
void hatch(QPainter& painter, const QRectF& area, const QColor& colour, bool crossed = false);

/// Dots over what is there. They mean shared storage.
void stipple(QPainter& painter, const QRect& area, const QColor& colour);

/// One line of text, elided in the middle. Draws nothing if too little of it would fit.
void drawElided(QPainter& painter, const QRectF& area, const QString& text, const QColor& colour,
                Qt::Alignment alignment = Qt::AlignLeft);

/// Without kerning, which takes far longer to work out than the rest.
[[nodiscard]] double quickWidthOf(const QString& text, const QFontMetricsF& metrics);

/// The first of some texts, each shorter than the last, that fits; or none.
void drawFitting(QPainter& painter, const QRectF& area, const QStringList& texts, const QColor& colour,
                 Qt::Alignment alignment = Qt::AlignLeft);

/// Text on a rounded patch that has one corner or edge, chosen by `side`, at `anchor`, and stays within `bounds`.
QRect drawChip(QPainter& painter, QPoint anchor, Qt::Alignment side, const QRect& bounds, const QString& text,
               const QColor& fill, const QColor& ink);

/// The mark of the selection or, thinner, of what is hovered over.
void drawOutline(QPainter& painter, const QRectF& area, bool selected, double radius = 0);

/// The mark of a layer that the user has constrained.
void drawPinBadge(QPainter& painter, QPointF centre);

/// What an empty view says, in the middle of it.
void drawPlaceholder(QPainter& painter, const QRect& area, const QString& text);

} // namespace weir::ui
