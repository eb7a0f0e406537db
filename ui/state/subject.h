#pragma once

#include "analyse/analysis.h"

#include <set>
#include <variant>

namespace weir::ui {

using analyse::LayerId;
using program::BufferId;
using program::CascadeId;

struct StepRef {
    int step = 0;
    friend bool operator==(const StepRef&, const StepRef&) = default;
};

struct PeakRef {
    int memory = 0;
    int rank = 0; ///< 0 for the highest.
    friend bool operator==(const PeakRef&, const PeakRef&) = default;
};

/// What can be selected or hovered over, by its index in the current compilation. A Range is of steps.
using Subject = std::variant<std::monostate, LayerId, CascadeId, BufferId, StepRef, PeakRef, Range>;

/// A subject, and all that views highlight with it.
class Highlight {
public:
    Highlight() = default;

    /// `analysis` is null until the model has been compiled.
    Highlight(const Subject& subject, const analyse::Analysis* analysis);

    [[nodiscard]] const Subject& subject() const { return m_subject; }
    [[nodiscard]] bool isEmpty() const { return m_subject.index() == 0; }

    template <typename T>
    [[nodiscard]] const T* as() const
    {
        return std::get_if<T>(&m_subject);
    }

    [[nodiscard]] const std::set<LayerId>& layers() const { return m_layers; }
    [[nodiscard]] const std::set<BufferId>& buffers() const { return m_buffers; }
    [[nodiscard]] CascadeId cascade() const { return m_cascade; }

    /// The layer to scroll to, if any.
    [[nodiscard]] LayerId mainLayer() const { return m_mainLayer; }

    /// From its first step to its last.
    [[nodiscard]] Range steps() const { return m_steps; }
    [[nodiscard]] bool covers(int index, const analyse::Step& step) const;

private:
    void gather(const analyse::Analysis& analysis);
    void gatherStep(const analyse::Analysis& analysis, int index);

    Subject m_subject;
    std::set<LayerId> m_layers;
    std::set<BufferId> m_buffers;
    CascadeId m_cascade = none<CascadeId>;
    LayerId m_mainLayer = none<LayerId>;
    Range m_steps;
};

/// The same thing in another compilation of the model, found by source operator and tensor; or nothing.
[[nodiscard]] Subject carrySubject(const Subject& subject, const analyse::Analysis& from, const analyse::Analysis& to);

/// The position, in steps, that is as far through the same layer.
[[nodiscard]] double carryPosition(double position, const analyse::Analysis& from, const analyse::Analysis& to);

} // namespace weir::ui
