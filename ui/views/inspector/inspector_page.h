#pragma once

#include "analyse/operator_facts.h"
#include "compiler/compilation.h"
#include "ui/widgets/property_sheet.h"

namespace weir::ui {

/// Writes the lines that the inspector's pages are made of.
class InspectorPage {
public:
    explicit InspectorPage(const Compilation& compilation) : m_compilation(compilation) {}

    [[nodiscard]] const Compilation& compilation() const { return m_compilation; }
    [[nodiscard]] const analyse::Analysis& analysis() const { return m_compilation.analysis; }
    [[nodiscard]] SheetRows take() { return std::move(m_rows); }

    SheetRow& add(SheetRow::Style style, const QString& text, const QString& value = {}, const QString& detail = {});

    /// These three add nothing if they have nothing to say.
    void paragraph(const QString& text);
    void property(const QString& name, const QString& value, const Subject& link = {}, const QString& toolTip = {});
    void layerProperty(const QString& name, LayerId layer);

    void bytesProperty(const QString& name, Bytes bytes);
    void timeProperty(const QString& name, Cycles cycles);
    void cascadeProperty(CascadeId cascade);
    void facts(const std::vector<analyse::Fact>& list);

    /// A bar for a share of some time, under its name and percentage. Nothing if it is 0.
    void shareBar(const QString& name, Cycles part, Cycles whole, const QColor& colour);
    void stallBars(const analyse::StallCycles& stalls, Cycles whole);
    void layerItem(LayerId id);
    SheetRow& bufferItem(BufferId id, const QString& detail);

private:
    const Compilation& m_compilation;
    SheetRows m_rows;
};

/// The page of whatever is selected, or of the whole program.
void writeSubject(InspectorPage& page, const Subject& subject);

/// What the model says, what Weir made of it, and why it takes its time.
void writeLayer(InspectorPage& page, LayerId id);

/// The feature maps at the peak of the smallest schedule, if that is known.
void writeLeastSram(InspectorPage& page);

/// A peak as a sum, what sets the least SRAM, and the other peaks.
void writePeak(InspectorPage& page, PeakRef ref);

/// What is live during a step, in every memory.
void writeLive(InspectorPage& page, int step);

} // namespace weir::ui
