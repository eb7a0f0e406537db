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

Target sharedTarget()
{
    return builtInTarget(Accelerator::U55x128, "Ethos_U55_High_End_Embedded", "Shared_Sram");
}

Target dedicatedTarget()
{
    return builtInTarget(Accelerator::U65x512, "Ethos_U65_High_End", "Dedicated_Sram_384KB");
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
    const SharedCompilation compilation = must(compiler.compile(settings));
    return figuresOf(must(formats::readModel(compilation->file)), settings.target);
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
