#include "ui/widgets/property_sheet.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"

#include <QApplication>
#include <QClipboard>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QStyledItemDelegate>

namespace weir::ui {
namespace {

using Style = SheetRow::Style;

/// Where the parts of a row go, from its top left corner.
struct RowShape {
    QFont font;
    QRect mark;
    QRect text;
    QRect value;
    QRect detail;
    int height = 0;
};

int wrappedHeight(const QString& text, int width)
{
    const QFontMetrics metrics(QApplication::font());
    return text.isEmpty() ? 0 : metrics.boundingRect(0, 0, width, 0, Qt::TextWordWrap, text).height();
}

bool isLabelled(const SheetRow& row)
{
    return row.style == Style::Property || row.style == Style::Meter;
}

RowShape shapeOf(const SheetRow& row, int width)
{
    const bool isHead = row.style == Style::Title || row.style == Style::Heading;
    RowShape shape;
    shape.font = row.style == Style::Title ? boldFont(1.2) : isHead || row.style == Style::Total ? boldFont() : QFont();
    const QFontMetrics metrics(shape.font);
    const int top = row.style == Style::Heading ? 14
                    : row.style == Style::Title ? 8
                    : row.style == Style::Total ? 5
                                                : 2;
    QRect line(10 + row.indent, top, width - 20 - row.indent, metrics.height());
    if (row.swatch.isValid() || !row.icon.isNull()) {
        const int side = row.icon.isNull() ? 9 : 14;
        shape.mark = {line.left(), line.top() + (line.height() - side + 1) / 2, side, side};
        line.setLeft(shape.mark.right() + 7);
    }
    const int least = isLabelled(row) ? metrics.horizontalAdvance(row.text) + 12 : line.width() / 3;
    const int valueWidth = std::min(metrics.horizontalAdvance(row.value) + 2, line.width() - least);
    shape.value = line.adjusted(line.width() - valueWidth, 0, 0, 0);
    shape.text = line.adjusted(0, 0, row.value.isEmpty() ? 0 : -valueWidth - 8, 0);
    shape.detail = {line.left(), line.bottom() + 1, line.width(), 0};
    if (row.style == Style::Case) {
        shape.text.setWidth(std::min(190, line.width() / 3));
        shape.detail.setCoords(shape.text.right() + 10, top, shape.value.left() - 6, top);
    } else if (row.style == Style::Paragraph) {
        shape.text.setHeight(wrappedHeight(row.text, shape.text.width()));
    }
    shape.detail.setHeight(row.style == Style::Meter ? 6 : wrappedHeight(row.detail, shape.detail.width()));
    shape.height = std::max(shape.text.bottom(), shape.detail.bottom()) + (isHead ? 5 : 3);
    return shape;
}

void paintParts(QPainter& painter, const QRect& area, const std::vector<SheetRow::Part>& parts)
{
    painter.fillRect(area, colours().grid);
    double done = 0;
    for (const SheetRow::Part& part : parts) {
        const int left = qRound(area.width() * done);
        done = std::min(1.0, done + part.share);
        const int width = qRound(area.width() * done) - left;
        painter.fillRect(area.left() + left, area.top(), width > 2 ? width - 1 : width, area.height(), part.colour);
    }
}

void paintRow(QPainter& painter, const SheetRow& row, int width, bool isFirst)
{
    const Colours& c = colours();
    const RowShape shape = shapeOf(row, width);
    if (row.style == Style::Total || (row.style == Style::Heading && !isFirst)) {
        painter.fillRect(10, row.style == Style::Total ? 2 : 7, width - 20, 1,
                         row.style == Style::Total ? c.border : c.grid);
    }
    if (row.swatch.isValid()) {
        painter.fillRect(shape.mark, row.swatch);
    }
    row.icon.paint(&painter, shape.mark);

    const bool isLink = row.link.index() != 0;
    const bool isProperty = isLabelled(row);
    painter.setFont(shape.font);
    if (row.style == Style::Meter) {
        paintParts(painter, shape.detail.adjusted(0, 1, 0, 0), row.parts);
    }
    if (row.style == Style::Bar) {
        paintParts(painter, shape.text.adjusted(0, 2, 0, -2), row.parts);
    } else if (row.style == Style::Paragraph) {
        painter.setPen(c.text);
        painter.drawText(shape.text, Qt::TextWordWrap, row.text);
    } else {
        drawElided(painter, shape.text, row.text, isProperty ? c.mutedText : isLink ? c.featureMap : c.text);
    }
    drawElided(painter, shape.value, row.value, isProperty && isLink ? c.featureMap : c.text, Qt::AlignRight);
    painter.setFont(QApplication::font());
    painter.setPen(row.style == Style::Case ? c.text : c.mutedText);
    painter.drawText(shape.detail, Qt::TextWordWrap, row.detail);
}

class SheetDelegate : public QStyledItemDelegate {
public:
    SheetDelegate(PropertySheet* sheet, const Selection& selection)
        : QStyledItemDelegate(sheet), m_sheet(sheet), m_selection(selection)
    {
    }

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& index) const override
    {
        const int width = m_sheet->viewport()->width();
        return {width, shapeOf(m_sheet->content().rows()[index.row()], width).height};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const SheetRow& row = m_sheet->content().rows()[index.row()];
        const bool isLink = row.link.index() != 0;
        if (isLink && row.link == m_selection.selected().subject()) {
            painter->fillRect(option.rect, colours().highlight);
        } else if ((isLink && row.link == m_selection.hovered().subject()) ||
                   (option.state.testFlag(QStyle::State_HasFocus) &&
                    m_sheet->window()->testAttribute(Qt::WA_KeyboardFocusChange))) {
            painter->fillRect(option.rect, tint(colours().highlight, 0.45));
        }
        painter->save();
        painter->translate(option.rect.topLeft());
        paintRow(*painter, row, m_sheet->viewport()->width(), index.row() == 0);
        painter->restore();
    }

private:
    PropertySheet* m_sheet;
    const Selection& m_selection;
};

} // namespace

void SheetModel::replace(int first, SheetRows rows)
{
    if (first < rowCount()) {
        beginRemoveRows({}, first, rowCount() - 1);
        m_rows.resize(first);
        endRemoveRows();
    }
    if (!rows.empty()) {
        beginInsertRows({}, rowCount(), rowCount() + static_cast<int>(rows.size()) - 1);
        std::move(rows.begin(), rows.end(), std::back_inserter(m_rows));
        endInsertRows();
    }
}

int SheetModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

QVariant SheetModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole)) {
        return {};
    }
    const SheetRow& row = m_rows[index.row()];
    QStringList parts = {row.text, row.value, row.detail};
    parts.removeAll(QString());
    if (role == Qt::DisplayRole) {
        return parts.join('\t');
    }
    return plainToolTip(row.toolTip.isEmpty() && row.style != Style::Paragraph ? parts.join('\n') : row.toolTip);
}

PropertySheet::PropertySheet(Workspace& workspace) : m_workspace(workspace)
{
    setModel(&m_model);
    setItemDelegate(new SheetDelegate(this, workspace.selection()));
    setFrameShape(NoFrame);
    setSelectionMode(NoSelection);
    setResizeMode(Adjust);
    setWordWrap(true);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMouseTracking(true);
    connect(this, &QListView::clicked, this, &PropertySheet::follow);
    for (const auto signal : {&Selection::selectedChanged, &Selection::hoveredChanged}) {
        connect(&workspace.selection(), signal, viewport(), qOverload<>(&QWidget::update));
    }
}

Subject PropertySheet::linkAt(const QModelIndex& index) const
{
    return index.isValid() ? m_model.rows()[index.row()].link : Subject();
}

void PropertySheet::follow(const QModelIndex& index)
{
    if (const Subject link = linkAt(index); link.index() != 0) {
        // A buffer is usually looked at for what it holds just then.
        m_workspace.selection().select(link, std::holds_alternative<BufferId>(link));
    }
}

void PropertySheet::copy() const
{
    QStringList lines;
    for (int row = 0; row < m_model.rowCount(); ++row) {
        lines << m_model.index(row).data().toString();
    }
    lines.removeAll(QString());
    QApplication::clipboard()->setText(lines.join('\n') + '\n');
}

void PropertySheet::keyPressEvent(QKeyEvent* event)
{
    if (event->matches(QKeySequence::Copy)) {
        copy();
    } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        follow(currentIndex());
    } else {
        window()->setAttribute(Qt::WA_KeyboardFocusChange);
        QListView::keyPressEvent(event);
    }
}

void PropertySheet::mouseMoveEvent(QMouseEvent* event)
{
    const Subject link = linkAt(indexAt(event->pos()));
    viewport()->setCursor(link.index() != 0 ? Qt::PointingHandCursor : Qt::ArrowCursor);
    m_workspace.selection().hover(link);
}

void PropertySheet::leaveEvent(QEvent* /*event*/)
{
    m_workspace.selection().hover({});
}

void PropertySheet::contextMenuEvent(QContextMenuEvent* event)
{
    const Subject link = linkAt(indexAt(event->pos()));
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    m_workspace.fillMenu(*menu, link.index() != 0 ? link : m_workspace.selection().selected().subject());
    menu->addAction("Copy all as text", this, &PropertySheet::copy);
    connect(&m_workspace.document(), &Document::compilationChanged, menu, &QMenu::close);
    menu->popup(event->globalPos());
}

void PropertySheet::paintEvent(QPaintEvent* event)
{
    // A list paints nothing while its layout is pending, which would flicker as the cursor moves.
    executeDelayedItemsLayout();
    QListView::paintEvent(event);
    if (m_model.rows().empty()) {
        QPainter painter(viewport());
        drawPlaceholder(painter, viewport()->rect(), m_placeholder);
    }
}

} // namespace weir::ui
