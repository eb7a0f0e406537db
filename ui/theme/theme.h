#pragma once

#include <QBrush>
#include <QColor>
#include <QFont>
#include <QIcon>
#include <QObject>

namespace weir::ui {

enum class ThemeMode { System, Light, Dark };

/// A colour means the same in every view. The hues are Okabe and Ito's, which colour-blind readers can tell apart.
struct Colours {
    bool isDark = false;
    QColor background;
    QColor panel; ///< Bars and headers.
    QColor text;
    QColor mutedText;
    QColor border;
    QColor grid;
    QColor highlight; ///< Behind a selected row.

    QColor featureMap; ///< Also kernels and links.
    QColor rolling;    ///< Also cascades, and good news.
    QColor weights;    ///< Also DMA, and warnings.
    QColor modelIo;
    QColor cpu;
    QColor error; ///< Also what is over the limit.
};

/// The application's palette and fonts. A widget that paints with colours() is repainted on a change; one that stores
/// them, as plots do, listens to changed().
class Theme : public QObject {
    Q_OBJECT

public:
    /// The first call styles the application.
    static Theme& instance();

    [[nodiscard]] ThemeMode mode() const { return m_mode; }
    void setMode(ThemeMode mode);

    /// From now on, System means what the desktop prefers, even as that changes.
    void followDesktop();

    [[nodiscard]] const Colours& colours() const { return m_colours; }

Q_SIGNALS:
    void changed();

private:
    Theme();

    bool m_systemIsDark;
    ThemeMode m_mode = ThemeMode::System;
    Colours m_colours;
};

[[nodiscard]] const Colours& colours();

/// Black or white, whichever reads better on `fill`.
[[nodiscard]] QColor labelColourOn(const QColor& fill);

/// `share` of `colour` over the background, but opaque, since translucent fills are ten times slower to paint.
[[nodiscard]] QColor tint(const QColor& colour, double share);

/// Cividis, for 0 to 1.
[[nodiscard]] QColor heatColour(double heat);

/// For addresses and commands.
[[nodiscard]] QFont monoFont();

/// One whose digits all have the same width, for columns of numbers.
[[nodiscard]] QFont numberFont();

[[nodiscard]] QFont boldFont(double scale = 1);

/// For labels that must not compete with what they label.
[[nodiscard]] QFont smallFont();

/// One of resources/icons/bootstrap.txt, in the theme's text colour or in another of its colours.
[[nodiscard]] QIcon themedIcon(const QString& name, QColor Colours::* colour = &Colours::text);

[[nodiscard]] QIcon applicationIcon();

} // namespace weir::ui
