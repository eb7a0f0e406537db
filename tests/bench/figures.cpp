#include "figures.h"

#include "formats/formats.h"
#include "npu/read_program.h"
#include "npu/timing.h"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace weir::bench {
namespace {

template <typename T>
T must(Result<T> result)
{
    if (!result) {
        throw std::runtime_error(result.error().message);
    }
    return std::move(*result);
}

} // namespace

Targets takeTargets(std::vector<std::string>& arguments)
{
    if (std::erase(arguments, "--u85") == 0) {
        return {builtInTarget(Accelerator::U55x128, "Ethos_U55_High_End_Embedded", "Shared_Sram"),
                {builtInTarget(Accelerator::U65x512, "Ethos_U65_High_End", "Dedicated_Sram_384KB")},
                "vela",
                "vela-measured.csv",
                "u55-128-size",
                "u55-128-perf",
                "u65-512-ded"};
    }
    return {builtInTarget(Accelerator::U85x256, "Ethos_U85_SYS_Flash_High", "Shared_Sram"),
            {builtInTarget(Accelerator::U85x1024, "Ethos_U85_SYS_DRAM_Mid", "Dedicated_Sram_384KB")},
            "vela-u85",
            "vela-measured-u85.csv",
            "u85-256-size",
            "u85-256-perf",
            "u85-1024-ded"};
}

std::shared_ptr<const Model> mustLoad(const std::filesystem::path& path)
{
    return must(loadModel(path));
}

Figures figuresOf(const Model& compiled, const Target& target)
{
    const program::Program program = must(npu::readProgram(compiled));
    Figures figures = {.arena = program.arenaBytes, .cycles = npu::estimateTiming(program, target).total};
    std::set<const Blob*> counted;
    for (const Tensor& tensor : compiled.tensors) {
        figures.flash += tensor.isConstant() && counted.insert(tensor.data.get()).second ? std::ssize(*tensor.data) : 0;
    }
    figures.constants = figures.flash;
    for (const program::Segment& segment : program.segments) {
        figures.constants -= 4 * std::ssize(segment.words);
        if (segment.onCpu()) {
            figures.cpuOperators.insert(compiled.operators[segment.cpuOperator].typeName());
        }
    }
    return figures;
}

Figures compileAndMeasure(Compiler& compiler, const Settings& settings)
{
    const SharedCompilation compilation = must(compiler.compileOnce(settings));
    return figuresOf(must(formats::readModel(compilation->file)), settings.target);
}

Figures compileLike(const Figures& vela, Compiler& compiler, const Settings& settings)
{
    Figures ours = compileAndMeasure(compiler, settings);
    if (ours.cpuOperators == vela.cpuOperators) {
        return ours;
    }
    Settings alike = settings;
    for (const std::string& name : vela.cpuOperators) {
        if (const std::optional<OpCode> code = opCodeNamed(name)) {
            alike.ignoredOps.insert(*code);
        }
    }
    const Figures matched = compileAndMeasure(compiler, alike);
    return matched.cpuOperators == vela.cpuOperators ? matched : ours;
}

Figures recordedFigures(const std::filesystem::path& table, const std::string& model, const std::string& profile)
{
    const std::string key = model + "," + profile + ",";
    std::ifstream file(table);
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with(key)) {
            std::replace(line.begin(), line.end(), ',', ' ');
            std::istringstream fields(line.substr(key.size()));
            Figures figures;
            Bytes streams = 0;
            Bytes unused = 0;
            fields >> figures.arena >> unused >> figures.flash >> streams >> unused >> unused >> figures.cycles;
            figures.flash += streams;
            return figures;
        }
    }
    throw std::runtime_error(table.string() + " has no row " + key);
}

} // namespace weir::bench
