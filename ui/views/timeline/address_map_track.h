#pragma once

#include "ui/views/timeline/memory_profile.h"

namespace weir::ui {

/// The bytes of a buffer's rows that are live during a step, in as few pieces as may be.
void findLiveBytes(const analyse::Buffer& buffer, int step, std::vector<ByteRange>& pieces);

/// Each allocation as a pale rectangle, lifetime by address, and in it the rows that are live, solid. Where output is
/// laid over consumed input, the rectangles overlap and the solid shapes slide past each other.
class AddressMapTrack : public Track {
public:
    AddressMapTrack(const Compilation& compilation, const TimeAxis& axis, const MemoryProfile& profile);

    void paintHighlight(QPainter& painter, const Highlight& highlight, bool isSelected) const override;
    [[nodiscard]] Subject subjectAt(QPoint point) const override;

protected:
    void paintContent(QPainter& painter) override;

private:
    struct Shown {
        BufferId id;
        QRect box;
        std::vector<QRect> live;
    };

    void gather();
    void addLive(Shown& shown, const MemoryProfile::Column& column, ByteRange bytes) const;
    [[nodiscard]] QRect boxOf(BufferId id) const;
    [[nodiscard]] QColor fillOf(BufferId id) const;
    /// The pixel to the left of which weights are only prefetched.
    [[nodiscard]] int firstUseOf(BufferId id) const;
    void paintLive(QPainter& painter, const Shown& shown) const;
    void paintLabel(QPainter& painter, const Shown& shown, std::vector<QRect>& taken) const;

    const MemoryProfile& m_profile;
    IdVector<BufferId, int> m_shades;
    std::vector<Shown> m_shown;
};

} // namespace weir::ui
