#pragma once

#include "ui/views/timeline/time_axis.h"

#include <QRect>

class QPainter;

namespace weir::ui {

/// How a track's values map to pixels.
struct Viewport {
    QRect area;
    Interval<double> range;
    double topBytes = 1;

    /// Stays near the area, however far outside `x` lies.
    [[nodiscard]] int pixelOf(double x) const
    {
        const double place = (x - range.begin) / range.size() * area.width();
        return area.left() + qRound(std::clamp(place, -8.0, area.width() + 8.0));
    }

    [[nodiscard]] double xAt(double pixel) const
    {
        return range.begin + (pixel - area.left()) / area.width() * range.size();
    }

    /// The first row of pixels that lies below this level.
    [[nodiscard]] int yOf(Bytes bytes) const
    {
        return area.bottom() + 1 - qRound(std::min(2.0, static_cast<double>(bytes) / topBytes) * area.height());
    }

    /// At least one pixel each way.
    [[nodiscard]] QRect boxOf(Interval<double> extent, ByteRange bytes) const
    {
        const int left = pixelOf(extent.begin);
        const int height = std::max(1, yOf(bytes.begin) - yOf(bytes.end));
        return {left, yOf(bytes.begin) - height, std::max(1, pixelOf(extent.end) - left), height};
    }
};

/// One strip of the timeline. It paints only what is visible, at a cost that grows with the pixels and not the program.
class Track {
public:
    /// Something that was painted and can be pointed at.
    struct Mark {
        QRect box;
        Subject subject;
    };

    Track(const Compilation& compilation, const TimeAxis& axis) : m_compilation(compilation), m_axis(axis) {}
    virtual ~Track() = default;

    void paint(QPainter& painter, const Viewport& viewport)
    {
        m_viewport = viewport;
        m_marks.clear();
        paintContent(painter);
    }

    /// In place of paint(), while it is folded.
    void hide()
    {
        m_viewport.area = {};
        m_marks.clear();
    }

    /// For a point that has no subject.
    [[nodiscard]] virtual QString toolTipAt(QPoint /*point*/) const { return {}; }

    /// Over the last paint(), and much cheaper.
    virtual void paintHighlight(QPainter& painter, const Highlight& highlight, bool isSelected) const = 0;

    [[nodiscard]] const Viewport& viewport() const { return m_viewport; }
    [[nodiscard]] const std::vector<Mark>& marks() const { return m_marks; }

    /// The last mark that is under the point or, failing that, close beside it.
    [[nodiscard]] virtual Subject subjectAt(QPoint point) const
    {
        for (const int slack : {0, 3}) {
            const auto top = std::find_if(m_marks.rbegin(), m_marks.rend(), [&](const Mark& mark) {
                return mark.box.adjusted(-slack, -slack / 2, slack, slack / 2).contains(point);
            });
            if (top != m_marks.rend()) {
                return top->subject;
            }
        }
        return {};
    }

protected:
    virtual void paintContent(QPainter& painter) = 0;

    [[nodiscard]] const Compilation& compilation() const { return m_compilation; }
    [[nodiscard]] const analyse::Analysis& analysis() const { return m_compilation.analysis; }
    [[nodiscard]] const TimeAxis& axis() const { return m_axis; }
    void addMark(const QRect& box, const Subject& subject) { m_marks.push_back({box, subject}); }

private:
    const Compilation& m_compilation;
    const TimeAxis& m_axis;
    Viewport m_viewport;
    std::vector<Mark> m_marks;
};

} // namespace weir::ui
