#pragma once

#include "ui/theme/theme.h"

#include <QWidget>

namespace weir::ui {

void paintCard(QPainter& painter, const QRect& area, const QColor& fill, const QColor& outline);

/// A rounded panel on a page.
class Card : public QWidget {
public:
    Card();

    /// Around `content`. With a `title`, it has a heading, which follows the content's window title.
    explicit Card(QWidget* content, const QString& title = {});

    /// Null for none.
    void setTint(QColor Colours::* colour);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QColor Colours::* m_tint = nullptr;
};

} // namespace weir::ui
