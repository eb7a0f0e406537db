#pragma once

#include "settings/configuration.h"

namespace weir::report {

/// A board, and the target that it gives when nothing overrides it.
struct ListedBoard {
    BoardDescription description;
    Target target;
};

[[nodiscard]] Result<ListedBoard> listedBoard(const Configuration& configuration, const std::string& name);

/// All of them. One that is wrongly described is an error.
[[nodiscard]] Result<std::vector<ListedBoard>> listedBoards(const Configuration& configuration);

/// A table, with a row for each.
[[nodiscard]] std::string boardsText(const std::vector<ListedBoard>& boards);
[[nodiscard]] std::string boardsJson(const std::vector<ListedBoard>& boards);

/// A few lines, with its figures and its note. The last has no line feed.
[[nodiscard]] std::string boardDetails(const ListedBoard& board);

/// A phrase: "SRAM 3,200 MB/s, flash 50 MB/s".
[[nodiscard]] std::string bandwidthPhrase(const Target& target);

} // namespace weir::report
