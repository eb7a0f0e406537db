#include "ui/views/inspector/inspector_page.h"

#include "ui/theme/text.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

namespace weir::ui {

SheetRow& InspectorPage::add(SheetRow::Style style, const QString& text, const QString& value, const QString& detail)
{
    return m_rows.emplace_back(SheetRow{.style = style, .text = text, .value = value, .detail = detail});
}

void InspectorPage::paragraph(const QString& text)
{
    if (!text.trimmed().isEmpty()) {
        add(SheetRow::Style::Paragraph, text.trimmed());
    }
}

void InspectorPage::property(const QString& name, const QString& value, const Subject& link, const QString& toolTip)
{
    if (!value.isEmpty()) {
        SheetRow& row = add(SheetRow::Style::Property, name, value);
        row.link = link;
        row.toolTip = toolTip;
    }
}

void InspectorPage::layerProperty(const QString& name, LayerId layer)
{
    if (exists(layer)) {
        property(name, layerText(analysis(), layer), layer, qString(analysis().layers[layer].fullName));
    }
}

void InspectorPage::bytesProperty(const QString& name, Bytes bytes)
{
    property(name, bytesText(bytes), {}, exactBytesText(bytes));
}

void InspectorPage::timeProperty(const QString& name, Cycles cycles)
{
    property(name, timeText(analysis(), cycles), {}, countText(cycles) + " cycles");
}

void InspectorPage::cascadeProperty(CascadeId cascade)
{
    if (exists(cascade)) {
        const analyse::Cascade& known = analysis().cascades[cascade];
        property("Cascade", qString(known.name) + " (" + layerSpanText(known) + ')', cascade);
    }
}

void InspectorPage::facts(const std::vector<analyse::Fact>& list)
{
    for (const analyse::Fact& fact : list) {
        property(qString(fact.name), withTimesSigns(fact.value));
    }
}

void InspectorPage::shareBar(const QString& name, Cycles part, Cycles whole, const QColor& colour)
{
    if (part > 0 && whole > 0) {
        SheetRow& row = add(SheetRow::Style::Meter, name, percentText(std::min(1.0, part / whole)));
        row.parts = {{colour, part / whole}};
        row.toolTip = timeText(analysis(), part) + ", " + countText(part) + " cycles";
    }
}

void InspectorPage::stallBars(const analyse::StallCycles& stalls, Cycles whole)
{
    for (const analyse::StallCause cause : analyse::allStallCauses) {
        shareBar("Stall: " + qString(nameOf(cause)), stalls.of(cause), whole, colourOf(cause));
    }
}

void InspectorPage::layerItem(LayerId id)
{
    const analyse::Layer& layer = analysis().layers[id];
    SheetRow& row = add(SheetRow::Style::Item, layerText(analysis(), id),
                        layer.steps.empty() ? qString(nameOf(layer.placement)) : layerTimeText(analysis(), layer));
    row.link = id;
    row.toolTip = describeSubject(m_compilation, id);
}

SheetRow& InspectorPage::bufferItem(BufferId id, const QString& detail)
{
    const analyse::Buffer& buffer = analysis().buffers[id];
    SheetRow& row = add(SheetRow::Style::Item, qString(buffer.name), bytesText(buffer.bytes.size()), detail);
    row.link = id;
    row.swatch = colourOf(buffer.kind);
    row.toolTip = describeSubject(m_compilation, id);
    return row;
}

} // namespace weir::ui
