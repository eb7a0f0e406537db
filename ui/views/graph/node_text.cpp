#include "ui/views/graph/node_text.h"

#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"

#include <QApplication>
#include <QPainter>

namespace weir::ui {
namespace {

/// From the longest to the shortest.
QStringList spellingsOf(const QString& type)
{
    static const QList<std::pair<QString, QString>> abbreviations = {
        {"depthwise", "dw"},         {"fully_connected", "fc"},
        {"concatenation", "concat"}, {"average_pool", "avgpool"},
        {"max_pool", "maxpool"},     {"batch_matmul", "matmul"},
        {"_nearest_neighbor", ""},   {"_bilinear", ""},
        {"convolution", "conv"},     {"unidirectional_sequence_", ""}};
    QStringList spellings = {type, QString(type).remove("_conv_2d").remove("_2d")};
    QString brief = spellings.back();
    for (const auto& [word, abbreviation] : abbreviations) {
        brief.replace(word, abbreviation);
    }
    spellings << brief << (brief.endsWith("pool") ? "pool" : brief);
    for (qsizetype length = brief.size() - 2; length >= 3; --length) {
        spellings << brief.left(length) + '.';
    }
    return spellings;
}

QRectF lineOf(const QRectF& box, int line, int lines)
{
    const double height = box.height() / lines;
    return {box.left(), box.top() + line * height, box.width(), height};
}

void paintWideText(QPainter& painter, const QRectF& box, const NodeText& text)
{
    painter.setFont(boldFont());
    drawElided(painter, lineOf(box, 0, 2).adjusted(0, 0, -text.badgeRoom, 0), text.title, text.ink);
    painter.setFont(QApplication::font());
    const QRectF lower = lineOf(box, 1, 2);
    const double figureWidth =
        std::min(painter.fontMetrics().horizontalAdvance(text.figure) + 2.0, lower.width() * 0.6);
    drawElided(painter, lower.adjusted(lower.width() - figureWidth, 0, 0, 0), text.figure, text.faintInk,
               Qt::AlignRight);
    drawFitting(painter, lower.adjusted(0, 0, -figureWidth - 4, 0), spellingsOf(text.type), text.faintInk);
}

void paintNarrowText(QPainter& painter, const QRectF& box, const NodeText& text)
{
    const bool hasIndex = text.title.startsWith('#') && text.title.contains(' ');
    const QString index = hasIndex ? text.title.section(' ', 0, 0) + ' ' : QString();
    QStringList headings;
    for (const QString& type : spellingsOf(text.type)) {
        headings << index + type;
    }
    painter.setFont(boldFont());
    drawFitting(painter, lineOf(box, 0, 3), headings << index, text.ink);
    painter.setFont(QApplication::font());
    drawElided(painter, lineOf(box, 1, 3), text.title.mid(index.size()), text.ink);
    drawElided(painter, lineOf(box, 2, 3), QString(text.figure).replace("fused into", "fused:"), text.faintInk);
}

void paintTinyText(QPainter& painter, const QRectF& box, const NodeText& text)
{
    const bool hasIndex = text.title.startsWith('#');
    const QString role = text.type.section(' ', -1);
    painter.setFont(boldFont());
    drawFitting(painter, lineOf(box, 0, 2),
                hasIndex ? QStringList{text.title.section(' ', 0, 0)}
                         : QStringList{role, role.chopped(std::min<qsizetype>(3, role.size()))},
                text.ink, Qt::AlignHCenter);
    painter.setFont(QApplication::font());
    drawFitting(painter, lineOf(box, 1, 2), spellingsOf(text.type.section(' ', 0, 0)), text.faintInk, Qt::AlignHCenter);
}

} // namespace

QSizeF sizeOf(NodeForm form)
{
    const QFontMetrics metrics(QApplication::font());
    const char* widest = form == NodeForm::Wide     ? "depthwise_conv 112×112×96__"
                         : form == NodeForm::Narrow ? "112×112×960__"
                                                    : "#000__";
    return QSizeF(roundDown(metrics.horizontalAdvance(widest), 2),
                  (form == NodeForm::Narrow ? 3 : 2) * metrics.height() + 8);
}

void paintNodeText(QPainter& painter, QRectF box, const NodeText& text)
{
    const auto holds = [&](NodeForm form) {
        return box.width() >= sizeOf(form).width() - 1 && box.height() >= sizeOf(form).height() - 1;
    };
    painter.save();
    if (const double zoom = painter.worldTransform().m11(); zoom > 1 && !holds(NodeForm::Wide)) {
        // Zooming in on a narrow node shows more text, not larger.
        painter.scale(1 / zoom, 1 / zoom);
        box = QRectF(box.topLeft() * zoom, box.size() * zoom);
    }
    if (holds(NodeForm::Wide)) {
        paintWideText(painter, box.adjusted(text.inset, 3, -text.inset, -3), text);
    } else if (holds(NodeForm::Narrow)) {
        paintNarrowText(painter, box.adjusted(text.inset - 2, 3, -3, -3), text);
    } else {
        paintTinyText(painter, box.adjusted(1, 3, -1, -3), text);
    }
    painter.restore();
}

} // namespace weir::ui
