#pragma once

#include "compiler/compiler.h"
#include "support/cases.h"
#include "support/model_builder.h"
#include "support/profiles.h"

namespace weir::test {

/// U55-128 with shared SRAM.
[[nodiscard]] Settings settingsFor(Strategy strategy, std::set<Technique> disabled = {});

/// Throws, which fails the test, unless the result is legal and gives the reference's outputs on the simulator.
/// Without `inputs`, they are random.
[[nodiscard]] SharedCompilation compileAndVerify(Compiler& compiler, const Settings& settings,
                                                 const Values& inputs = {});
[[nodiscard]] SharedCompilation compileAndVerify(const std::shared_ptr<const Model>& model, const Settings& settings);

/// The commands of one kind, over all segments.
template <typename Action>
[[nodiscard]] std::vector<program::Command> commandsOf(const Compilation& compilation)
{
    std::vector<program::Command> found;
    for (const program::Segment& segment : compilation.program.segments) {
        for (const program::Command& command : segment.commands) {
            if (std::holds_alternative<Action>(command.action)) {
                found.push_back(command);
            }
        }
    }
    return found;
}

[[nodiscard]] int countDmas(const Compilation& compilation, program::DmaPurpose purpose);
[[nodiscard]] std::vector<program::BufferNote> buffersOf(const Compilation& compilation, program::BufferKind kind);
[[nodiscard]] Cycles cyclesOf(const Compilation& compilation);

} // namespace weir::test
