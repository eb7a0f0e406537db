#include "board/stand_in/board.h"

#include "board/stand_in/device.h"
#include "report/board_test_files.h"

#include <QProcess>
#include <QTemporaryDir>

#include <dlfcn.h>
#include <stdexcept>

namespace weir::test {

const std::vector<std::string>& setUpFaultNames()
{
    static const std::vector<std::string> names = {"none",
                                                   "no-fast-memory",
                                                   "small-fast-memory",
                                                   "stale-cache",
                                                   "no-cache-clean",
                                                   "no-cache-invalidate",
                                                   "unreachable-arena",
                                                   "unreachable-constants",
                                                   "unreachable-commands",
                                                   "unreachable-fast-memory",
                                                   "misaligned-arena",
                                                   "small-arena",
                                                   "no-interrupt",
                                                   "no-driver",
                                                   "stopped-counter"};
    return names;
}

BuiltBoardTest::BuiltBoardTest(const std::filesystem::path& folder, const std::string& skippedProbes)
{
    build(folder, skippedProbes);
}

BuiltBoardTest::BuiltBoardTest(const Compilation& compilation, const std::string& skippedProbes)
{
    const QTemporaryDir temporary;
    const std::filesystem::path folder = temporary.path().toStdString();
    const auto written = report::boardTestFiles(compilation, "m.tflite", {}).and_then([&](const auto& files) {
        return report::writeBoardTest(files, folder);
    });
    if (!written) {
        throw std::runtime_error(written.error().message);
    }
    build(folder, skippedProbes);
}

void BuiltBoardTest::build(const std::filesystem::path& folder, const std::string& skippedProbes)
{
    const QTemporaryDir temporary;
    const QString library = temporary.filePath("board_test.so");
    QProcess compiler;
    compiler.setProcessChannelMode(QProcess::MergedChannels);
    compiler.start(WEIR_COMPILER,
                   {"-x", "c", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-nostdlib",
                    "-I", QString::fromStdString(folder.string()), "-I", WEIR_STAND_IN_DIR,
                    QString::fromStdString(fmt::format("-DWEIR_SKIPPED_PROBES=\"{}\"", skippedProbes)),
                    QString(WEIR_STAND_IN_DIR) + "/stand_in.c", "-o", library});
    if (!compiler.waitForFinished(-1) || compiler.exitCode() != 0) {
        throw std::runtime_error("the board test does not compile: " + compiler.readAll().toStdString());
    }
    void* loaded = dlopen(qPrintable(library), RTLD_NOW | RTLD_LOCAL);
    if (loaded == nullptr) {
        throw std::runtime_error(dlerror());
    }
    m_library.reset(loaded, dlclose);
}

std::string BuiltBoardTest::run(const StandInBoard& board) const
{
    using Run = int (*)(const stand_in_hooks*, void*, std::size_t);
    const std::size_t arenaBytes = *static_cast<const std::size_t*>(dlsym(m_library.get(), "stand_in_arena_bytes"));
    StandInDevice device(board, arenaBytes);
    const stand_in_hooks hooks = device.hooks();
    reinterpret_cast<Run>(dlsym(m_library.get(), "stand_in_run"))(&hooks, device.arena().data(), device.arena().size());
    return device.printed();
}

} // namespace weir::test
