#include "report/vela_debug_database.h"

#include "model/tosa.h"

#include <cmath>

namespace weir::report {
namespace {

/// No text of the model's goes into a table, so nothing needs escaping.
std::string debugTable(std::string_view name, std::string_view columns, const std::string& rows)
{
    return fmt::format("<table name=\"{}\">\n<![CDATA[\n{}\n{}]]>\n</table>\n", name, columns, rows);
}

/// Vela's tables count from 1.
template <typename Id>
int debugIdOf(Id id)
{
    return indexOf(id) + 1;
}

/// The operator's index in its file; -1 for a copy that Weir added.
int fileIndexOf(const Model& model, OperatorId id)
{
    const auto& layer = model.operators[id].tosaLayer;
    return layer ? layer->main().fileIndex : indexOf(id);
}

std::string sourceTable(const Model& model)
{
    std::string rows;
    for (const OperatorId id : model.operators.ids()) {
        rows += fmt::format("{},{}\n", debugIdOf(id), fileIndexOf(model, id));
    }
    return debugTable("source", R"("id","ext_key")", rows);
}

/// The `perf` and `group` tables. A layer that is fused into an operation gets a row of its own, without cycles.
std::string operationTables(const analyse::Analysis& analysis)
{
    std::vector<Cycles> cycles(analysis.operations.count());
    for (const analyse::Step& step : analysis.steps) {
        if (exists(step.note.operation)) {
            cycles[indexOf(step.note.operation)] += step.span.size();
        }
    }
    std::string perf;
    std::string groups;
    int lastId = analysis.operations.count();
    for (const analyse::OperationId id : analysis.operations.ids()) {
        const analyse::OperationUse& operation = analysis.operations[id];
        const analyse::OperationId head =
            exists(operation.chain) ? analysis.chains[operation.chain].operations.front() : id;
        perf += fmt::format("{},{},{}\n", debugIdOf(id), debugIdOf(operation.layer), std::llround(cycles[indexOf(id)]));
        if (head != id) {
            groups += fmt::format("{},{}\n", debugIdOf(id), debugIdOf(head));
        }
        for (const OperatorId fused : operation.operators) {
            if (indexOf(fused) != indexOf(operation.layer)) {
                perf += fmt::format("{},{},0\n", ++lastId, debugIdOf(fused));
                groups += fmt::format("{},{}\n", lastId, debugIdOf(head));
            }
        }
    }
    return debugTable("perf", R"("id","source_id","npu_cycles")", perf) +
           debugTable("group", R"("id","group_id")", groups);
}

/// A row for each stripe, since the operations of a cascade take turns.
std::string queueTable(const Compilation& compilation)
{
    constexpr int wordBytes = 4;
    std::map<int, int> streamIds;
    std::string rows;
    for (int index = 0; const analyse::Step& step : compilation.analysis.steps) {
        const bool isWork = step.kind == analyse::StepKind::Kernel ||
                            (step.kind == analyse::StepKind::Dma && step.note.purpose == program::DmaPurpose::Copy);
        const bool followsHead = !step.chainSteps.empty() && step.chainSteps.begin != index;
        if (isWork && !followsHead && exists(step.note.operation)) {
            const program::Command& command = compilation.program.segments[step.segment].commands[step.command];
            const int streamId = streamIds.emplace(step.segment, std::ssize(streamIds) + 1).first->second;
            rows += fmt::format("{},{},{}\n", wordBytes * command.ownWord(), streamId, debugIdOf(step.note.operation));
        }
        ++index;
    }
    return debugTable("queue", R"("offset","cmdstream_id","scheduled_id")", rows);
}

} // namespace

std::string velaDebugDatabase(const Compilation& compilation)
{
    return fmt::format("<?xml version='1.0' encoding='UTF-8'?>\n<debug>\n{}{}{}</debug>\n",
                       sourceTable(*compilation.model), operationTables(compilation.analysis), queueTable(compilation));
}

} // namespace weir::report
