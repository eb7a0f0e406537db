#pragma once

#include "board/measurement.h"
#include "board/stand_in/board.h"
#include "support/compiled.h"

/// Going round from a compilation to a verdict, and on to the next compilation.
namespace weir::test {

/// Throws if the log is refused.
[[nodiscard]] board::Measurement measured(const Compilation& compilation, std::string_view log);

/// On a board that is just as the compilation states.
[[nodiscard]] board::Measurement measuredOnSoundBoard(const Compilation& compilation);

/// The keys of its failures, with spaces between.
[[nodiscard]] std::string failuresOf(const board::Measurement& measurement);

/// The same settings on the board that is saved from a measurement, by way of its file's text.
[[nodiscard]] Settings onSavedBoard(const Compilation& compilation, const board::Measurement& measurement);

/// The same model, with the change that the gravest diagnosis offers. Throws if it offers none.
[[nodiscard]] SharedCompilation compiledWithRemedy(const Compilation& compilation,
                                                   const board::Measurement& measurement);

/// Small, but with cascades, a table, a fork and padding.
[[nodiscard]] std::shared_ptr<const Model> smallNetwork();

[[nodiscard]] inline BlobView viewOfText(std::string_view text)
{
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

} // namespace weir::test
