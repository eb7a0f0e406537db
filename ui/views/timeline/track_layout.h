#pragma once

#include "base/geometry.h"

#include <QString>

#include <map>
#include <set>
#include <vector>

namespace weir::ui {

/// Shares the timeline's height among its tracks. It remembers by their titles which the user has folded or resized,
/// so that this outlasts a recompile.
class TrackLayout {
public:
    struct Wish {
        QString title;
        int least = 0;
        int stretch = 0; ///< Its part in what is left over.
    };

    struct Row {
        QString title;
        Range pixels; ///< From the top of the first.
        bool isFolded = false;
    };

    /// The rows are taller than `room` if their least heights are.
    void arrange(const std::vector<Wish>& wishes, int room, int foldedHeight);

    [[nodiscard]] const std::vector<Row>& rows() const { return m_rows; }
    [[nodiscard]] int height() const { return m_rows.empty() ? 0 : m_rows.back().pixels.end; }

    /// These two give -1 for none. Only an open row has a border to drag, along its bottom.
    [[nodiscard]] int rowAt(int y) const;
    [[nodiscard]] int borderAt(int y) const;

    /// These take effect at the next arrange().
    void toggleFold(const QString& title);
    void moveBorder(int row, int y);
    void reset();

private:
    std::vector<Row> m_rows;
    std::set<QString> m_folded;
    std::map<QString, int> m_heights;
};

} // namespace weir::ui
