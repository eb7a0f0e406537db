#pragma once

#include "isa/program.h"
#include "settings/target.h"

namespace weir::analyse {

struct Analysis {
    Cycles cycles = 0;
};

/// `model` is the one whose indices the program uses.
[[nodiscard]] Analysis analyseProgram(const isa::Program& program, const Model& model, const Target& target);

} // namespace weir::analyse
