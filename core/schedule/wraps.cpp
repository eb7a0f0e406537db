#include "schedule/wraps.h"

#include "base/invariant.h"

#include <algorithm>

namespace weir::schedule {
namespace {

/// The rows of an operand's storage that the node touches to make these rows.
Range storageRowsTouched(const Workload& workload, const Node& node, int role, Range rows)
{
    return storageRows(workload, node.operand(role), rowsTouched(node, role, rows));
}

bool mayWrap(const Workload& workload, const Node& node, int role)
{
    const SearchSettings& settings = workload.settings;
    const bool isOutput = role == node.outputRole();
    if (node.isMatrixProduct() || (isOutput && node.outputOrder != program::AxisOrder::Hwc) ||
        (!node.links.empty() && (isOutput || role >= 2) && settings.avoids(Behaviour::WrappedInChain)) ||
        (settings.avoids(Behaviour::WrappedNhwc) &&
         workload.storages[node.operand(role).storage].layout == program::Layout::Nhwc)) {
        return false;
    }
    const bool changesSides =
        node.compute->arithmetic.reversesOperands && workload.npu->capabilities().hasSymmetricOperands;
    return isOutput || role == (changesSides ? 1 : 0) ||
           (workload.npu->traits().wrapsSecondInput && !settings.avoids(Behaviour::WrappedSecondInput));
}

bool wrapsWithoutPrecedent(const Schedule& schedule, const Node& node, Range rows)
{
    const Workload& workload = *schedule.workload;
    for (int role = 0; role <= node.outputRole(); ++role) {
        const StorageId storage = node.operand(role).storage;
        const int slots = exists(storage) ? schedule.locations[storage].slots : 0;
        if (slots > 0 && !mayWrap(workload, node, role) &&
            wraps(storageRowsTouched(workload, node, role, rows), slots)) {
            return true;
        }
    }
    return false;
}

bool needsCut(const Schedule& schedule, const Node& node, Range rows)
{
    return (node.makesSingleRows && rows.size() > 1) || wrapsWithoutPrecedent(schedule, node, rows);
}

/// From the top down.
std::vector<Range> partsBetweenWraps(const Schedule& schedule, const Node& node, Range rows)
{
    std::vector<Range> parts;
    for (int row = rows.begin; row < rows.end; ++row) {
        if (parts.empty() || needsCut(schedule, node, {parts.back().begin, row + 1})) {
            parts.push_back({row, row + 1});
            ensure(!wrapsWithoutPrecedent(schedule, node, parts.back()), "a stripe cannot be cut where it wraps");
        }
        parts.back().end = row + 1;
    }
    return parts;
}

} // namespace

bool canCutAtWraps(const Node& node, const Operand& operand)
{
    return node.window.upscale == program::Upscale::None &&
           (&operand != &node.inputs[0] ||
            (node.window.y.extent() == 1 && !program::isResize(node.compute->arithmetic.kind)));
}

void cutAtWraps(Schedule& schedule)
{
    const Workload& workload = *schedule.workload;
    std::vector<bool> runsBottomUp(workload.nodes.size());
    for (const CascadeSummary& cascade : schedule.cascades) {
        std::fill_n(runsBottomUp.begin() + cascade.nodes.begin, cascade.nodes.size(), cascade.bottomUp);
    }
    std::vector<ScheduleStep> steps;
    steps.reserve(schedule.steps.size());
    for (const ScheduleStep& step : schedule.steps) {
        const Node& node = workload.nodes[step.node];
        if (step.startsLoad || node.kind != NodeKind::Kernel || !needsCut(schedule, node, step.box.rows)) {
            steps.push_back(step);
            continue;
        }
        std::vector<Range> parts = partsBetweenWraps(schedule, node, step.box.rows);
        if (runsBottomUp[step.node]) {
            std::ranges::reverse(parts);
        }
        for (const Range rows : parts) {
            steps.emplace_back(step).box.rows = rows;
        }
    }
    // A frontier keeps many schedules.
    steps.shrink_to_fit();
    schedule.steps = std::move(steps);
}

int rowsDriverExpects(const Workload& workload, const Node& node, const Operand& operand, Range rows, int slots)
{
    const Range stored = storageRowsTouched(workload, node, &operand == &node.output ? node.outputRole() : 0, rows);
    if (!wraps(stored, slots)) {
        return 0;
    }
    return workload.npu->rowsDriverExpects(node.compute->arithmetic, node.window,
                                           {.isOutput = &operand == &node.output,
                                            .bufferRows = slots,
                                            .firstSlot = stored.begin % slots,
                                            .rows = stored.size(),
                                            .rowStep = operand.rowStep});
}

} // namespace weir::schedule
