#pragma once

#include "compiler/compilation.h"

/// What a firmware must provide to run a compiled file, ours or another compiler's (docs/exports.md).
namespace weir::report {

enum class RegionKind { Model, TensorArena, Cache, Inputs, Outputs, Scratch, FastScratch, PlannedMemory };

struct RegionPart {
    std::string key;   ///< In JSON: "plan".
    std::string label; ///< "Planned tensors"
    Bytes bytes = 0;
};

/// One block of memory that the firmware sets aside.
struct MemoryRegion {
    RegionKind kind = RegionKind::Model;
    Bytes bytes = 0;
    Bytes alignment = 0;
    MemoryKind memory = MemoryKind::Sram;
    std::vector<RegionPart> parts; ///< If there are any, they add up to `bytes`.
    std::string note;              ///< A sentence on how to hand it over, if that is not plain.
};

/// TFLite Micro's `MicroMutableOpResolver`.
struct Resolver {
    std::set<std::string> methods; ///< Such as "AddEthosU".
    std::set<std::string> missing; ///< "TOPK_V2", or "MUL (uint8)" for a type. The file's own text.
    int size = 0;                  ///< With room for the kernels that the user must supply.
};

/// An input or an output. Its name is the file's own text.
struct InterfaceTensor {
    std::string name;
    DataType type = DataType::Int8;
    Shape shape;
    Bytes bytes = 0;
    std::optional<float> scale; ///< Only if it is quantised.
    int zeroPoint = 0;
    bool mayHaveScale = false; ///< It has integers, and a file of its kind need not say what they stand for.
};

/// Things of one kind, each with a value or none. Every text is plain and printable.
struct RequirementList {
    std::string title;
    std::vector<std::pair<std::string, std::string>> entries;
    std::string note;
};

struct Requirements {
    std::vector<MemoryRegion> regions;
    bool needsCop2 = false;           ///< The driver must know that payload.
    std::optional<Resolver> resolver; ///< None unless TFLite Micro is to run it.
    int resourceVariables = 0;
    std::vector<RequirementList> lists; ///< What ExecuTorch needs besides.
    std::vector<InterfaceTensor> inputs;
    std::vector<InterfaceTensor> outputs;
    std::vector<std::string> notes; ///< What the application must do because of edits to the model, in sentences.
};

[[nodiscard]] Requirements requirementsOf(const Compilation& compilation);

/// The memory to link into what the NPU reaches through this port.
[[nodiscard]] MemoryKind memoryBehind(const Target& target, int port);

/// What the tensor arena has beyond the plan: the user's allowance, or else what is worked out.
[[nodiscard]] Bytes runtimeBytesOf(const Compilation& compilation);

[[nodiscard]] Resolver resolverOf(const cpu::RuntimeNeeds& runtime);
[[nodiscard]] std::vector<InterfaceTensor> interfaceOf(const Model& model, const std::vector<TensorId>& tensors);

/// In JSON: "tensor-arena".
[[nodiscard]] std::string_view nameOf(RegionKind kind);

/// "Tensor arena"
[[nodiscard]] std::string_view labelOf(RegionKind kind);

/// A phrase: "in SRAM, aligned to 32 bytes".
[[nodiscard]] std::string placementPhrase(const MemoryRegion& region);

/// A phrase: "scale 0.003921569, zero point -128", or "not quantised".
[[nodiscard]] std::string quantisationPhrase(const InterfaceTensor& tensor);

/// A phrase: "COP1, which every driver takes".
[[nodiscard]] std::string_view payloadPhrase(const Requirements& requirements);

/// The lines of C++ that declare the resolver and fill it.
[[nodiscard]] std::string resolverCode(const Resolver& resolver);

/// The checks and the requirements, for a terminal. `chosen` is as for deploymentChecks().
[[nodiscard]] std::string deploymentText(const Compilation& compilation, const std::optional<Board>& chosen = {});

} // namespace weir::report
