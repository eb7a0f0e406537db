#include "report/problems.h"

#include "analyse/names.h"
#include "analyse/queries.h"
#include "base/text.h"
#include "lower/lower.h"
#include "report/budgets.h"
#include "report/executorch.h"
#include "report/runtime.h"
#include "report/table.h"
#include "report/text.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <span>

namespace weir::report {
namespace {

using analyse::LayerId;
using Problems = std::vector<Problem>;

Problem& addProblem(Problems& problems, Severity severity, std::string kind, std::string title, std::string rule,
                    std::string remedy)
{
    return problems.emplace_back(
        Problem{severity, std::move(kind), std::move(title), std::move(rule), std::move(remedy), {}, 0, 0});
}

void dropIfWithoutCases(Problems& problems)
{
    if (problems.back().cases.empty()) {
        problems.pop_back();
    }
}

void addExcessPeaks(Problem& problem, const Compilation& c, const Shortfall& shortfall)
{
    const Bytes room = c.sramBytes() - std::llround(shortfall.needed - shortfall.budget);
    for (const analyse::Peak& peak : c.analysis.sram().peaks) {
        if (peak.liveBytes > room || problem.cases.empty()) {
            problem.cases.push_back(
                {c.analysis.steps[peak.step].layer, fmt::format("{} are live here.", formatBytes(peak.liveBytes))});
        }
    }
}

void findExcess(Problems& problems, const Compilation& c)
{
    static constexpr std::array titles = {"The model does not fit", "The model does not fit the SRAM budget",
                                          "The model does not fit the flash budget",
                                          "The model is too slow for the time budget"};
    for (const Shortfall& shortfall : c.shortfalls) {
        std::string rule = shortfallPhrase(c, shortfall) + '.';
        rule[0] = static_cast<char>(std::toupper(rule[0]));
        Problem& problem = addProblem(
            problems, Severity::Error, "does-not-fit", titles.at(static_cast<std::size_t>(shortfall.resource)), rule,
            fmt::format("Raise the {}, or {}.", shortfall.resource == Resource::Limit ? "limit" : "budget",
                        c.isPte()        ? "export the model with Weir as its compiler"
                        : c.isInspection ? "compile the source model with Weir"
                                         : "follow the advice"));
        if (shortfall.resource == Resource::Time) {
            problem.costCycles = (shortfall.needed - shortfall.budget) * c.analysis.totals.clockHz;
        } else {
            problem.costBytes = std::llround(shortfall.needed - shortfall.budget);
        }
        if (shortfall.resource == Resource::Limit || shortfall.resource == Resource::Sram) {
            addExcessPeaks(problem, c, shortfall);
        }
    }
}

void findNeedOverLimit(Problems& problems, const Compilation& c)
{
    if (isOverLimitInAll(c)) {
        addProblem(
            problems, Severity::Advice, "over-limit-in-all", "The firmware needs more SRAM than the limit",
            fmt::format("The limit is only for the plan. In all, the model needs {}.", bothSizes(c.needs.sramBytes)),
            "To bound all of it, set an SRAM budget (--sram-budget).")
            .costBytes = c.needs.sramBytes - c.settings.effectiveLimit().value_or(0);
    }
}

void findViolations(Problems& problems, const Compilation& c)
{
    std::map<std::string, std::vector<Problem::Case>> byRule;
    for (const verify::Violation& violation : c.findings.violations) {
        const int step = analyse::stepOfWord(c.analysis, c.program, violation.segment, violation.word);
        byRule[violation.rule].push_back(
            {step == analyse::noStep ? none<LayerId> : c.analysis.steps[step].layer, violation.detail});
    }
    for (auto& [rule, cases] : byRule) {
        addProblem(problems, Severity::Error, "illegal-stream", fmt::format("The commands break the rule '{}'", rule),
                   "The NPU may compute wrong results, and would report no error.", "Compile the source model again.")
            .cases = std::move(cases);
    }
}

/// "CAST, DIV and 2 other types run on the CPU", with the slowest first.
std::string cpuTitleOf(const Problem& problem, const analyse::Analysis& analysis)
{
    constexpr int widestType = 48;
    std::vector<std::pair<std::string, Cycles>> types;
    for (const Problem::Case& found : problem.cases) {
        const std::string type = elided(analysis.layers[found.layer].type, widestType);
        const auto same = std::ranges::find_if(types, [&](const auto& one) { return one.first == type; });
        (same != types.end() ? *same : types.emplace_back(type, 0)).second += found.costCycles;
    }
    std::ranges::stable_sort(types, std::greater(), [](const auto& one) { return one.second; });
    switch (types.size()) {
    case 1: return types[0].first + " runs on the CPU";
    case 2: return fmt::format("{} and {} run on the CPU", types[0].first, types[1].first);
    case 3: return fmt::format("{}, {} and {} run on the CPU", types[0].first, types[1].first, types[2].first);
    default:
        return fmt::format("{}, {} and {} other types run on the CPU", types[0].first, types[1].first,
                           types.size() - 2);
    }
}

void findCpuOperators(Problems& problems, const Compilation& c)
{
    if (c.isPte()) {
        std::ranges::move(findCallsOutsideTheNpu(c), std::back_inserter(problems));
        return;
    }
    if (needsQuantisation(c)) {
        addProblem(problems, Severity::Warning, "float-model", "This is a float model: nothing runs on the NPU",
                   "An Ethos-U computes only with integers, so every operator stays on the CPU.",
                   "Convert it with full integer quantisation, to int8 or to int16 activations.");
        return;
    }
    const graph::CpuReason unknown{"A compiled file does not record why.", "",
                                   "Open the source model to see the reasons."};
    const std::size_t first = problems.size();
    for (const int step : c.analysis.lanes.cpu) {
        const LayerId id = c.analysis.steps[step].layer;
        const analyse::Layer& layer = c.analysis.layers[id];
        const bool hasReason = c.outcomes.has(layer.op);
        const graph::CpuReason& reason = hasReason ? c.outcomes[layer.op].reason : unknown;
        // Without reasons, the type is the best guess at what operators have in common.
        const auto same = std::find_if(problems.begin() + first, problems.end(), [&](const Problem& p) {
            return hasReason ? p.rule == reason.rule && p.remedy == reason.remedy
                             : c.analysis.layers[p.cases.front().layer].type == layer.type;
        });
        Problem& problem = same != problems.end() ? *same
                                                  : addProblem(problems, Severity::Warning, "cpu-operator", "",
                                                               reason.rule, reason.remedy);
        problem.cases.push_back({id, printable(reason.finding), c.analysis.steps[step].cpuCycles});
        problem.costCycles += problem.cases.back().costCycles;
        problem.hasUnknownTime = problem.hasUnknownTime || !layer.cpuTime;
    }
    for (Problem& problem : std::span(problems).subspan(first)) {
        problem.title = cpuTitleOf(problem, c.analysis);
    }
}

void addMissingKernels(Problems& problems, const Compilation& c)
{
    std::ranges::move(findMissingKernels(c), std::back_inserter(problems));
}

void findUnmetPins(Problems& problems, const Compilation& c)
{
    for (const UnmetPin& unmet : c.unmetPins) {
        addProblem(problems, Severity::Warning, "unmet-pin", "Cannot " + pinPhrase(unmet.pin, c.analysis), unmet.reason,
                   "Change the constraint, or remove it.")
            .cases.push_back({analyse::layerOf(c.analysis, unmet.pin.op), unmet.reason});
    }
}

void findTimedSubgraphs(Problems& problems, const Compilation& c)
{
    if (c.isPte() || !timesFurtherSubgraphs(c)) {
        return;
    }
    Problem& problem = addProblem(
        problems, Severity::Advice, "subgraph-time", "The estimate takes each subgraph once",
        "An inference runs one signature, one branch of each IF, and the body of a WHILE as often as the data ask.",
        "Add up the subgraphs that your inference runs.");
    std::vector<LayerId> firstLayers(c.analysis.subgraphs.size(), none<LayerId>);
    for (const LayerId id : c.analysis.layers.ids()) {
        LayerId& first = firstLayers[c.analysis.layers[id].subgraph];
        first = exists(first) ? first : id;
    }
    for (int index = 0; index < std::ssize(firstLayers); ++index) {
        if (c.analysis.subgraphs[index].cycles > 0) {
            problem.cases.push_back({firstLayers[index], fmt::format("It begins {}.", subgraphPhrase(c, index))});
        }
    }
}

void findFloatInterface(Problems& problems, const Compilation& c)
{
    Problem& problem =
        addProblem(problems, Severity::Advice, "float-interface", "The model takes or gives floats",
                   "A float takes four times the memory of an int8, and only the CPU can convert it.",
                   "Drop the conversions (--integer-io), or convert the model with int8 inputs and outputs.");
    problem.costIsBound = true;
    const Model& model = *c.model;
    for (const int step : c.analysis.lanes.cpu) {
        const LayerId id = c.analysis.steps[step].layer;
        const Operator& op = model.operators[c.analysis.layers[id].op];
        const bool isInput = op.code == OpCode::Quantize;
        const std::vector<TensorId>& own = isInput ? op.inputs : op.outputs;
        const std::vector<TensorId>& ends = isInput ? model.inputs : model.outputs;
        if ((isInput || op.code == OpCode::Dequantize) && !own.empty() &&
            std::count(ends.begin(), ends.end(), own[0]) > 0 && model.tensors[own[0]].type == DataType::Float32) {
            const Bytes bytes = model.tensors[own[0]].bytes();
            problem.cases.push_back(
                {id, fmt::format("Its float {} takes {}.", isInput ? "input" : "output", formatBytes(bytes)),
                 c.analysis.steps[step].cpuCycles});
            problem.costBytes += bytes;
            problem.costCycles += c.analysis.steps[step].cpuCycles;
        }
    }
    dropIfWithoutCases(problems);
}

void findLeadingTransposes(Problems& problems, const Compilation& c)
{
    Problem& problem = addProblem(problems, Severity::Advice, "leading-transpose", "The model transposes its input",
                                  "Reordering a whole input needs a second copy of it, and moves it a byte at a time.",
                                  "Drop the transpose (--channels-last), or export the model with an NHWC input.");
    problem.costIsBound = true;
    const Model& model = *c.model;
    std::set<TensorId> leading(model.inputs.begin(), model.inputs.end());
    for (const OperatorId id : model.operators.ids()) {
        const Operator& op = model.operators[id];
        if (!leading.contains(op.input(0)) || op.outputs.empty()) {
            continue;
        }
        const LayerId layer = analyse::layerOf(c.analysis, id);
        if (op.code == OpCode::Quantize) {
            leading.insert(op.outputs[0]);
        } else if (op.code == OpCode::Transpose && exists(layer) && !c.analysis.layers[layer].steps.empty()) {
            const Tensor& output = model.tensors[op.outputs[0]];
            problem.cases.push_back({layer,
                                     fmt::format("It turns {} into {}.", formatShape(model.tensors[op.inputs[0]].shape),
                                                 formatShape(output.shape)),
                                     c.analysis.layers[layer].cycles});
            problem.costBytes += output.bytes();
            problem.costCycles += c.analysis.layers[layer].cycles;
        }
    }
    dropIfWithoutCases(problems);
}

void findChannelPadding(Problems& problems, const Compilation& c)
{
    Problem& problem = addProblem(problems, Severity::Advice, "channel-padding", "Channels are heavily padded",
                                  "The NPU's fastest layout stores channels in groups of 16.",
                                  "Use channel counts that are multiples of 16.");
    problem.costIsBound = true;
    std::map<int, Bytes> changes; // In the padding that is live, by step.
    for (const analyse::Buffer& buffer : c.analysis.buffers) {
        // Heavy: a quarter of the buffer, and enough of the arena to be worth a change to the model.
        const Bytes padding = buffer.paddingBytes();
        if (buffer.layout == program::Layout::Bricks && buffer.shape.depth % program::brickDepth != 0 &&
            padding * 4 >= buffer.bytes.size() && padding >= 256 && padding * 25 >= c.analysis.totals.sramBytes) {
            problem.cases.push_back(
                {buffer.writer, fmt::format("{} stored as {} waste {}.", counted(buffer.shape.depth, "channel"),
                                            roundUp(buffer.shape.depth, program::brickDepth), formatBytes(padding))});
            changes[buffer.steps.begin] += padding;
            changes[buffer.steps.end] -= padding;
        }
    }
    Bytes live = 0;
    for (const auto& [step, change] : changes) {
        live += change;
        problem.costBytes = std::max(problem.costBytes, live);
    }
    dropIfWithoutCases(problems);
}

void findRereadWeights(Problems& problems, const Compilation& c)
{
    const bool hasFaster = c.chosen + 1 < std::ssize(c.frontier);
    Problem& problem =
        addProblem(problems, Severity::Advice, "weights-reread", "Weights are read from flash many times",
                   "Weights that are not buffered in SRAM are fetched again for every stripe and block.",
                   hasFaster ? fmt::format("Allow more SRAM: the fastest schedule takes {}.",
                                           formatBytes(c.frontier.back().sramBytes))
                             : "Compile with more SRAM and without constraints, or keep the model in a faster memory.");
    problem.costIsBound = true;
    for (const LayerId id : c.analysis.layers.ids()) {
        const analyse::Layer& layer = c.analysis.layers[id];
        const auto fetched = static_cast<Bytes>(layer.portBytes[c.settings.target.constantsPort]);
        const Cycles lost = layer.cycles - layer.computeCycles;
        if (layer.bound == analyse::Bound::Flash && layer.weightBytes > 0 && fetched >= 2 * layer.weightBytes &&
            lost * 50 >= c.analysis.cycles) {
            problem.cases.push_back({id,
                                     fmt::format("Its {} are read about {} times.", formatBytes(layer.weightBytes),
                                                 fetched / layer.weightBytes),
                                     lost});
            problem.costCycles += lost;
        }
    }
    dropIfWithoutCases(problems);
}

Bytes flashOf(const FrontierPoint& point)
{
    return point.constantBytes + point.streamBytes;
}

/// Whether going from `larger` down to `chosen` costs out of all proportion to the SRAM that it saves.
bool isPoorTrade(const FrontierPoint& chosen, const FrontierPoint& larger)
{
    constexpr Bytes leastFlashToMention = 4096;
    const Bytes commands = chosen.streamBytes - larger.streamBytes;
    const Bytes flash = std::min(commands, flashOf(chosen) - flashOf(larger));
    return chosen.cycles >= 2 * larger.cycles || flashOf(chosen) >= 2 * flashOf(larger) + leastFlashToMention ||
           flash > std::max({larger.sramBytes - chosen.sramBytes, leastFlashToMention, flashOf(chosen) / 10});
}

void findCostlySaving(Problems& problems, const Compilation& c)
{
    if (c.chosen + 1 >= std::ssize(c.frontier) || !c.fits) {
        return;
    }
    const FrontierPoint& chosen = c.frontier[c.chosen];
    const auto costOf = [](const FrontierPoint& point) { return point.cycles * static_cast<double>(flashOf(point)); };
    const FrontierPoint* best = nullptr;
    for (const FrontierPoint& point : std::span(c.frontier).subspan(c.chosen + 1)) {
        // A yet larger schedule is named only if it gains a tenth more.
        if (8 * point.sramBytes <= 9 * chosen.sramBytes && isPoorTrade(chosen, point) &&
            (!best || costOf(point) < 0.9 * costOf(*best))) {
            best = &point;
        }
    }
    if (!best) {
        return;
    }
    const Bytes more = best->sramBytes - chosen.sramBytes;
    addProblem(problems, Severity::Advice, "costly-saving", "The last bytes of SRAM are saved at a high price",
               fmt::format("With {} more ({:.1f}%), the model would take {} in place of {}, and {} in place of {}.",
                           formatBytes(more), 100.0 * static_cast<double>(more) / static_cast<double>(chosen.sramBytes),
                           formatBytes(flashOf(*best)), formatBytes(flashOf(chosen)),
                           formatSeconds(c.analysis.secondsOf(best->cycles)),
                           formatSeconds(c.analysis.secondsOf(chosen.cycles))),
               fmt::format("Allow it, with --optimise Performance --arena-cache-size {}.", best->sramBytes))
        .costCycles = chosen.cycles - best->cycles;
}

void findThinnerStripes(Problems& problems, const Compilation& c)
{
    if (const std::optional<Bytes> least =
            c.frontier.empty() ? std::nullopt : c.frontier[c.chosen].bytesWithThinnerStripes) {
        addProblem(problems, Severity::Advice, "thinner-stripes", "Thinner stripes would need less SRAM",
                   fmt::format("It could fall from {} to about {}, but the commands would grow from their {}.",
                               formatBytes(c.sramBytes()), formatBytes(*least),
                               formatBytes(c.analysis.totals.streamBytes)),
                   "Set a lower limit (--arena-cache-size), and they are tried.")
            .costBytes = c.sramBytes() - *least;
    }
}

void findBoundedCommands(Problems& problems, const Compilation& c)
{
    constexpr double slowdownWorthTelling = 1.05;
    const double slowdown = c.frontier.empty() ? 1 : c.frontier[c.chosen].slowdownForFewCommands;
    if (slowdown >= slowdownWorthTelling) {
        Problem& problem = addProblem(
            problems, Severity::Advice, "more-commands", "More commands would make it faster",
            fmt::format("Some of attention's tensors lie in DRAM, which keeps the commands to {}. In the cache, a few "
                        "rows at a time, they would save up to about {:.0f}% of the NPU's time.",
                        formatBytes(c.analysis.totals.streamBytes), 100 - 100 / slowdown),
            "Allow more commands with --disable few-commands, or set a time budget.");
        problem.costCycles = c.analysis.cycles * (1 - 1 / slowdown);
        problem.costIsBound = true;
    }
}

void findUnconfirmed(Problems& problems, const Compilation& c)
{
    if (c.findings.unconfirmed.empty()) {
        return;
    }
    // A compiled file may be anybody's, and no setting changes it.
    Problem& problem = addProblem(
        problems, Severity::Advice, "unconfirmed-behaviour",
        c.isInspection ? "The file relies on unconfirmed hardware behaviour"
                       : "The result relies on unconfirmed hardware behaviour",
        "It follows from how the NPU is known to work, but Weir's evidence does not show it.",
        c.isInspection ? "Check the outputs on your board once, unless the file is known to run there."
                       : "Check it on your board once (weirc board-test), or compile conservatively (--conservative).");
    for (const verify::UnconfirmedUse& use : c.findings.unconfirmed) {
        problem.cases.push_back({none<LayerId>, fmt::format("{} ({})", use.description, counted(use.count, "use"))});
    }
}

bool isMinor(const Problem& problem, const Compilation& c)
{
    constexpr double share = 0.01;
    const bool isOnlyACost = problem.kind == "cpu-operator" || problem.costIsBound;
    const Bytes memory = std::max(c.analysis.totals.sramBytes, c.analysis.totals.arenaBytes);
    return isOnlyACost && !problem.hasUnknownTime &&
           c.analysis.secondsOf(problem.costCycles) < share * c.needs.seconds() &&
           static_cast<double>(problem.costBytes) <= share * static_cast<double>(memory);
}

} // namespace

bool needsQuantisation(const Compilation& compilation)
{
    return compilation.analysis.totals.npuRegions == 0 && !compilation.isPte() &&
           lower::isFloatModel(*compilation.model);
}

std::vector<Problem> findProblems(const Compilation& compilation)
{
    Problems problems;
    for (const auto find :
         {findViolations, findExcess, addMissingKernels, findUnmetPins, findCpuOperators, findTimedSubgraphs,
          findNeedOverLimit, findCostlySaving, findThinnerStripes, findBoundedCommands, findFloatInterface,
          findLeadingTransposes, findRereadWeights, findChannelPadding, findUnconfirmed}) {
        find(problems, compilation);
    }
    for (Problem& problem : problems) {
        problem.isMinor = isMinor(problem, compilation);
    }
    return problems;
}

std::string_view nameOf(Severity severity)
{
    static constexpr std::array names = {"error", "warning", "advice"};
    return names.at(static_cast<std::size_t>(severity));
}

} // namespace weir::report
