#include "ui/views/board/board_rows.h"

#include "report/behaviour_list.h"
#include "report/measured.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace weir::ui {
namespace {

using BehaviourStanding = report::ListedBehaviour::Standing;

SheetRow rowOfBehaviour(const report::ListedBehaviour& behaviour)
{
    SheetRow row = {.style = SheetRow::Style::Item,
                    .text = qString(behaviour.name),
                    .value = qString(behaviour.use),
                    .toolTip = qString(behaviour.reading)};
    if (behaviour.standing == BehaviourStanding::Confirmed) {
        row.icon = themedIcon("check-circle-fill", &Colours::rolling);
    } else if (behaviour.standing == BehaviourStanding::Refuted) {
        row.icon = themedIcon("x-circle-fill", &Colours::error);
        row.detail = behaviour.reading.empty() ? QString() : "Does not hold: " + row.toolTip;
    } else {
        row.icon = themedIcon("dash-circle", &Colours::mutedText);
        row.detail = row.toolTip;
    }
    return row;
}

} // namespace

SheetRows calibrationRows(const board::Calibration& calibration)
{
    SheetRows rows;
    for (const report::MeasuredTable& table : report::calibrationTables(calibration)) {
        rows.push_back({.style = SheetRow::Style::Heading,
                        .text = qString(table.title),
                        .value = "stated → fitted",
                        .toolTip = qString(table.explanation)});
        for (const std::vector<std::string>& cells : table.rows) {
            const bool isSame = cells[1] == cells[2];
            rows.push_back({.style = isSame ? SheetRow::Style::Property : SheetRow::Style::Item,
                            .text = qString(cells[0]),
                            .value = qString(isSame ? cells[1] : cells[1] + " → " + cells[2]),
                            .toolTip = qString(table.explanation)});
        }
    }
    return rows;
}

SheetRows behaviourRows(const Compilation& compilation, const BehaviourProfile& found)
{
    const std::vector<report::ListedBehaviour> list = report::listBehaviours(compilation, found);
    SheetRows rows;
    for (const auto& [standing, title] : {std::pair{BehaviourStanding::Refuted, "Refuted or avoided"},
                                          {BehaviourStanding::Unconfirmed, "Unconfirmed"},
                                          {BehaviourStanding::Confirmed, "Confirmed"}}) {
        const auto group = std::ranges::equal_range(list, standing, {}, &report::ListedBehaviour::standing);
        if (!group.empty()) {
            const bool isUnsaved = std::ranges::any_of(group, &report::ListedBehaviour::isOnlyInLog);
            rows.push_back({.style = SheetRow::Style::Heading,
                            .text = title,
                            .value = countOf(std::ssize(group), "behaviour"),
                            .detail = isUnsaved ? "From the log. Save it as a board to keep this." : ""});
            std::ranges::transform(group, std::back_inserter(rows), rowOfBehaviour);
        }
    }
    return rows;
}

} // namespace weir::ui
