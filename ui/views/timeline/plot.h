#pragma once

#include "ui/views/timeline/tracks.h"

class QCPAxisRect;
class QCustomPlot;

namespace weir::ui {

/// Puts the tracks on the axes of one plot, under one ruler. It keeps QCustomPlot's large header to itself.
class TimelinePlot {
public:
    explicit TimelinePlot(const Selection& selection);

    /// The caller gives it a parent.
    [[nodiscard]] QWidget* widget() const;

    /// Null for an empty picture. While the selection holds the axes, they only grow.
    void setTracks(std::unique_ptr<Tracks> tracks);
    [[nodiscard]] const Tracks* tracks() const { return m_tracks.get(); }

    [[nodiscard]] Interval<double> wholeRange() const { return {0, m_length}; }
    [[nodiscard]] Interval<double> visibleRange() const;

    /// Takes the visible range from the selection, and paints everything again.
    void redraw();

    /// Paints only the selection, the hover and the cursor again.
    void redrawOverlay();

    /// As vectors.
    void paintOn(QPainter& painter);

private:
    void buildAxes();
    QCPAxisRect* addRect(const QString& title);
    void fitAxes();

    const Selection& m_selection;
    QCustomPlot* m_plot;
    std::unique_ptr<Tracks> m_tracks;
    double m_length = 1;
    std::vector<double> m_tops; ///< Of each memory's chart and map.
    QColor m_builtFor;          ///< The theme's background when the axes were built.
};

} // namespace weir::ui
