#pragma once

#include "ui/views/timeline/track_layout.h"
#include "ui/views/timeline/tracks.h"

#include <QPixmap>

class QScrollBar;

namespace weir::ui {

/// Stacks the tracks under one ruler, each with a header at its left. It keeps their picture, so that a move of the
/// cursor paints only what lies over them.
class TimelinePlot {
public:
    explicit TimelinePlot(const Selection& selection);

    /// The caller gives it a parent.
    [[nodiscard]] QWidget* widget() const { return m_canvas; }

    /// Null for an empty picture. While the selection holds the axes, they only grow.
    void setTracks(std::unique_ptr<Tracks> tracks);
    [[nodiscard]] const Tracks* tracks() const { return m_tracks.get(); }

    [[nodiscard]] Interval<double> wholeRange() const { return {0, m_length}; }
    [[nodiscard]] Interval<double> visibleRange() const;

    /// A change shows at the next redraw().
    [[nodiscard]] TrackLayout& layout() { return m_layout; }
    [[nodiscard]] const TrackLayout& layout() const { return m_layout; }

    /// From the widget's coordinates to the layout's.
    [[nodiscard]] int layoutY(int y) const;
    [[nodiscard]] bool isOnHeader(QPoint point) const;
    void scrollBy(int pixels);

    /// Takes the visible range from the selection, and paints everything again.
    void redraw();

    /// Paints only the selection, the hover and the cursor again.
    void redrawOverlay();

    /// As vectors, and without the marks that fold tracks.
    void paintOn(QPainter& painter);

private:
    void arrange();
    void paintTracks(QPainter& painter, bool withControls);
    void paintTrack(QPainter& painter, int index, bool withControls);
    [[nodiscard]] double topOf(int index, int height);

    const Selection& m_selection;
    QWidget* m_canvas;
    QScrollBar* m_scrollBar;
    std::unique_ptr<Tracks> m_tracks;
    TrackLayout m_layout;
    QPixmap m_picture;
    double m_length = 1;
    std::map<QString, double> m_tops; ///< Of each chart and map, by its title.
};

} // namespace weir::ui
