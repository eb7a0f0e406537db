#pragma once

#include "base/result.h"
#include "model/model.h"

#include <map>

/// An ExecuTorch program (docs/pte.md). A Model is one part of it: a method, or one of a method's delegates alone.
///
/// A method's operator n is its call n. The tensors that calls read and write lie in ExecuTorch's planned memory. A
/// delegate's stream sees only copies of them in its scratch, which are its operator's `intermediates`: the inputs',
/// and then the outputs'.
namespace weir::pte {

/// A clause for whatever would compile one.
inline constexpr std::string_view whyNotASource =
    "an ExecuTorch program cannot be compiled again, since it does not hold its TOSA graphs; give a partition's .tosa, "
    "which the export leaves in its folder for intermediate files";

/// Where a stream finds an input, or leaves an output.
struct ScratchTensor {
    Shape shape;
    DataType type = DataType::Int8; ///< The signed integer of its elements' size.
    Bytes offset = 0;
};

struct Delegate {
    std::string backend;
    Bytes bytes = 0; ///< In the file.
    std::string compileFlags;
    std::string tosaSpec;
    std::string system; ///< These two are from the flags, and empty if those do not name them.
    std::string memoryMode;

    SharedBlob payload; ///< Null unless it is for an Ethos-U, and then the rest is empty too.
    SharedBlob constants;
    Bytes scratchBytes = 0;
    std::vector<ScratchTensor> inputs;
    std::vector<ScratchTensor> outputs;
};

struct Call {
    int delegate = -1;  ///< Its index in the method, unless this calls a kernel.
    std::string kernel; ///< Such as "aten::sort.values".
    std::vector<TensorId> inputs;
    std::vector<TensorId> outputs;
};

struct Method {
    std::string name;
    IdVector<TensorId, Tensor> tensors;
    std::vector<TensorId> inputs;
    std::vector<TensorId> outputs;
    std::vector<Delegate> delegates;
    std::vector<Call> calls;
    std::vector<Bytes> plannedBuffers;
    bool hasBranches = false; ///< So a run may skip some calls, or repeat them.

    /// Null unless the call runs a stream.
    [[nodiscard]] const Delegate* ethosDelegateOf(const Call& call) const;

    /// The first call of each Ethos-U delegate, by the delegate's index.
    [[nodiscard]] std::map<int, int> ethosCalls() const;

    /// The calls that run no stream.
    [[nodiscard]] int cpuCalls() const;

    /// The largest of its delegates', since they take turns.
    [[nodiscard]] Bytes scratchBytes() const;
    [[nodiscard]] Bytes plannedBytes() const;
};

struct Part {
    std::shared_ptr<const std::vector<Method>> methods;
    int methodIndex = 0;
    std::optional<int> soleCall; ///< For a delegate alone.

    [[nodiscard]] const Method& method() const { return (*methods)[methodIndex]; }
    [[nodiscard]] const Call& callOf(OperatorId id) const { return method().calls[soleCall.value_or(indexOf(id))]; }

    /// Nothing for a whole method.
    [[nodiscard]] std::optional<int> delegateIndex() const;

    /// Whose flags speak for the part. Null if it has no Ethos-U delegate.
    [[nodiscard]] const Delegate* firstEthosDelegate() const;

    /// "method 'forward'", or "delegate 2 of method 'forward'".
    [[nodiscard]] std::string phrase() const;

    friend bool operator==(const Part&, const Part&) = default;
};

/// How a user names a part.
struct PartName {
    std::string method; ///< Empty for the present one.
    std::optional<int> delegate;

    [[nodiscard]] bool empty() const { return method.empty() && !delegate; }
};

/// "forward" if that uses the Ethos-U, or else the first method that does.
[[nodiscard]] int usualMethodOf(const std::vector<Method>& methods);

[[nodiscard]] Model modelOf(const Part& part, SharedBlob file);

/// Another part of the same file. The error lists what there is.
[[nodiscard]] Result<Model> partNamed(const Model& present, const PartName& name);

/// Each Ethos-U delegate of the part, or of all the file's methods, alone.
[[nodiscard]] std::vector<Model> delegatesOf(const Model& part, bool ofAllMethods = false);

/// The part's one Ethos-U delegate. Fails, with the remedy, if it has none or several.
[[nodiscard]] Result<Model> soleDelegateOf(const Model& part);

/// "sort" for "aten::sort.values".
[[nodiscard]] std::string_view shortNameOf(std::string_view kernel);

/// Whether it is a `quantize_per_tensor` or a `dequantize_per_tensor`, of any library.
[[nodiscard]] bool convertsFloats(std::string_view kernel);

} // namespace weir::pte
