#include "compile.h"

#include "base/files.h"
#include "support/tflite_writer.h"

#include <unistd.h>

namespace weir::bench {

namespace fs = std::filesystem;

fs::path weircOfThisBuild()
{
    fs::path weirc = fs::read_symlink("/proc/self/exe").parent_path() / "../../bin/weirc";
    if (!costOfRunning({weirc, "--version"}, 1)) {
        throw std::runtime_error("cannot run " + weirc.string() + " under GNU time; is the package `time` installed?");
    }
    return weirc;
}

void writeModel(const fs::path& path, const Model& model)
{
    if (const Result<> written = writeFile(path, tflite::writeModel(model)); !written) {
        throw std::runtime_error(written.error().message);
    }
}

std::vector<std::string> commandFor(const std::string& program, const fs::path& model, const Settings& settings)
{
    std::vector<std::string> command = {program,
                                        model,
                                        "--config=Arm/vela.ini",
                                        "--accelerator-config=" + std::string(specOf(settings.target.accelerator).name),
                                        "--system-config=" + settings.target.systemName,
                                        "--memory-mode=" + settings.target.memoryModeName,
                                        settings.strategy == Strategy::Size ? "--optimise=Size"
                                                                            : "--optimise=Performance"};
    if (settings.limit) {
        command.push_back(fmt::format("--arena-cache-size={}", *settings.limit));
    }
    return command;
}

Compiled compileWith(const std::string& program, const fs::path& model, const Settings& settings,
                     const fs::path& scratch, int runs)
{
    std::vector<std::string> command = commandFor(program, model, settings);
    command.push_back("--output-dir=" + scratch.string());
    if (program == "vela") {
        command.insert(command.begin(), {"timeout", "60"}); // Its allocator takes minutes over some networks.
    }
    const std::optional<ProcessCost> cost = costOfRunning(command, runs, scratch);
    if (!cost) {
        throw std::runtime_error(fs::path(program).filename().string() + " failed");
    }
    const fs::path file = scratch / (model.stem().string() + "_vela.tflite");
    return {*cost, figuresOf(*mustLoad(file), settings.target), file};
}

int runWithScratch(const std::vector<std::string>& commandLine,
                   const std::function<void(std::vector<std::string>, const fs::path&)>& benchmark)
{
    try {
        const fs::path scratch = fs::temp_directory_path() / ("weir-bench-" + std::to_string(getpid()));
        fs::create_directories(scratch);
        benchmark({commandLine.begin() + 1, commandLine.end()}, scratch);
        fs::remove_all(scratch);
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}: {}\n", fs::path(commandLine.front()).filename().string(), error.what());
        return 1;
    }
}

} // namespace weir::bench
