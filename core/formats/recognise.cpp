#include "formats/recognise.h"

#include "model/limits.h"

#include <algorithm>
#include <optional>
#include <string_view>

namespace weir::formats {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t identifierOffset = 4;
constexpr std::size_t headerBytes = 8;

std::string toConvert(std::string_view kind)
{
    return fmt::format("this is {}, not a TensorFlow Lite model. Convert it to .tflite with integer quantisation",
                       kind);
}

/// ONNX has no magic number: field 1 is the format's version, and a few known fields may follow it.
bool looksLikeOnnx(std::string_view head)
{
    return head.size() > 3 && head[0] == 0x08 && head[1] >= 3 && head[1] < 0x20 &&
           "\x12\x1a\x22\x28\x32\x3a\x42"sv.find(head[2]) != std::string_view::npos;
}

bool looksLikeText(std::string_view head)
{
    return std::all_of(head.begin(), head.end(), [](unsigned char c) { return c >= 0x20 || (c >= 9 && c <= 13); });
}

std::optional<std::string> describeForeignFile(std::string_view head)
{
    const auto holds = [&](std::string_view word) { return head.find(word) != std::string_view::npos; };
    const std::string_view identifier = head.size() >= headerBytes ? head.substr(identifierOffset, 4) : "";
    if (head.starts_with("version https://git-lfs")) {
        return "this is a Git LFS pointer, not the model itself. Run 'git lfs pull' to fetch the model";
    }
    if (identifier.starts_with("ET1")) {
        return "this ExecuTorch program is not in the format that Weir reads, ET12";
    }
    if (identifier == "FT01" || identifier == "BP08") {
        return fmt::format("this is ExecuTorch's {}. Give the program's .pte",
                           identifier == "FT01" ? "tensor data (.ptd)" : "bundle of a program and its tests (.bpte)");
    }
    if (head.starts_with("\x89HDF")) {
        return toConvert("an HDF5 file, such as a Keras .h5 model");
    }
    if (head.starts_with("PK\x03\x04")) {
        if (holds("keras_version") || holds("config.json")) {
            return toConvert("a Keras model");
        }
        return holds("data.pkl") ? toConvert("a PyTorch model") + ", or export it with ExecuTorch"
                                 : "this is a ZIP archive. Unpack the .tflite model from it";
    }
    if (head.starts_with("\x1f\x8b")) {
        return "this is a gzip archive. Unpack the .tflite model from it";
    }
    if (head.starts_with("\x08\x01\x12")) {
        return toConvert("a TensorFlow SavedModel");
    }
    if (looksLikeOnnx(head)) {
        return toConvert("an ONNX model");
    }
    if (looksLikeText(head)) {
        return holds("<html") || holds("<!DOCTYPE")
                   ? "this is a web page, not a TensorFlow Lite model. Download the raw file instead"
                   : "this is a text file, not a TensorFlow Lite model";
    }
    return std::nullopt;
}

} // namespace

Result<FileFormat> recognise(BlobView file)
{
    constexpr std::size_t bytesToInspect = 1024;
    const std::string_view head(reinterpret_cast<const char*>(file.data()), std::min(file.size(), bytesToInspect));
    if (head.empty()) {
        return fail("the file is empty");
    }
    const std::string_view identifier = head.size() >= headerBytes ? head.substr(identifierOffset, 4) : "";
    if (identifier == "TFL3" || identifier == "TOSA" || identifier == "ET12") {
        if (std::ssize(file) > limits::fileBytes) {
            return fail("the file has {}, and Weir's limit is {}", formatBytes(std::ssize(file)),
                        formatBytes(limits::fileBytes));
        }
        return identifier == "TOSA" ? FileFormat::Tosa : identifier == "ET12" ? FileFormat::Pte : FileFormat::Tflite;
    }
    if (const auto description = describeForeignFile(head)) {
        return fail(Error{*description});
    }
    if (head.size() < headerBytes) {
        return fail("the file is truncated: {} is too short for a TensorFlow Lite model",
                    formatBytes(std::ssize(file)));
    }
    return fail("this is not a TensorFlow Lite, TOSA or ExecuTorch model: bytes 4 to 7 are not 'TFL3', 'TOSA' or "
                "'ET12'");
}

} // namespace weir::formats
