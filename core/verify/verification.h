#pragma once

#include "program/program.h"
#include "verify/checker.h"
#include "verify/compare/differences.h"
#include "verify/data/inputs.h"

/// Judges a compiled file: the checker, then the simulator beside the source model (docs/verification.md).
namespace weir::verify {

struct VerificationRequest {
    /// What the file was compiled from. Without it, the file is checked and run, but nothing is compared.
    /// An edited model stands for its own source, which is run without the edits.
    std::shared_ptr<const Model> source;
    /// The program that Weir compiled from `source`, if it did. Its notes only help to name a layer that differs.
    const program::Program* program = nullptr;
    /// The user's data for the compiled file, for one inference each. If there are none, `randomRuns` sets are made
    /// from `seed`. The inferences follow each other as on a device, so a model's state carries over.
    std::vector<InputSet> inputSets;
    int randomRuns = 3;
    std::uint64_t seed = 1;
    Behaviours confirmed; ///< On the board, so that they are not named.
};

enum class Verdict {
    Exact,           ///< Legal, and every output was compared, and equals the source model's.
    WithinTolerance, ///< Legal, and outputs differ only as much as the references do among themselves.
    NotCompared,     ///< Legal, and it runs; but there is no source, or Weir cannot run all of it.
    Mismatch,        ///< An output differs. There may be violations too.
    Illegal,         ///< There are violations, although no output was seen to differ.
};

/// "exact", "within-tolerance", "not-compared", "mismatch" or "illegal".
[[nodiscard]] std::string_view keyOf(Verdict verdict);

/// How one delegate of an ExecuTorch program fared.
struct DelegateVerdict {
    std::string method;
    int delegate = 0;
    std::string label;  ///< "delegate 2", with the method if there are several.
    std::string source; ///< The name of the file that it was compared with, if any.
    Verdict verdict = Verdict::NotCompared;
};

struct Verification {
    Verdict verdict = Verdict::NotCompared;
    std::string summary; ///< The verdict as a sentence.
    int runs = 0;
    Findings findings; ///< The checker's and the simulator's.
    std::vector<OutputComparison> outputs;
    std::optional<FirstDifference> firstDifference; ///< With a mismatch.
    std::vector<std::string> leftOut;               ///< What could not be checked, and why: a sentence each.
    std::vector<DelegateVerdict> delegates;         ///< Only from verify/delegates.h.

    [[nodiscard]] bool passed() const { return verdict != Verdict::Mismatch && verdict != Verdict::Illegal; }
};

/// Fails on bad input: a source that is itself compiled or has other inputs or outputs, data of the wrong size, or a
/// file whose streams cannot be found. Reports progress to `task`, and throws Cancelled if that is cancelled.
[[nodiscard]] Result<Verification> verifyModel(const Model& compiled, const VerificationRequest& request,
                                               const Task& task = {});

} // namespace weir::verify
