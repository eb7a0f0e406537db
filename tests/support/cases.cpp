#include "support/cases.h"

#include "base/files.h"
#include "formats/formats.h"
#include "support/npz.h"
#include "support/runner.h"
#include "support/tflite_writer.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>
#include <sstream>

namespace weir::test {
namespace {

namespace fs = std::filesystem;

template <typename T>
T valueOrThrow(Result<T> result, const std::string& place)
{
    if (!result) {
        throw std::runtime_error(place + ": " + result.error().message);
    }
    return std::move(*result);
}

std::vector<std::string> fieldsOf(const std::string& text, char separator)
{
    std::vector<std::string> fields;
    std::istringstream stream(text);
    for (std::string field; std::getline(stream, field, separator);) {
        fields.push_back(field.ends_with('\r') ? field.substr(0, field.size() - 1) : field);
    }
    return fields;
}

std::vector<fs::path> entriesOf(const fs::path& folder)
{
    std::error_code missing;
    std::vector<fs::path> entries(fs::directory_iterator(folder, missing), {});
    std::sort(entries.begin(), entries.end());
    return entries;
}

fs::path rootFor(std::string_view name)
{
    if (needsCorpus(name) && !corpusDirectory()) {
        throw CorpusIsMissing();
    }
    return needsCorpus(name) ? *corpusDirectory() : dataDirectory();
}

/// By name, such as "in0_1". Our cases have one archive, and those of the corpus a file for each.
std::map<std::string, Blob> arraysAt(const fs::path& folder)
{
    if (const fs::path archive = folder / "data.npz"; fs::exists(archive)) {
        return arraysIn(bytesAt(archive));
    }
    std::map<std::string, Blob> arrays;
    for (const fs::path& path : entriesOf(folder)) {
        if (path.extension() == ".bin") {
            arrays[path.stem().string()] = bytesAt(path);
        }
    }
    return arrays;
}

Values takeValues(std::map<std::string, Blob>& arrays, std::string_view prefix, std::size_t set)
{
    Values values;
    while (auto array = arrays.extract(fmt::format("{}{}_{}", prefix, set, values.size()))) {
        values.push_back(std::move(array.mapped()));
    }
    return values;
}

std::string outputDifference(const Tensor& tensor, const Blob& actual, const Blob& expected, int tolerance)
{
    if (actual.size() != expected.size()) {
        return fmt::format("{} bytes, not {}", actual.size(), expected.size());
    }
    const std::vector<double> got = numbersOf(tensor, actual);
    const std::vector<double> wanted = numbersOf(tensor, expected);
    std::vector<std::size_t> wrong;
    double largest = 0;
    for (std::size_t i = 0; i < got.size(); ++i) {
        const double allowed = tensor.type == DataType::Float32 ? 1e-5 * std::max(1.0, std::abs(wanted[i])) : tolerance;
        const bool isSame = got[i] == wanted[i] || (std::isnan(got[i]) && std::isnan(wanted[i]));
        if (!isSame && !(std::abs(got[i] - wanted[i]) <= allowed)) {
            wrong.push_back(i);
            largest = std::max(largest, std::abs(got[i] - wanted[i]));
        }
    }
    return wrong.empty() ? ""
                         : fmt::format("{} of {} values differ, by up to {}; element {} is {}, not {}", wrong.size(),
                                       got.size(), largest, wrong[0], got[wrong[0]], wanted[wrong[0]]);
}

std::map<std::string, fs::path> filesIn(const Case& found, const char* subfolder)
{
    std::map<std::string, fs::path> files;
    for (const fs::path& base : {found.folder, corpusDirectory().value_or(dataDirectory()) / found.name}) {
        for (const fs::path& path : entriesOf(base / subfolder)) {
            if (path.extension() == ".tflite") {
                files.try_emplace(path.stem().string(), path);
            }
        }
    }
    return files;
}

} // namespace

fs::path Case::modelFile() const
{
    return folder / (name.starts_with("tosa") ? "model.tosa" : "model.tflite");
}

bool Case::hasModel() const
{
    return fs::exists(modelFile());
}

std::shared_ptr<const Model> Case::model() const
{
    return modelAt(modelFile());
}

std::vector<DataSet> Case::dataSets() const
{
    std::map<std::string, Blob> arrays = arraysAt(folder);
    std::vector<DataSet> sets;
    for (Values outputs; !(outputs = takeValues(arrays, "out", sets.size())).empty();) {
        sets.push_back({takeValues(arrays, "in", sets.size()), outputs});
    }
    return sets;
}

std::map<std::string, fs::path> Case::velaFiles() const
{
    return filesIn(*this, "vela");
}

std::map<std::string, fs::path> Case::velaU85Files() const
{
    return filesIn(*this, name.starts_with("field-u85/") ? "vela" : "vela-u85");
}

fs::path Case::velaFile(const std::string& profile) const
{
    const auto files = profile.starts_with("u85") ? velaU85Files() : velaFiles();
    if (!files.contains(profile) && !corpusDirectory()) {
        throw CorpusIsMissing();
    }
    return files.at(profile);
}

bool needsCorpus(std::string_view name)
{
    return name.starts_with("real") || name.starts_with("field") || name.starts_with("tosa-field");
}

bool isSelected(std::string_view name)
{
    const char* filter = std::getenv("WEIR_CASES");
    const auto words = fieldsOf(filter ? filter : "", ',');
    return words.empty() || std::any_of(words.begin(), words.end(),
                                        [&](const auto& word) { return name.find(word) != std::string::npos; });
}

std::vector<Case> casesOf(std::string_view group)
{
    std::vector<Case> cases;
    for (const fs::path& folder : entriesOf(rootFor(group) / group)) {
        const std::string name = fmt::format("{}/{}", group, folder.filename().string());
        if (fs::is_directory(folder) && isSelected(name)) {
            cases.push_back({name, folder});
        }
    }
    return cases;
}

std::vector<std::string> caseNamesOf(std::initializer_list<std::string_view> groups)
{
    std::vector<std::string> names;
    for (const std::string_view group : groups) {
        if (!needsCorpus(group) || corpusDirectory()) {
            for (const Case& each : casesOf(group)) {
                if (each.hasModel()) {
                    names.push_back(each.name);
                }
            }
            continue;
        }
        const char* table = group == "field-u85" ? "vela-agreement-u85.csv" : "vela-agreement.csv";
        for (const auto& row : rowsAt(dataDirectory() / table)) {
            const std::string& name = row.at("case");
            if (name.starts_with(group) && row.at("verdict") != "no-reference" && isSelected(name) &&
                std::ranges::count(names, name) == 0) {
                names.push_back(name);
            }
        }
    }
    return names;
}

Case caseNamed(std::string_view name)
{
    return {std::string(name), rootFor(name) / name};
}

Blob bytesAt(const fs::path& path)
{
    return valueOrThrow(readFile(path), path.string());
}

std::shared_ptr<const Model> modelAt(const fs::path& path)
{
    return std::make_shared<const Model>(valueOrThrow(formats::readModel(share(bytesAt(path))), path.string()));
}

std::shared_ptr<const Model> loadBuilt(const Model& built)
{
    return std::make_shared<const Model>(
        valueOrThrow(formats::readModel(share(tflite::writeModel(built))), "a built model"));
}

std::vector<std::map<std::string, std::string>> rowsAt(const fs::path& path)
{
    const Blob bytes = bytesAt(path);
    const std::vector<std::string> lines = fieldsOf({bytes.begin(), bytes.end()}, '\n');
    const std::vector<std::string> columns = fieldsOf(lines.at(0), ',');
    std::vector<std::map<std::string, std::string>> rows(lines.size() - 1);
    for (std::size_t row = 0; row < rows.size(); ++row) {
        std::vector<std::string> fields = fieldsOf(lines[row + 1], ',');
        fields.resize(columns.size());
        for (std::size_t column = 0; column < columns.size(); ++column) {
            rows[row][columns[column]] = fields[column];
        }
    }
    return rows;
}

Values seededInputs(const Model& model, std::uint64_t seed)
{
    std::mt19937_64 random(seed);
    Values inputs;
    for (const TensorId id : model.inputs) {
        const Tensor& tensor = model.tensors[id];
        // Wider types keep to 16 bits, so that their sums and products do not overflow.
        const ValueRange range = rangeOf(bitsOf(tensor.type) < 16 ? tensor.type : DataType::Int16);
        std::vector<std::int64_t> values(tensor.elements());
        std::vector<float> reals;
        for (std::int64_t& value : values) {
            value = range.lowest + static_cast<std::int64_t>(random() % (range.highest - range.lowest + 1));
            reals.push_back(static_cast<float>(value) / 10'000);
        }
        inputs.push_back(tensor.type == DataType::Float32 ? bytesOf(reals) : bytesOf(values, tensor.type));
    }
    return inputs;
}

int toleranceOf(const Model& model)
{
    // An LSTM is within 1, which the layers after it may magnify: two in a row and a LOGISTIC reach 3.
    int lstms = 0;
    bool hasKnots = false;
    for (const Operator& op : model.operators) {
        const bool isCurve = op.code == OpCode::Exp || op.code == OpCode::Log || op.code == OpCode::Rsqrt;
        hasKnots = hasKnots || (isCurve && model.tensors[op.inputs[0]].type == DataType::Int16);
        lstms += op.code == OpCode::UnidirectionalSequenceLstm ? 1 : 0;
    }
    return lstms > 1 ? 3 : (lstms == 1 || hasKnots ? 1 : 0);
}

std::string differenceOf(const Model& model, const Values& actual, const Values& expected, int tolerance)
{
    if (actual.size() != expected.size() || actual.size() != model.outputs.size()) {
        return fmt::format("{} outputs, not {}", actual.size(), expected.size());
    }
    for (std::size_t i = 0; i < actual.size(); ++i) {
        const Tensor& tensor = model.tensors[model.outputs[i]];
        const std::string difference =
            actual[i] == expected[i] ? "" : outputDifference(tensor, actual[i], expected[i], tolerance);
        if (!difference.empty()) {
            return fmt::format("output {}: {}", i, difference);
        }
    }
    return {};
}

} // namespace weir::test
