#include "ui/views/deploy/deploy_rows.h"

#include "base/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/wording.h"

namespace weir::ui {
namespace {

using RowStyle = SheetRow::Style;
using report::CheckVerdict;

QIcon verdictIcon(CheckVerdict verdict)
{
    switch (verdict) {
    case CheckVerdict::Passed: return themedIcon("check-circle-fill", &Colours::rolling);
    case CheckVerdict::Warning: return themedIcon("exclamation-triangle-fill", &Colours::weights);
    case CheckVerdict::Failed: return themedIcon("x-circle-fill", &Colours::error);
    case CheckVerdict::NotChecked: break;
    }
    return themedIcon("dash-circle", &Colours::mutedText);
}

void addRegionRows(SheetRows& rows, const report::MemoryRegion& region)
{
    QString placement = qString(report::placementPhrase(region)) + '.';
    placement[0] = placement[0].toUpper();
    rows.push_back({.style = RowStyle::Heading,
                    .text = qString(report::labelOf(region.kind)),
                    .value = exactBytesText(region.bytes),
                    .detail = region.note.empty() ? placement : placement + ' ' + qString(region.note)});
    for (const report::RegionPart& part : region.parts) {
        rows.push_back({.text = qString(part.label), .value = qString(formatCount(part.bytes)), .indent = 12});
    }
}

void addRuntimeRows(SheetRows& rows, const report::Requirements& needs)
{
    if (needs.resolver) {
        QStringList methods;
        for (const std::string& method : needs.resolver->methods) {
            methods << qString(method);
        }
        rows.push_back({.style = RowStyle::Heading,
                        .text = "Operator resolver",
                        .value = countOf(needs.resolver->size, "operator"),
                        .detail = methods.join(", ")});
        for (const std::string& missing : needs.resolver->missing) {
            rows.push_back({.style = RowStyle::Item,
                            .text = qString(printable(missing)),
                            .value = "not in TFLite Micro",
                            .icon = verdictIcon(CheckVerdict::Failed)});
        }
        if (needs.resourceVariables > 0) {
            rows.push_back({.style = RowStyle::Item,
                            .text = "Resource variables",
                            .value = QString::number(needs.resourceVariables),
                            .detail = "The interpreter needs a MicroResourceVariables for so many."});
        }
    }
}

void addTensorRows(SheetRows& rows, const QString& role, const std::vector<report::InterfaceTensor>& tensors)
{
    rows.push_back({.style = RowStyle::Heading, .text = tensors.size() == 1 ? role : role + 's'});
    for (std::size_t i = 0; i < tensors.size(); ++i) {
        const report::InterfaceTensor& tensor = tensors[i];
        const QString position = tensors.size() == 1 ? QString() : QString("%1: ").arg(i);
        rows.push_back({.style = RowStyle::Item,
                        .text = position + qString(printable(tensor.name)),
                        .value = qString(weir::nameOf(tensor.type) + ' ' + formatShape(tensor.shape)),
                        .detail = exactBytesText(tensor.bytes) + ", " + qString(report::quantisationPhrase(tensor))});
    }
}

} // namespace

SheetRows requirementRows(const report::Requirements& needs)
{
    SheetRows rows;
    for (const report::MemoryRegion& region : needs.regions) {
        addRegionRows(rows, region);
    }
    addRuntimeRows(rows, needs);
    for (const report::RequirementList& list : needs.lists) {
        rows.push_back({.style = RowStyle::Heading, .text = qString(list.title), .detail = qString(list.note)});
        for (const auto& [name, value] : list.entries) {
            rows.push_back({.text = qString(name), .value = qString(value), .indent = 12});
        }
    }
    addTensorRows(rows, "Input", needs.inputs);
    addTensorRows(rows, "Output", needs.outputs);
    if (!needs.notes.empty()) {
        rows.push_back({.style = RowStyle::Heading, .text = "After the edits"});
    }
    for (const std::string& note : needs.notes) {
        rows.push_back({.style = RowStyle::Paragraph, .text = qString(printable(note))});
    }
    return rows;
}

SheetRows checkRows(const report::Check& overall, std::vector<report::Check> checks)
{
    SheetRows rows = {{.style = RowStyle::Title,
                       .text = qString(overall.title),
                       .detail = qString(overall.finding),
                       .icon = verdictIcon(overall.verdict)}};
    std::ranges::stable_sort(checks, {}, [](const report::Check& check) {
        return check.verdict == CheckVerdict::Failed ? 0 : check.verdict == CheckVerdict::Warning ? 1 : 2;
    });
    for (const report::Check& check : checks) {
        const QString remedy = check.remedy.empty() ? QString() : '\n' + remedyWithoutFlags(check.remedy);
        rows.push_back({.style = RowStyle::Total,
                        .text = qString(check.title),
                        .value = qString(report::labelOf(check.verdict)),
                        .detail = qString(check.finding) + remedy,
                        .icon = verdictIcon(check.verdict)});
    }
    return rows;
}

} // namespace weir::ui
