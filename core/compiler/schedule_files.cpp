#include "compiler/schedule_files.h"

#include "base/invariant.h"
#include "base/require.h"
#include "formats/formats.h"
#include "lower/lower.h"
#include "model/limits.h"

namespace weir {
namespace {

/// What the file format and the driver cannot hold, however much memory the board has.
Result<> checkCapacity(const program::Program& program)
{
    constexpr std::size_t mostWords = (std::size_t{1} << 22) - 1;
    if (const Bytes bytes = std::max(program.arenaBytes, program.cacheBytes); bytes > limits::tensorElements) {
        return fail("the model needs an arena of {}, and Weir's limit is {}", formatBytes(bytes),
                    formatBytes(limits::tensorElements));
    }
    for (const program::Segment& segment : program.segments) {
        if (segment.words.size() > mostWords) {
            return fail(
                "a command stream has {} words, and the driver takes {} at most; allow more SRAM, for fewer stripes",
                segment.words.size(), mostWords);
        }
    }
    return {};
}

cpu::RuntimeNeeds runtimeNeedsOfExport(const SharedBlob& bytes, const program::Program& program)
{
    const auto onNpu = std::ranges::find_if_not(program.segments, &program::Segment::onCpu);
    const SharedBlob constants = onNpu == program.segments.end() ? nullptr : onNpu->constants;
    const Result<Model> file = formats::readModelSharing(bytes, constants);
    ensure(file.has_value(), "a file that Weir wrote can be read back");
    return cpu::runtimeNeedsOf(*file);
}

std::set<OperatorId> cpuOperatorsOf(const graph::Graph& graph)
{
    std::set<OperatorId> operators;
    for (const OperatorId id : graph.outcomes.ids()) {
        if (graph.outcomes[id].kind == graph::Outcome::Kind::Cpu) {
            operators.insert(id);
        }
    }
    return operators;
}

} // namespace

int ScheduleFiles::choose()
{
    const Target& target = m_settings.target;
    const cpu::CpuTime cpuTime =
        cpu::timeOf(m_model, cpuOperatorsOf(*m_frontier.front()->schedule.workload->graph), m_settings.effectiveCpu());
    ScheduleNeeds schedules{.exact = [this](int point) { return needsOf(point); }};
    for (const auto& point : m_frontier) {
        const schedule::Schedule& schedule = point->schedule;
        const schedule::ProgramCost& cost = point->cost;
        const Bytes fileBytes = cost.constantBytes + cost.streamBytes;
        schedules.lowerBounds.push_back(
            {.limitedBytes = schedule.sramBytes(),
             .sramBytes = bytesInSram(target, schedule.arenaBytes, schedule.sramBytes(), fileBytes),
             .flashBytes = fileBytes,
             .npuSeconds = cost.cycles / target.clockHz,
             .cpu = cpuTime});
    }
    return chooseWithinBudgets(schedules, m_settings);
}

FirmwareNeeds ScheduleFiles::needsOf(int point)
{
    if (!m_needs.contains(point)) {
        m_last.emplace(point, write(point));
        m_needs[point] = m_last->second.needs;
    }
    return m_needs[point];
}

ScheduleFile ScheduleFiles::take(int point)
{
    auto last = std::exchange(m_last, std::nullopt);
    ScheduleFile file = last && last->first == point ? std::move(last->second) : write(point);
    m_needs[point] = file.needs;
    return file;
}

ScheduleFile ScheduleFiles::write(int point) const
{
    m_task.checkpoint();
    const schedule::Schedule& schedule = m_frontier[point]->schedule;
    const schedule::ProgramCost& cost = m_frontier[point]->cost;
    ScheduleFile file{.program = m_emitter.programOf(*m_frontier[point])};
    if (lower::isExportedUnchanged(m_model)) {
        file.bytes = m_model.file;
        file.runtime = cpu::runtimeNeedsOf(m_model);
    } else {
        Result<Blob> bytes = checkCapacity(file.program).and_then([&] {
            return emit::writeProgram(m_model, *schedule.workload->graph, file.program, m_settings.deployment.cop2);
        });
        if (!bytes) {
            refuse("{}", bytes.error().message);
        }
        file.bytes = share(std::move(*bytes));
        file.runtime = runtimeNeedsOfExport(file.bytes, file.program);
    }
    file.needs = firmwareNeedsOf(m_model, file.program, file.runtime, std::ssize(*file.bytes), cost.cycles, m_settings);
    return file;
}

} // namespace weir
