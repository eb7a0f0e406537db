#include "ui/theme/style.h"

#include "ui/theme/theme.h"

#include <QPainter>
#include <QProxyStyle>
#include <QScopedValueRollback>
#include <QStyleOption>

namespace weir::ui {
namespace {

class ClearFusion : public QProxyStyle {
public:
    ClearFusion() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override
    {
        // Options come in many types, so the palette is changed in place and put back.
        QPalette& palette = const_cast<QStyleOption*>(option)->palette;
        const QScopedValueRollback restore(palette);
        if (element == PE_PanelButtonCommand && option->state.testFlag(State_On)) {
            palette.setColor(QPalette::Button, colours().highlight.lighter(colours().isDark ? 135 : 104));
        }
        if (colours().isDark && (element == PE_FrameLineEdit || element == PE_IndicatorCheckBox)) {
            // Fusion makes outlines by darkening this colour.
            palette.setColor(QPalette::Window, colours().border.lighter(170));
        }
        QProxyStyle::drawPrimitive(element, option, painter, widget);
    }

    void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override
    {
        QPalette& palette = const_cast<QStyleOption*>(option)->palette;
        const QScopedValueRollback restore(palette);
        if (element == CE_ProgressBarContents) {
            // The highlight is for text to stand on, and too pale for a bar.
            palette.setColor(QPalette::Highlight, tint(colours().featureMap, 0.6));
        }
        QProxyStyle::drawControl(element, option, painter, widget);
    }

    void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                            const QWidget* widget) const override
    {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
        if (control == CC_ScrollBar && !colours().isDark) {
            // Fusion's handle is paler than its groove, which is then taken for the handle.
            painter->fillRect(subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(3, 3, -3, -3),
                              colours().border);
        }
    }

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* extra) const override
    {
        return hint == SH_DialogButtonBox_ButtonsHaveIcons ? 0 : QProxyStyle::styleHint(hint, option, widget, extra);
    }
};

} // namespace

QStyle* makeStyle()
{
    return new ClearFusion;
}

} // namespace weir::ui
