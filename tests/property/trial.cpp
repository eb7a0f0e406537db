#include "trial.h"

#include "base/files.h"
#include "dice.h"
#include "model/validate.h"
#include "reference/interpreter.h"
#include "settings/names.h"
#include "support/tflite_writer.h"
#include "verify/data/inputs.h"

#include <algorithm>

namespace weir::test {
namespace {

/// Every second seed is for a U85, unless WEIR_PROFILE names a family.
bool isForU85(std::uint64_t seed)
{
    const char* wanted = std::getenv("WEIR_PROFILE");
    return wanted != nullptr ? std::string_view(wanted).starts_with("u85") : seed % 2 == 0;
}

Target anyTarget(Dice& dice, bool isU85)
{
    using enum Accelerator;

    if (isU85) {
        const Accelerator size = dice.among({U85x128, U85x256, U85x256, U85x512, U85x1024, U85x2048});
        if (dice.chance(35)) {
            return builtInTarget(size, "Ethos_U85_SYS_DRAM_Mid",
                                 dice.among({"Dedicated_Sram", "Dedicated_Sram", "Shared_Sram"}));
        }
        const char* system = dice.among({"Ethos_U85_SYS_Flash_Low", "Ethos_U85_SYS_Flash_High"});
        return builtInTarget(size, system, dice.among({"Shared_Sram", "Shared_Sram", "Sram_Only"}));
    }
    const Accelerator accelerator = dice.among({U55x32, U55x64, U55x128, U55x256, U65x256, U65x512});
    if (accelerator == U65x256 || accelerator == U65x512) {
        return builtInTarget(accelerator, "Ethos_U65_High_End",
                             dice.among({"Dedicated_Sram", "Dedicated_Sram", "Shared_Sram", "Sram_Only"}));
    }
    const char* system = dice.among({"Ethos_U55_High_End_Embedded", "Ethos_U55_Deep_Embedded"});
    return builtInTarget(accelerator, system, dice.among({"Shared_Sram", "Shared_Sram", "Sram_Only"}));
}

/// What does not depend on the model is drawn first, so that it stays while a model is reduced.
Settings anySettings(Dice& dice, const Model& model, bool isU85)
{
    Settings settings{anyTarget(dice, isU85), dice.among({Strategy::Size, Strategy::Size, Strategy::Balanced,
                                                          Strategy::Performance, Strategy::Performance})};
    settings.conservative = dice.chance(15);
    const int share = dice.among({0, 0, 10, 40});
    for (const Technique technique : allTechniques) {
        if (dice.chance(share)) {
            settings.disabled.insert(technique);
        }
    }
    const auto anyOperator = [&] { return static_cast<OperatorId>(dice.between(0, model.operators.count() - 1)); };
    const bool hasCpu = model.dialect == Dialect::Tflite;
    if (dice.chance(10) && hasCpu) {
        settings.ignoredOps = {model.operators[anyOperator()].code};
    }
    while (dice.chance(20)) {
        const auto kind = static_cast<PinKind>(dice.between(0, static_cast<int>(PinKind::KeepOnCpu) - !hasCpu));
        settings.pins.push_back({kind, anyOperator(), kind == PinKind::StripeHeight ? dice.between(1, 5) : 0});
    }
    return settings;
}

/// What a board might refute, for one seed in five of either family. It too stays while a model is reduced.
Behaviours anyRefuted(std::uint64_t seed)
{
    Dice dice(seed + 1);
    const int share = seed / 2 % 5 == 2 ? dice.among({10, 10, 30, 50, 100}) : 0;
    Behaviours refuted;
    for (const Behaviour behaviour : allBehaviours()) {
        if (dice.chance(share)) {
            refuted.insert(behaviour);
        }
    }
    return refuted;
}

/// Between the smallest schedule and the fastest, both included.
std::optional<Bytes> anyLimit(Compiler& compiler, const Settings& settings, int percent)
{
    try {
        const auto frontier = compiler.sweep(settings);
        if (frontier && !frontier->empty()) {
            return frontier->front().sramBytes +
                   (frontier->back().sramBytes - frontier->front().sramBytes) * percent / 100;
        }
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): judge() meets it again, and reports it
    }
    return std::nullopt;
}

/// What the operator wrote becomes an input of the graph, and what only it read an output.
Model without(Model model, OperatorId dropped)
{
    const Operator op = model.operators[dropped];
    model.operators.erase(model.operators.begin() + indexOf(dropped));
    std::set<TensorId> read;
    std::set<TensorId> written;
    for (const Operator& other : model.operators) {
        read.insert(other.inputs.begin(), other.inputs.end());
        written.insert(other.outputs.begin(), other.outputs.end());
    }
    model.inputs.insert(model.inputs.end(), op.outputs.begin(), op.outputs.end());
    std::erase_if(model.inputs, [&](TensorId id) { return !read.contains(id); });
    std::erase_if(model.outputs, [&](TensorId id) { return !written.contains(id); });
    for (const TensorId id : op.inputs) {
        if (written.contains(id) && !read.contains(id) &&
            std::count(model.outputs.begin(), model.outputs.end(), id) == 0) {
            model.outputs.push_back(id);
        }
    }
    for (const TensorId id : op.inputs) {
        if (exists(id) && !read.contains(id)) {
            model.tensors[id].data = nullptr;
        }
    }
    return model;
}

std::string describeOperands(const Model& model, const std::vector<TensorId>& ids)
{
    std::string text;
    for (const TensorId id : ids) {
        if (exists(id)) {
            const Tensor& tensor = model.tensors[id];
            text += fmt::format(" {}{}:{}:{}", tensor.isConstant() ? 'c' : 't', indexOf(id), nameOf(tensor.type),
                                formatShape(tensor.shape));
            text += tensor.quantisation.empty() ? "" : fmt::format("({:.3g},{})", tensor.scale(), tensor.zeroPoint());
        }
    }
    return text;
}

Model reduced(Model failing, std::uint64_t seed, Adjustment adjust)
{
    for (int index = failing.operators.count() - 1; index >= 0 && failing.operators.size() > 1; --index) {
        Model smaller = without(failing, static_cast<OperatorId>(index));
        if (validate(smaller) && !runTrial(smaller, seed, adjust).judgement.fault.empty()) {
            failing = std::move(smaller);
        }
    }
    return failing;
}

/// One data set, or none if the model cannot be run.
std::vector<DataSet> dataFor(const Model& model, std::uint64_t seed)
{
    const auto inputs = verify::randomInputs(model, seed);
    const auto outputs = inputs.and_then([&](const Values& values) { return reference::runModel(model, values); });
    return outputs ? std::vector<DataSet>{{*inputs, *outputs}} : std::vector<DataSet>();
}

} // namespace

Trial runTrial(const Model& built, std::uint64_t seed, Adjustment adjust)
{
    const auto model = built.dialect == Dialect::Tosa ? std::make_shared<const Model>(built) : loadBuilt(built);
    Dice dice(~seed);
    const int limitPercent = dice.chance(60) ? dice.among({0, dice.between(0, 30), dice.between(0, 100)}) : -1;
    Trial trial{anySettings(dice, *model, isForU85(seed))};
    trial.settings.avoided = anyRefuted(seed);
    if (adjust != nullptr) {
        adjust(trial.settings);
    }
    Compiler compiler(model);
    if (limitPercent >= 0) {
        trial.settings.limit = anyLimit(compiler, trial.settings, limitPercent);
    }
    const std::vector<DataSet> sets = dataFor(*model, seed);
    trial.isCompared = !sets.empty();
    trial.judgement = judge(compiler, trial.settings, sets);
    if (trial.judgement.fault.empty() && !trial.judgement.compilation->fits) {
        trial.judgement.fault = "it does not fit a limit that its own frontier meets";
    }
    return trial;
}

std::string describeTrial(const Model& model, const Settings& settings)
{
    std::string text =
        fmt::format("  {} {} {}, {}, limit {}{}", nameOf(settings.target.accelerator), settings.target.systemName,
                    settings.target.memoryModeName, nameOf(settings.strategy), settings.limit.value_or(-1),
                    settings.conservative ? ", conservative" : "");
    for (const Technique technique : settings.disabled) {
        text += ", no " + nameOf(technique);
    }
    for (const Behaviour behaviour : settings.avoided) {
        text += ", avoiding " + nameOf(behaviour);
    }
    for (const OpCode code : settings.ignoredOps) {
        text += ", ignoring " + nameOf(code);
    }
    for (const Pin& pin : settings.pins) {
        text += ", pin " + spellPin(pin);
    }
    for (const Operator& op : model.operators) {
        text += fmt::format("\n  {}{} ->{}", op.typeName(), describeOperands(model, op.inputs),
                            describeOperands(model, op.outputs));
    }
    return text + "\n  outputs:" + describeOperands(model, model.outputs);
}

void reportFailure(const Model& failing, int seed, Adjustment adjust)
{
    const Model model = reduced(failing, seed, adjust);
    const Trial trial = runTrial(model, seed, adjust);
    fmt::print("seed {}: {}\n{}\n", seed, trial.judgement.fault, describeTrial(model, trial.settings));
    std::fflush(stdout);
    if (const char* folder = std::getenv("WEIR_SAVE")) {
        if (const auto saved = writeFile(fmt::format("{}/seed_{}.tflite", folder, seed), tflite::writeModel(model));
            !saved) {
            fmt::print("{}\n", saved.error().message);
        }
    }
}

Range seedsToTry(int usualCount)
{
    const auto numberFrom = [](const char* variable, int otherwise) {
        const char* text = std::getenv(variable);
        return text ? std::stoi(text) : otherwise;
    };
    const int first = numberFrom("WEIR_SEED", 1);
    return {first, first + numberFrom("WEIR_NETWORKS", usualCount)};
}

} // namespace weir::test
