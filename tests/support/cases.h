#pragma once

#include "model/model.h"

#include <filesystem>
#include <map>
#include <optional>
#include <stdexcept>

namespace weir::test {

/// One value for each input or output of a model.
using Values = std::vector<Blob>;

/// Inputs, and what TensorFlow Lite makes of them from reset state.
struct DataSet {
    Values inputs;
    Values outputs;
};

/// A folder with `model.tflite` or `model.tosa`, its data sets, and Vela's files (tests/data/README.md).
struct Case {
    std::string name; ///< Such as "ops/conv_3x3".
    std::filesystem::path folder;

    [[nodiscard]] std::filesystem::path modelFile() const;
    [[nodiscard]] bool hasModel() const;
    [[nodiscard]] std::shared_ptr<const Model> model() const;
    [[nodiscard]] std::vector<DataSet> dataSets() const;

    /// By profile. tests/data holds only some; with WEIR_CORPUS set, these are all that the corpus has.
    [[nodiscard]] std::map<std::string, std::filesystem::path> velaFiles() const;
    [[nodiscard]] std::map<std::string, std::filesystem::path> velaU85Files() const;

    /// Of either kind. Throws CorpusIsMissing if only the corpus may have it.
    [[nodiscard]] std::filesystem::path velaFile(const std::string& profile) const;
};

/// What asking for other people's files throws without WEIR_CORPUS, so that no test passes by finding none.
struct CorpusIsMissing : std::runtime_error {
    CorpusIsMissing() : std::runtime_error("WEIR_CORPUS is not set") {}
};

/// Whether a group, or a case, is of other people's files. Those lie under WEIR_CORPUS, and the others in tests/data.
[[nodiscard]] bool needsCorpus(std::string_view name);

/// If WEIR_CASES is set, whether the name holds one of its comma-separated words.
[[nodiscard]] bool isSelected(std::string_view name);

/// The selected cases of a group, such as "ops".
[[nodiscard]] std::vector<Case> casesOf(std::string_view group);

/// The names of the selected cases that have a source model. These are known even without WEIR_CORPUS.
[[nodiscard]] std::vector<std::string> caseNamesOf(std::initializer_list<std::string_view> groups);

/// Such as "nets/cascade_separable".
[[nodiscard]] Case caseNamed(std::string_view name);

/// These throw if the file is missing or is no valid model, which fails the test.
[[nodiscard]] Blob bytesAt(const std::filesystem::path& path);
[[nodiscard]] std::shared_ptr<const Model> modelAt(const std::filesystem::path& path);

/// Writes a built model and reads it back, which validates it and lets it be compiled.
[[nodiscard]] std::shared_ptr<const Model> loadBuilt(const Model& built);

/// The rows of a CSV file without quotes, each by column name.
[[nodiscard]] std::vector<std::map<std::string, std::string>> rowsAt(const std::filesystem::path& path);

/// Evenly random values for each input.
[[nodiscard]] Values seededInputs(const Model& model, std::uint64_t seed);

/// How far a model's integer outputs may lie from TensorFlow Lite's, in stored values: 0, unless it holds an LSTM or an
/// int16 EXP, LOG or RSQRT (docs/hardware/lowering.md, sections 6.2 and 8.2).
[[nodiscard]] int toleranceOf(const Model& model);

/// Empty if the outputs agree; otherwise where and by how much they differ. Floats may differ in their last bits.
[[nodiscard]] std::string differenceOf(const Model& model, const Values& actual, const Values& expected,
                                       int tolerance = 0);

} // namespace weir::test
