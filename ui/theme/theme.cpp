#include "ui/theme/theme.h"

#include "ui/theme/desktop_scheme.h"
#include "ui/theme/style.h"

#include <QApplication>
#include <QDBusConnection>
#include <QFontDatabase>
#include <QFontInfo>
#include <QFontMetricsF>
#include <QPalette>
#include <QStyle>
#include <QToolTip>

#include <algorithm>
#include <array>
#include <cmath>

namespace weir::ui {
namespace {

Colours coloursFor(bool dark)
{
    const auto pick = [dark](QRgb onLight, QRgb onDark) { return QColor(dark ? onDark : onLight); };
    return {.isDark = dark,
            .background = pick(0xFFFFFF, 0x1B1E23),
            .panel = pick(0xF3F5F7, 0x252930),
            .text = pick(0x1F2328, 0xE6EDF3),
            .mutedText = pick(0x59636E, 0x9DA7B3),
            .border = pick(0xC9D1D9, 0x444B55),
            .grid = pick(0xE9EDF1, 0x2C3139),
            .highlight = pick(0xCFE5F7, 0x27496B),
            .featureMap = pick(0x0072B2, 0x56B4E9),
            .rolling = QColor(0x009E73),
            .weights = QColor(0xE69F00),
            .modelIo = QColor(0xCC79A7),
            .cpu = QColor(0x999999),
            .error = QColor(0xD55E00)};
}

QColor blend(const QColor& from, const QColor& to, double share)
{
    const auto mix = [share](int a, int b) { return static_cast<int>(std::lround(a + (b - a) * share)); };
    return {mix(from.red(), to.red()), mix(from.green(), to.green()), mix(from.blue(), to.blue())};
}

QPalette paletteFor(const Colours& c)
{
    QPalette palette(c.isDark ? c.panel.lighter(125) : c.panel, c.panel);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, c.text);
        palette.setColor(QPalette::Disabled, role, blend(c.panel, c.text, 0.45));
    }
    palette.setColor(QPalette::Base, c.background);
    palette.setColor(QPalette::AlternateBase, blend(c.background, c.panel, 0.55));
    palette.setColor(QPalette::ToolTipBase, c.panel);
    palette.setColor(QPalette::PlaceholderText, c.mutedText);
    palette.setColor(QPalette::Disabled, QPalette::PlaceholderText, blend(c.panel, c.text, 0.35));
    palette.setColor(QPalette::Highlight, c.highlight);
    palette.setColor(QPalette::Link, c.featureMap);
    palette.setColor(QPalette::LinkVisited, c.featureMap);
    palette.setColor(QPalette::Mid, c.border);
    return palette;
}

/// DejaVu is what fontconfig falls back on where no desktop has chosen a font, and it is too wide for dense views.
QFont preferring(QFont font, const QString& family)
{
    if (QFontInfo(font).family().startsWith("DejaVu") && QFontDatabase::hasFamily(family)) {
        font.setFamily(family);
        // Both would otherwise join characters, and turn the x of an address into a multiplication sign.
        font.setStyleStrategy(QFont::PreferNoShaping);
    }
    return font;
}

double luminanceOf(const QColor& colour)
{
    const auto linear = [](double v) { return v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4); };
    return 0.2126 * linear(colour.redF()) + 0.7152 * linear(colour.greenF()) + 0.0722 * linear(colour.blueF());
}

} // namespace

Theme::Theme()
    : m_systemIsDark(QApplication::palette().color(QPalette::Window).lightness() < 128 ||
                     qEnvironmentVariable("GTK_THEME").endsWith("dark", Qt::CaseInsensitive))
{
    QApplication::setStyle(makeStyle());
    QFont font = preferring(QApplication::font(), "Inter");
    font.setPointSizeF(std::max(9.0, font.pointSizeF()));
    QApplication::setFont(font);
    setMode(ThemeMode::System);
}

Theme& Theme::instance()
{
    static Theme theme;
    return theme;
}

void Theme::setMode(ThemeMode mode)
{
    m_mode = mode;
    m_colours = coloursFor(mode == ThemeMode::System ? m_systemIsDark : mode == ThemeMode::Dark);
    const QPalette palette = paletteFor(m_colours);
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
    Q_EMIT changed();
}

void Theme::followDesktop()
{
    const auto* desktop = new DesktopScheme(QDBusConnection::sessionBus(), qApp);
    // A desktop that is dark by its widget theme alone states no preference, so only a change overrides that.
    connect(desktop, &DesktopScheme::changed, this, [this, wasDark = false](bool isDark) mutable {
        if (std::exchange(wasDark, isDark) != isDark) {
            m_systemIsDark = isDark;
            setMode(m_mode);
        }
    });
}

const Colours& colours()
{
    return Theme::instance().colours();
}

QColor labelColourOn(const QColor& fill)
{
    // Where the contrast with black equals the contrast with white.
    constexpr double turningPoint = 0.179;
    return luminanceOf(fill) > turningPoint ? Qt::black : Qt::white;
}

QColor tint(const QColor& colour, double share)
{
    return blend(colours().background, colour, share);
}

QColor heatColour(double heat)
{
    static constexpr std::array<QRgb, 9> stops = {0x00224E, 0x1A386F, 0x434E6C, 0x61656F, 0x7D7C78,
                                                  0x9B9476, 0xBCAE6C, 0xDEC958, 0xFEE838};
    const double place = std::clamp(heat, 0.0, 1.0) * (stops.size() - 1);
    const auto below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    return blend(QColor(stops[below]), QColor(stops[below + 1]), place - static_cast<double>(below));
}

QFont monoFont()
{
    static const QFont font = [] {
        QFont fixed("monospace");
        fixed.setStyleHint(QFont::Monospace);
        fixed.setPointSizeF(QApplication::font().pointSizeF());
        return preferring(fixed, "JetBrains Mono");
    }();
    return font;
}

QFont numberFont()
{
    static const bool tabular = [] {
        const QFontMetricsF metrics(QApplication::font());
        return qFuzzyCompare(metrics.horizontalAdvance("1111"), metrics.horizontalAdvance("0000"));
    }();
    return tabular ? QApplication::font() : monoFont();
}

QFont smallFont()
{
    QFont font = QApplication::font();
    font.setPointSizeF(font.pointSizeF() * 0.86);
    return font;
}

QFont boldFont(double scale)
{
    QFont font = QApplication::font();
    font.setWeight(QFont::DemiBold);
    font.setPointSizeF(font.pointSizeF() * scale);
    return font;
}

} // namespace weir::ui
