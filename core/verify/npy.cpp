#include "model/validate.h"
#include "verify/inputs.h"

#include <algorithm>
#include <array>
#include <charconv>

// NumPy's .npy format: a magic string, a version, the length of a header that is a Python dictionary, and the data.

namespace weir::verify {
namespace {

constexpr std::string_view npyMagic = "\x93NUMPY";

constexpr std::array<std::pair<DataType, std::string_view>, 14> npyTypes = {{
    {DataType::Bool, "b1"},
    {DataType::Int8, "i1"},
    {DataType::UInt8, "u1"},
    {DataType::Int16, "i2"},
    {DataType::UInt16, "u2"},
    {DataType::Int32, "i4"},
    {DataType::UInt32, "u4"},
    {DataType::Int64, "i8"},
    {DataType::UInt64, "u8"},
    {DataType::Float16, "f2"},
    {DataType::Float32, "f4"},
    {DataType::Float64, "f8"},
    {DataType::Complex64, "c8"},
    {DataType::Complex128, "c16"},
}};

struct NpyArray {
    std::string_view type; ///< With its byte order: "<i2".
    bool isColumnMajor = false;
    Shape shape;
    BlobView data;
};

/// What lies between `open` and `close` after a key of the header.
std::optional<std::string_view> headerValue(std::string_view header, std::string_view key, char open, char close)
{
    const std::size_t begin = header.find(open, header.find(':', header.find(key)));
    const std::size_t end = begin == std::string_view::npos ? begin : header.find(close, begin + 1);
    return end == std::string_view::npos ? std::nullopt : std::optional(header.substr(begin + 1, end - begin - 1));
}

std::optional<Shape> parseNpyShape(std::string_view text)
{
    Shape shape;
    for (std::size_t at = text.find_first_not_of(", "); at < text.size(); at = text.find_first_not_of(", L", at)) {
        const auto [end, error] = std::from_chars(&text[at], text.data() + text.size(), shape.emplace_back());
        if (error != std::errc() || shape.back() < 0 || shape.size() > 64) {
            return std::nullopt;
        }
        at = end - text.data();
    }
    return shape;
}

std::optional<NpyArray> parseNpy(BlobView file)
{
    const std::size_t lengthBytes = file.size() > 6 && file[6] >= 2 ? 4 : 2;
    const std::size_t start = 8 + lengthBytes;
    if (file.size() < start) {
        return std::nullopt;
    }
    const auto length = static_cast<std::size_t>(
        integersOf(file.subspan(8, lengthBytes), lengthBytes == 2 ? DataType::UInt16 : DataType::UInt32, 1)[0]);
    if (length > file.size() - start) {
        return std::nullopt;
    }
    const std::string_view header(reinterpret_cast<const char*>(file.data()) + start, length);
    const auto type = headerValue(header, "'descr'", '\'', '\'');
    const auto sizes = headerValue(header, "'shape'", '(', ')');
    const std::optional<Shape> shape = sizes ? parseNpyShape(*sizes) : std::nullopt;
    if (!type || type->empty() || !shape) {
        return std::nullopt;
    }
    return NpyArray{*type, header.find("True") != std::string_view::npos, *shape, file.subspan(start + length)};
}

Shape withoutOnes(Shape shape)
{
    std::erase(shape, 1);
    return shape;
}

Result<Blob> dataOfNpy(const Tensor& tensor, BlobView file)
{
    const std::optional<NpyArray> array = parseNpy(file);
    if (!array) {
        return fail("its NumPy header is damaged");
    }
    const auto* type = std::find_if(npyTypes.begin(), npyTypes.end(),
                                    [&](const auto& known) { return known.second == array->type.substr(1); });
    if (type == npyTypes.end() || type->first != tensor.type) {
        const std::string remedy = tensor.quantisation.empty()
                                       ? "convert it with astype()"
                                       : fmt::format("give stored values, which are round(real / {}) + {}",
                                                     tensor.scale(), tensor.zeroPoint());
        return fail("it holds {} and not {}; {}", type == npyTypes.end() ? quoteName(array->type) : nameOf(type->first),
                    nameOf(tensor.type), remedy);
    }
    // A flat array will do, but the same sizes in another order are most likely NCHW.
    const Shape shape = withoutOnes(array->shape);
    if (shape != withoutOnes(tensor.shape) && !(shape.size() == 1 && shape[0] == tensor.elements())) {
        return fail("its shape is {}", formatShape(array->shape));
    }
    if (array->isColumnMajor && shape.size() > 1) {
        return fail("it is in Fortran order; save numpy.ascontiguousarray() of it");
    }
    if (array->type.front() == '>' && bitsOf(tensor.type) > 8) {
        return fail("it is big-endian; convert it with astype()");
    }
    if (std::ssize(array->data) != tensor.bytes()) {
        return fail("it has {} bytes of data, where its header announces {}", formatCount(std::ssize(array->data)),
                    formatCount(tensor.bytes()));
    }
    return Blob(array->data.begin(), array->data.end());
}

} // namespace

Result<Blob> parseInput(const Tensor& tensor, BlobView content)
{
    const std::string_view text(reinterpret_cast<const char*>(content.data()), content.size());
    if (text.starts_with(npyMagic)) {
        return dataOfNpy(tensor, content);
    }
    if (std::ssize(content) == tensor.bytes()) {
        return Blob(content.begin(), content.end());
    }
    if (text.starts_with("PK\x03\x04")) {
        return fail("it is an archive, such as a .npz; save each array as a .npy");
    }
    return fail("it has {} bytes, where the raw values take {}, and it is not a .npy file",
                formatCount(std::ssize(content)), formatCount(tensor.bytes()));
}

Blob npyOf(const Tensor& tensor, BlobView bytes)
{
    const auto* type =
        std::find_if(npyTypes.begin(), npyTypes.end(), [&](const auto& known) { return known.first == tensor.type; });
    const bool isKnown = type != npyTypes.end();
    std::string sizes;
    for (const int size : isKnown ? tensor.shape : Shape{static_cast<int>(bytes.size())}) {
        sizes += fmt::format("{}, ", size);
    }
    std::string header =
        fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                    isKnown && bitsOf(tensor.type) > 8 ? '<' : '|', isKnown ? type->second : "u1", sizes);
    constexpr std::size_t prefixBytes = 10;
    header.resize(roundUp(prefixBytes + header.size() + 1, 64) - prefixBytes - 1, ' ');
    header += '\n';

    Blob file(npyMagic.begin(), npyMagic.end());
    for (const std::size_t byte : {std::size_t{1}, std::size_t{0}, header.size(), header.size() >> 8}) {
        file.push_back(static_cast<std::uint8_t>(byte));
    }
    file.insert(file.end(), header.begin(), header.end());
    file.insert(file.end(), bytes.begin(), bytes.end());
    return file;
}

} // namespace weir::verify
