#pragma once

#include "ui/views/timeline/plot.h"
#include "ui/widgets/view.h"

class QComboBox;
class QHelpEvent;

namespace weir::ui {

class Legend;

/// Where does the time go, and what sets the peak?
class TimelineView : public View {
public:
    explicit TimelineView(Workspace& workspace);
    ~TimelineView() override;

    /// Zooming and panning, for the window's menu.
    [[nodiscard]] const QList<QAction*>& navigation() const { return m_navigation; }
    [[nodiscard]] const TimelinePlot& plot() const { return m_plot; }

    void paintPicture(QPainter& painter) override;
    [[nodiscard]] QSize pictureSize() const override;

protected:
    void showCompilation() override;
    void showSelection() override;
    void showHover() override;
    void showCursor() override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    enum class Gesture { None, Click, Scrub, Measure, Pan, Resize };

    QAction* addNavigation(const QString& text, const QString& key, const QString& icon,
                           const std::function<void()>& act);
    void showAxis();
    void showLegend();

    [[nodiscard]] double xAt(QPoint point) const;
    [[nodiscard]] double zoomCentre() const;
    void setRange(Interval<double> range);
    void zoom(double factor, double centre);
    void pan(double share);
    void fit(Range steps);

    void onPress(const QMouseEvent& event);
    void onHeaderPress(const QMouseEvent& event);
    void showTrackMenu(QPoint globalPosition);
    void onMove(const QMouseEvent& event);
    void onRelease(const QMouseEvent& event);
    void onWheel(const QWheelEvent& event);
    void showToolTip(const QHelpEvent& event);

    TimelinePlot m_plot;
    Legend* m_legend;
    QComboBox* m_axisBox;
    QList<QAction*> m_navigation;
    Gesture m_gesture = Gesture::None;
    QPoint m_pressedAt;
    double m_pressedX = 0;
    int m_resizedRow = -1;
    double m_followed = -1; ///< Where the cursor was last shown; negative after a recompile, which never pans.
};

} // namespace weir::ui
