#pragma once

#include "board/board_test.h"
#include "settings/configuration.h"

#include <filesystem>

/// The board test as C99 (docs/board-test.md). No text from the user's files goes into the C.
namespace weir::report {

struct BoardTestFile {
    std::string name;
    std::string content;
    bool isEdited = false; ///< By the user, so it is written only where there is none yet.
};

struct BoardTestFiles {
    std::vector<BoardTestFile> files;
    Bytes dataBytes = 0; ///< The model's constants and commands, and the test's own.
    Bytes arenaBytes = 0;
    Bytes fastBytes = 0;
    std::string command; ///< The `weirc inspect` line that takes its log, once `--measured` is added.
};

/// `modelPath` and `target` are only for the command.
[[nodiscard]] Result<BoardTestFiles> boardTestFiles(const Compilation& compilation, std::string_view modelPath,
                                                    const TargetChoice& target, const Task& task = {});

/// Writes all or none, and returns their paths. A port file that is there already stays as it is.
[[nodiscard]] Result<std::vector<std::filesystem::path>> writeBoardTest(const BoardTestFiles& test,
                                                                        const std::filesystem::path& folder);

} // namespace weir::report
