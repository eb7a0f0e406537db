#include "process.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <chrono>
#include <fstream>

#include <sys/wait.h>

namespace weir::bench {
namespace {

std::optional<ProcessCost> runOnce(std::vector<std::string> command, const std::filesystem::path& outputFolder)
{
    if (!outputFolder.empty()) {
        std::filesystem::remove_all(outputFolder);
    }
    // A child's own count starts from its parent's peak, and this process is large. So GNU time, which is small,
    // counts.
    const std::filesystem::path report =
        std::filesystem::temp_directory_path() / ("weir-time-" + std::to_string(getpid()));
    command.insert(command.begin(), {"time", "-f", "%M", "-o", report.string()});
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& word : command) {
        arguments.push_back(word.data());
    }
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    const auto start = std::chrono::steady_clock::now();
    pid_t child = 0;
    int status = 1;
    if (posix_spawnp(&child, arguments.front(), &actions, nullptr, arguments.data(), environ) == 0) {
        waitpid(child, &status, 0);
    }
    ProcessCost cost = {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
    posix_spawn_file_actions_destroy(&actions);
    std::ifstream(report) >> cost.peakMemory;
    cost.peakMemory *= 1024;
    std::filesystem::remove(report);
    return status == 0 ? std::optional(cost) : std::nullopt;
}

} // namespace

std::optional<ProcessCost> costOfRunning(const std::vector<std::string>& command, int runs,
                                         const std::filesystem::path& outputFolder)
{
    std::optional<ProcessCost> best = runOnce(command, outputFolder);
    for (int run = 1; best && run < runs; ++run) {
        const std::optional<ProcessCost> cost = runOnce(command, outputFolder);
        best = !cost || cost->seconds < best->seconds ? cost : best;
    }
    return best;
}

} // namespace weir::bench
