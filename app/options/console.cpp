#include "app/options/console.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace weir::app {
namespace {

constexpr std::string_view eraseLine = "\r\033[K";

std::string programName = "weir";
std::atomic<bool> isProgressShown = false;

bool isTerminal()
{
    const char* kind = std::getenv("TERM");
    return isatty(STDERR_FILENO) != 0 && kind != nullptr && std::string_view(kind) != "dumb";
}

void writeTo(std::FILE* stream, std::string_view text)
{
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
}

void printMessage(std::string_view kind, int colour, std::string_view message)
{
    clearProgress();
    // A message may quote a file's name or content, which must not steer the terminal.
    std::string text(message.substr(0, message.find_last_not_of('\n') + 1));
    std::replace_if(text.begin(), text.end(), [](unsigned char c) { return c < ' ' && c != '\n'; }, '?');
    const bool isColoured = isTerminal() && std::getenv("NO_COLOR") == nullptr;
    const std::string label = isColoured ? fmt::format("\033[1;{}m{}:\033[0m", colour, kind) : fmt::format("{}:", kind);
    writeTo(stderr, fmt::format("{}: {} {}\n", programName, label, text));
}

} // namespace

void setProgramName(std::string name)
{
    programName = std::move(name);
}

bool isOutputATerminal()
{
    return isatty(STDOUT_FILENO) != 0;
}

void printResult(std::string_view text)
{
    clearProgress();
    writeTo(stdout, text);
}

void printNote(std::string_view message)
{
    constexpr int cyan = 36;
    printMessage("note", cyan, message);
}

void printWarning(std::string_view message)
{
    constexpr int yellow = 33;
    printMessage("warning", yellow, message);
}

void printWarnings(const std::vector<std::string>& messages)
{
    for (const std::string& message : messages) {
        printWarning(message);
    }
}

int refuse(const Error& error, int status)
{
    constexpr int red = 31;
    printMessage("error", red, error.message);
    return status;
}

void showProgress(std::string_view text)
{
    if (isTerminal()) {
        isProgressShown = true;
        writeTo(stderr, fmt::format("{}{}", eraseLine, text));
    }
}

void clearProgress()
{
    if (isProgressShown.exchange(false)) {
        writeTo(stderr, eraseLine);
    }
}

} // namespace weir::app
