#pragma once

#include "base/result.h"
#include "settings/settings.h"

/// A name is what files and flags hold, and never changes. A label is for people.
namespace weir {

inline constexpr std::array allMemoryKinds = {MemoryKind::Sram, MemoryKind::Dram, MemoryKind::OnChipFlash,
                                              MemoryKind::OffChipFlash};
inline constexpr std::array allMemoryModes = {MemoryMode::SramOnly, MemoryMode::SharedSram, MemoryMode::DedicatedSram};
inline constexpr std::array allStrategies = {Strategy::Size, Strategy::Balanced, Strategy::Performance};
inline constexpr std::array allTechniques = {
    Technique::Cascades,     Technique::Forks,           Technique::Overlay,    Technique::InPlace,
    Technique::BottomUp,     Technique::Pipelining,      Technique::Reordering, Technique::DenseLayout,
    Technique::WidthStripes, Technique::WeightBuffering, Technique::Prefetch,   Technique::BlockOverlap,
    Technique::Chaining,     Technique::FastWeights,     Technique::FewCommands};
inline constexpr std::array allCpuCores = {CpuCore::CortexM55, CpuCore::CortexM85, CpuCore::CortexM33};
inline constexpr std::array allPinKinds = {PinKind::EndCascade, PinKind::StripeHeight, PinKind::BufferWeights,
                                           PinKind::DirectWeights, PinKind::KeepOnCpu};

[[nodiscard]] std::string nameOf(Accelerator accelerator); ///< "ethos-u55-128"
[[nodiscard]] std::string nameOf(MemoryKind kind);         ///< "OffChipFlash"
[[nodiscard]] std::string nameOf(MemoryMode mode);         ///< "Shared_Sram", which is also a built-in memory mode.
[[nodiscard]] std::string nameOf(Strategy strategy);       ///< "Performance"
[[nodiscard]] std::string nameOf(Technique technique);     ///< "weight-buffering"
[[nodiscard]] std::string nameOf(PinKind kind);            ///< "end-cascade"
[[nodiscard]] std::string nameOf(CpuCore core);            ///< "cortex-m55"

template <typename Values>
[[nodiscard]] std::vector<std::string> namesOf(const Values& values)
{
    std::vector<std::string> names;
    names.reserve(values.size());
    for (const auto& value : values) {
        names.emplace_back(nameOf(value));
    }
    return names;
}

/// Of every operator type, in the order of their codes.
[[nodiscard]] std::vector<std::string> opCodeNames();

[[nodiscard]] std::string labelOf(MemoryKind kind);     ///< "Off-chip flash"
[[nodiscard]] std::string labelOf(MemoryMode mode);     ///< "Shared SRAM"
[[nodiscard]] std::string labelOf(Technique technique); ///< "Copy weights to SRAM before they are used"
[[nodiscard]] std::string labelOf(PinKind kind);        ///< "End the cascade here"
[[nodiscard]] std::string labelOf(CpuCore core);        ///< "Cortex-M55"

/// These take a name in any letter case. An error offers the nearest one.
[[nodiscard]] Result<Accelerator> parseAccelerator(std::string_view name); ///< Also takes "U55-128".
[[nodiscard]] Result<MemoryKind> parseMemoryKind(std::string_view name);
[[nodiscard]] Result<Strategy> parseStrategy(std::string_view name);
[[nodiscard]] Result<Technique> parseTechnique(std::string_view name);
[[nodiscard]] Result<PinKind> parsePinKind(std::string_view name);
[[nodiscard]] Result<CpuCore> parseCpuCore(std::string_view name);
[[nodiscard]] Result<OpCode> parseOpCode(std::string_view name);
[[nodiscard]] Result<bool> parseIsCop2(std::string_view name); ///< "COP1" or "COP2"

/// A size that can be a Deployment's `tensorAlignment`.
[[nodiscard]] Result<Bytes> parseTensorAlignment(std::string_view text);

/// As `--pin` takes it: "end-cascade:12" for operator 12, "stripe-height:12:4" for 4 rows.
[[nodiscard]] std::string spellPin(const Pin& pin);
[[nodiscard]] Result<Pin> parsePin(std::string_view text);

} // namespace weir
