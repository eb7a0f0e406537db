#pragma once

#include "compiler/compilation.h"

/// Reports for a terminal. Each ends in a line feed, unless it is said to be a phrase.
namespace weir::report {

/// A phrase: "U55-128, Ethos_U55_High_End_Embedded, Shared_Sram".
[[nodiscard]] std::string targetPhrase(const Target& target);

/// Where the weights and commands lie: "flash", "DRAM" or "SRAM".
[[nodiscard]] std::string_view constantsMemory(const Target& target);

/// A phrase: "est. 15.90 ms", with "(NPU only)" if any operator is on the CPU, or "no NPU work".
[[nodiscard]] std::string timePhrase(const Compilation& compilation);

/// A phrase: "roughly 4.00 ms on a Cortex-M55 at 500 MHz, within a factor of two", or why it is unknown.
[[nodiscard]] std::string cpuTimePhrase(const Compilation& compilation);

/// A phrase for the NPU and the CPU together: "est. 15.90 ms", "roughly 7.70 ms", or "over 3.10 ms" if some is unknown.
[[nodiscard]] std::string inferenceTimePhrase(const FirmwareNeeds& needs);

/// Whether the estimate includes a subgraph that an inference may run more than once, or not at all.
[[nodiscard]] bool timesFurtherSubgraphs(const Compilation& compilation);

/// Such as "the body of WHILE #2: 3 on the NPU, 0 on the CPU, est. 4 µs a run".
[[nodiscard]] std::string subgraphPhrase(const Compilation& compilation, int subgraph);

/// A phrase: "end the cascade after #3 conv2d".
[[nodiscard]] std::string pinPhrase(const Pin& pin, const analyse::Analysis& analysis);

/// Target, memory, time, placement, warnings and unconfirmed hardware behaviour.
[[nodiscard]] std::string summaryText(const Compilation& compilation);

/// The peak of SRAM as a sum, and the next peaks.
[[nodiscard]] std::string peakText(const Compilation& compilation);

[[nodiscard]] std::string interfaceText(const Model& model);
[[nodiscard]] std::string layersText(const Compilation& compilation);
[[nodiscard]] std::string cascadesText(const Compilation& compilation);
[[nodiscard]] std::string chainsText(const Compilation& compilation);
[[nodiscard]] std::string buffersText(const Compilation& compilation);
[[nodiscard]] std::string commandsText(const Compilation& compilation);

/// Each cause with its layers and remedy, CPU operators among them. Empty if there are none.
[[nodiscard]] std::string problemsText(const Compilation& compilation);

/// The summary, interface, peak, cascades, layers and problems of a source or a compiled model.
[[nodiscard]] std::string inspectText(const Compilation& compilation);

} // namespace weir::report
