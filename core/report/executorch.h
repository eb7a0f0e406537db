#pragma once

#include "model/pte.h"
#include "report/deployment.h"
#include "report/problems.h"

/// What is said only of ExecuTorch's files: a program (docs/pte.md), or a TOSA graph. Every text is plain.
namespace weir::report {

/// Whether it is one delegate of a program, without the rest of its method.
[[nodiscard]] bool isSoleDelegate(const Compilation& compilation);

/// A program's own names: "U55-128, Ethos_U55_High_End_Embedded, Shared_Sram". Empty unless it records one of the two.
[[nodiscard]] std::string recordedTargetPhrase(const Compilation& compilation);

/// Whether the figures are for the system and the memory mode that the file records.
[[nodiscard]] bool isShownAsRecorded(const Compilation& compilation);

/// For any compiled file, a clause on how its target is known: "the file records only the accelerator".
[[nodiscard]] std::string targetOriginPhrase(const Compilation& compilation);

/// "2 delegates, 5 CPU calls"
[[nodiscard]] std::string callsPhrase(const pte::Method& method);

/// The NPU's cycles in each of the model's operators.
[[nodiscard]] IdVector<OperatorId, Cycles> cyclesOfCalls(const Compilation& compilation);

/// A program's methods, and the calls of the part on show. Empty for any other file.
[[nodiscard]] std::string methodsText(const Compilation& compilation);

/// Those that a firmware must link for the part: "aten::sort.values".
[[nodiscard]] std::set<std::string> kernelsOf(const Model& part);
[[nodiscard]] std::set<std::string> backendsOf(const Model& part);

/// What Deploy lists beside the regions.
[[nodiscard]] std::vector<RequirementList> executorchListsOf(const Compilation& compilation);

/// One for each kernel or other backend that a program calls.
[[nodiscard]] std::vector<Problem> findCallsOutsideTheNpu(const Compilation& compilation);

/// One for each rule that a TOSA graph's layers break, from Compiler::refusals(). Their cases name the layers in words,
/// since there is no analysis.
[[nodiscard]] std::vector<Problem> problemsOfRefusals(const Model& graph,
                                                      const std::map<OperatorId, graph::CpuReason>& refusals);

} // namespace weir::report
