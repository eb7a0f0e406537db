#include "expected_file.h"

#include "base/files.h"
#include "base/parallel.h"
#include "support/runner.h"

#include <fmt/ranges.h>

#include <set>
#include <sstream>

namespace weir::test {

std::vector<std::string> linesFor(const std::vector<Case>& cases, const std::function<std::string(Compiler&)>& describe)
{
    std::vector<std::string> lines(cases.size());
    parallelFor(static_cast<int>(cases.size()), [&](int index) {
        Compiler compiler(cases[index].model());
        lines[index] = cases[index].name + describe(compiler);
    });
    return lines;
}

std::string changesFrom(const std::string& name, const std::string& heading, const std::vector<std::string>& lines)
{
    const std::filesystem::path path = dataDirectory() / "expected" / name;
    const bool isWhole = !qEnvironmentVariableIsSet("WEIR_CASES");
    if (qEnvironmentVariableIsSet("WEIR_REFRESH")) {
        const std::string text = fmt::format("{}\n{}\n", heading, fmt::join(lines, "\n"));
        if (!isWhole || !writeFile(path, Blob(text.begin(), text.end()))) {
            return path.string() + " was not renewed. It must be writable, and WEIR_CASES unset";
        }
    }
    const Blob bytes = bytesAt(path);
    std::istringstream stream({bytes.begin(), bytes.end()});
    std::set<std::string> stored;
    for (std::string line; std::getline(stream, line);) {
        stored.insert(line);
    }
    stored.erase(heading);
    std::string changes;
    for (const std::string& line : lines) {
        changes += stored.erase(line) == 1 ? "" : "\n+ " + line;
    }
    for (const std::string& line : isWhole ? stored : std::set<std::string>()) {
        changes += "\n- " + line;
    }
    return changes.empty() ? "" : "If this is meant, run packaging/renew-expected and read the diff:" + changes;
}

} // namespace weir::test
