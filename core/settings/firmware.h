#pragma once

#include "base/units.h"
#include "settings/accelerator.h"

#include <optional>
#include <set>
#include <string>

/// What surrounds the NPU: the CPU beside it, and what the firmware can spare for the model.
namespace weir {

enum class CpuCore { CortexM55, CortexM85, CortexM33 };

/// What is not given is the board's.
struct CpuChoice {
    std::optional<CpuCore> core;
    std::optional<double> clockHz;

    friend bool operator==(const CpuChoice&, const CpuChoice&) = default;
};

/// The CPU whose time is estimated.
struct CpuSpec {
    std::optional<CpuCore> core; ///< None for a board's CPU that Weir has no figures for.
    double clockHz = 1;

    friend bool operator==(const CpuSpec&, const CpuSpec&) = default;
};

struct Budgets {
    std::optional<Bytes> sramBytes;  ///< For all that the model needs in SRAM.
    std::optional<Bytes> flashBytes; ///< For the model's file.
    std::optional<double> seconds;   ///< For one inference, on the NPU and the CPU.

    friend bool operator==(const Budgets&, const Budgets&) = default;
};

enum class MemoryMode { SramOnly, SharedSram, DedicatedSram };

/// What a board says, whatever other settings have made of its target.
struct Board {
    std::string name;  ///< As `--board` takes it.
    std::string title; ///< For people.
    CpuChoice cpu;
    Budgets budgets;
    Accelerator accelerator = Accelerator::U55x256;
    std::set<MemoryMode> arrangements; ///< Those that the board can have, and that its figures hold for.
    bool hasDram = false;              ///< In its own system. Known only once a target is resolved.

    friend bool operator==(const Board&, const Board&) = default;
};

} // namespace weir
