#pragma once

#include "ui/theme/theme.h"

#include <QToolButton>

namespace weir::ui {

/// A button in the theme's own colours.
class FlatButton : public QToolButton {
public:
    enum class Look {
        Primary, ///< Filled: the one thing to do next.
        Outline,
        Link,
        Segment, ///< One of a row, of which one is checked.
    };

    explicit FlatButton(Look look, const QString& text = {});

    /// One of resources/icons/bootstrap.txt, before the text.
    void setGlyph(const QString& name, QColor Colours::* colour);

    [[nodiscard]] QSize sizeHint() const override;
    [[nodiscard]] QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    [[nodiscard]] int contentWidth() const;
    [[nodiscard]] QColor fill() const;
    [[nodiscard]] QColor ink() const;

    Look m_look;
    QIcon m_glyph;
};

} // namespace weir::ui
