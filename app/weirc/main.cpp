#include "app/options/console.h"
#include "app/weirc/verbs.h"
#include "base/version.h"
#include "settings/text.h"

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <map>

namespace weir::app {
namespace {

int dispatch(const Arguments& arguments)
{
    const std::map<std::string, int (*)(const Arguments&)> verbs = {
        {"compile", compileVerb}, {"inspect", inspectVerb}, {"run", runVerb},
        {"verify", verifyVerb},   {"sweep", sweepVerb},     {"compare", compareVerb},
    };
    const std::string first = arguments.empty() ? "" : arguments.front();
    if (const auto verb = verbs.find(first); verb != verbs.end()) {
        return verb->second({arguments.begin() + 1, arguments.end()});
    }
    if (first == "help") {
        return dispatch(arguments.size() > 1 && verbs.contains(arguments[1]) ? Arguments{arguments[1], "--help"}
                                                                             : Arguments{"--help"});
    }
    std::error_code absent;
    if (!first.empty() && first.find_first_of("-./") == std::string::npos && !std::filesystem::exists(first, absent)) {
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
        // A limit on file size is then an ordinary error, which leaves no temporary file.
        std::signal(SIGXFSZ, SIG_IGN);
        const int status = dispatch({argv + 1, argv + argc});
        clearProgress();
        if (status == exit_status::done && (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)) {
            return refuse({"cannot write to standard output"});
        }
        return status;
    } catch (const std::bad_alloc&) {
        return refuse({"out of memory"});
    } catch (const std::exception& error) {
        return refuse({fmt::format("internal error: {}\nThis is a bug in Weir {}. Please report it with the model and "
                                   "the command line.",
                                   error.what(), weir::version())},
                      exit_status::brokenInvariant);
    }
}
