#pragma once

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
    void layerItem(LayerId id);
    SheetRow& bufferItem(BufferId id, const QString& detail);

private:
    const Compilation& m_compilation;
    SheetRows m_rows;
};

/// The page of whatever is selected, or of the whole program.
void writeSubject(InspectorPage& page, const Subject& subject);

/// A peak as a sum, and then the other peaks.
void writePeak(InspectorPage& page, PeakRef ref);

/// What is live during a step, in every memory.
void writeLive(InspectorPage& page, int step);

} // namespace weir::ui
