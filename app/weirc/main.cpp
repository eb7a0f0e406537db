#include "app/options/command_line.h"
#include "app/weirc/verbs.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/version.h"
#include "compiler/compiler.h"
#include "settings/text.h"

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <map>
#include <thread>

namespace weir::app {
namespace {

const std::map<std::string, int (*)(const Arguments&)> verbs = {
    {"compile", compileVerb}, {"inspect", inspectVerb}, {"run", runVerb},       {"verify", verifyVerb},
    {"sweep", sweepVerb},     {"compare", compareVerb}, {"advise", adviseVerb}, {"board-test", boardTestVerb},
};

/// `request` is completionRequest, and then the words so far.
int complete(Arguments request)
{
    if (const auto verb = request.size() > 2 ? verbs.find(request[1]) : verbs.end(); verb != verbs.end()) {
        request.erase(request.begin() + 1);
        return verb->second(request);
    }
    const int status = compileVerb(request);
    for (const auto& [name, verb] : verbs) {
        if (request.size() == 2 && name.starts_with(request[1])) {
            printResult(name + '\n');
        }
    }
    return status;
}

int dispatch(const Arguments& arguments)
{
    const std::string first = arguments.empty() ? "" : arguments.front();
    // A released Weir compiles a model of this name.
    if (first == "board-test" && loadModel(first)) {
        return compileVerb(arguments);
    }
    if (const auto verb = verbs.find(first); verb != verbs.end()) {
        return verb->second({arguments.begin() + 1, arguments.end()});
    }
    if (first == completionRequest) {
        return complete(arguments);
    }
    if (first == "help") {
        return dispatch(arguments.size() > 1 && verbs.contains(arguments[1]) ? Arguments{arguments[1], "--help"}
                                                                             : Arguments{"--help"});
    }
    std::error_code absent;
    if (!first.empty() && !first.starts_with('-') && first.find_first_of("./") == std::string::npos &&
        !std::filesystem::exists(first, absent)) {
        std::vector<std::string> names;
        names.reserve(verbs.size());
        for (const auto& verb : verbs) {
            names.push_back(verb.first);
        }
        if (const auto nearest = nearestName(first, names)) {
            return refuse({fmt::format("there is no command or file {}; did you mean {}?", inQuotes(first), *nearest)},
                          exit_status::usage);
        }
    }
    return compileVerb(arguments);
}

} // namespace
} // namespace weir::app

int main(int argc, char** argv)
{
    using namespace weir::app;
    try {
        setProgramName("weirc");
#ifdef SIGXFSZ
        // A limit on file size is then an ordinary error, which leaves no temporary file.
        std::signal(SIGXFSZ, SIG_IGN);
#endif
        // Starting the workers takes as long as reading the flags, and both are much of a small model's time.
        const std::jthread startingWorkers([] { weir::parallelFor(2, [](int) {}); });
        const int status = dispatch({argv + 1, argv + argc});
        clearProgress();
        if (status == exit_status::done && (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)) {
            return refuse({"cannot write to standard output"});
        }
        return status;
    } catch (const std::bad_alloc&) {
        return refuse({"out of memory"});
    } catch (const std::exception& error) {
        return refuse({fmt::format("internal error: {}\nThis is a bug in Weir {}, and nothing was written. Please "
                                   "report it with this message, the model, any .ini file and the command line.",
                                   error.what(), weir::version())},
                      exit_status::brokenInvariant);
    }
}
