#pragma once

#include "ui/state/workspace.h"

#include <QAbstractListModel>
#include <QColor>
#include <QIcon>
#include <QListView>

namespace weir::ui {

/// One line of a sheet, or a few. Every text is plain.
struct SheetRow {
    enum class Style {
        Title,     ///< `text` large, `value` at the right, and `detail` under them.
        Heading,   ///< The same, smaller, after a rule.
        Property,  ///< `text` faint, with `value` at the right.
        Item,      ///< `text` and `value`, with `detail` under them.
        Total,     ///< The same in bold, under a line.
        Case,      ///< `text`, then `detail` beside it.
        Paragraph, ///< `text`, wrapped.
        Bar,       ///< `parts` side by side.
        Meter,     ///< A property, over a thin bar of `parts`.
    };

    struct Part {
        QColor colour;
        double share = 0;
    };

    Style style = Style::Property;
    QString text;
    QString value;
    QString detail;
    Subject link; ///< What a click selects.
    QString toolTip;
    QColor swatch;
    QIcon icon;
    std::vector<Part> parts;
    int indent = 0;
};

using SheetRows = std::vector<SheetRow>;

class SheetModel : public QAbstractListModel {
public:
    using QAbstractListModel::QAbstractListModel;

    [[nodiscard]] const SheetRows& rows() const { return m_rows; }

    /// Replaces the rows from `first` on.
    void replace(int first, SheetRows rows);

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

private:
    SheetRows m_rows;
};

/// A page of facts whose lines lead, by a click or Enter, to their causes. Ctrl+C copies it all.
class PropertySheet : public QListView {
public:
    explicit PropertySheet(Workspace& workspace);

    [[nodiscard]] SheetModel& content() { return m_model; }
    void setPlaceholder(const QString& text) { m_placeholder = text; }

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    [[nodiscard]] Subject linkAt(const QModelIndex& index) const;
    void follow(const QModelIndex& index);
    void copy() const;

    Workspace& m_workspace;
    SheetModel m_model;
    QString m_placeholder;
};

} // namespace weir::ui
