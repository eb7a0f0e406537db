#include "process.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>

#include <sys/wait.h>

namespace weir::bench {
namespace {

/// Empty if the command fails.
std::optional<double> secondsOfRunning(std::vector<std::string> command, const std::filesystem::path& outputFolder)
{
    if (!outputFolder.empty()) {
        std::filesystem::remove_all(outputFolder);
    }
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
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    posix_spawn_file_actions_destroy(&actions);
    return status == 0 ? std::optional(time.count()) : std::nullopt;
}

} // namespace

std::optional<ProcessCost> costOfRunning(const std::vector<std::string>& command, int runs,
                                         const std::filesystem::path& outputFolder)
{
    // A child's own count starts from its parent's peak, and this process is large. So GNU time, which is small,
    // counts in the first run. It adds a millisecond, so the others go without it.
    const std::filesystem::path report =
        std::filesystem::temp_directory_path() / ("weir-time-" + std::to_string(getpid()));
    std::vector<std::string> counted = {"time", "-f", "%M", "-o", report.string()};
    counted.insert(counted.end(), command.begin(), command.end());
    std::optional<double> seconds = secondsOfRunning(counted, outputFolder);
    ProcessCost cost = {seconds.value_or(0)};
    std::ifstream(report) >> cost.peakMemory;
    cost.peakMemory *= 1024;
    std::filesystem::remove(report);
    for (int run = 1; seconds && run < runs; ++run) {
        seconds = secondsOfRunning(command, outputFolder);
        cost.seconds = std::min(cost.seconds, seconds.value_or(0));
    }
    return seconds ? std::optional(cost) : std::nullopt;
}

} // namespace weir::bench
