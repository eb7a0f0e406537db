#include "formats/npz/npy.h"
#include "base/text.h"
#include "model/validate.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

// NumPy's .npy format: a magic string, a version, the length of a header that is a Python dictionary, and the data.

namespace weir::npz {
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

/// An array's data, little-endian and with the last axis varying fastest.
Blob inModelOrder(const NpyArray& array, DataType type)
{
    const int width = bitsOf(type) / 8;
    Blob data(array.data.begin(), array.data.end());
    if (array.isColumnMajor) {
        const std::int64_t count = std::ssize(data) / width;
        for (std::int64_t from = 0; from < count; ++from) {
            std::int64_t to = 0;
            std::int64_t rest = from;
            for (const int size : array.shape) {
                to = to * size + rest % size;
                rest /= size;
            }
            std::copy_n(&array.data[from * width], width, &data[to * width]);
        }
    }
    if (array.type.front() == '>') {
        const int part = type == DataType::Complex64 || type == DataType::Complex128 ? width / 2 : width;
        for (auto number = data.begin(); number != data.end(); number += part) {
            std::reverse(number, number + part);
        }
    }
    return data;
}

bool isFloat(DataType type)
{
    return type == DataType::Float16 || type == DataType::Float32 || type == DataType::Float64;
}

/// IEEE 754's binary16: a sign, five bits of exponent and ten of fraction.
float widenHalf(std::int64_t bits)
{
    const auto exponent = static_cast<int>(bits >> 10 & 31);
    const auto fraction = static_cast<float>(bits & 1023);
    float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31) {
        magnitude = fraction == 0 ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
    }
    return bits >> 15 != 0 ? -magnitude : magnitude;
}

std::vector<float> realsOf(BlobView data, DataType type)
{
    std::vector<float> reals;
    if (type == DataType::Float16) {
        std::ranges::transform(integersOf(data, DataType::UInt16, std::ssize(data) / 2), std::back_inserter(reals),
                               widenHalf);
    } else {
        std::ranges::transform(numbersOf({.type = type}, data), std::back_inserter(reals),
                               [](double value) { return static_cast<float>(value); });
    }
    return reals;
}

/// As a QUANTIZE operator would: in single precision, rounding halves away from zero, and saturating.
Result<Blob> quantiseFor(const Tensor& tensor, const std::vector<float>& reals)
{
    const Quantisation& quantisation = tensor.quantisation;
    const auto channels = std::ssize(quantisation.scales);
    const std::int64_t run =
        channels > 1 ? elementsOf({tensor.shape.begin() + quantisation.axis + 1, tensor.shape.end()}) : 1;
    constexpr float beyondAnyType = 0x1p62F;
    std::vector<std::int64_t> stored(reals.size());
    for (std::int64_t i = 0; i < std::ssize(reals); ++i) {
        const std::int64_t channel = i / run % channels;
        const float scale = quantisation.scales[channel];
        if (!std::isfinite(scale) || scale <= 0) {
            return fail("it holds real values, which a scale of {} cannot quantise; give stored values", scale);
        }
        if (std::isnan(reals[i])) {
            return fail("its element {} is NaN, which cannot be quantised", i);
        }
        const float steps = std::clamp(reals[i] / scale, -beyondAnyType, beyondAnyType);
        stored[i] =
            rangeOf(tensor.type).clamp(std::llround(steps) + static_cast<int>(quantisation.zeroPoints[channel]));
    }
    return bytesOf(stored, tensor.type);
}

Result<Blob> dataOfNpy(const Tensor& tensor, BlobView file)
{
    const std::optional<NpyArray> array = parseNpy(file);
    if (!array) {
        return fail("its NumPy header is damaged");
    }
    const auto* known = std::find_if(npyTypes.begin(), npyTypes.end(),
                                     [&](const auto& each) { return each.second == array->type.substr(1); });
    const bool isQuantised = isInteger(tensor.type) && !tensor.quantisation.empty();
    const bool takesReals = isQuantised || tensor.type == DataType::Float32;
    if (known == npyTypes.end() || (known->first != tensor.type && !(takesReals && isFloat(known->first)))) {
        // Other integers could be stored values or real ones, and a guess would go unnoticed.
        return fail("it holds {} and not {}; convert it with astype(){}",
                    known == npyTypes.end() ? inQuotes(array->type) : nameOf(known->first), nameOf(tensor.type),
                    isQuantised ? ", to that type if it holds stored values, or to float32 if real ones" : "");
    }
    // A flat array will do, but the same sizes in another order are most likely NCHW.
    const Shape shape = withoutOnes(array->shape);
    if (shape != withoutOnes(tensor.shape) && !(shape.size() == 1 && shape[0] == tensor.elements())) {
        return fail("its shape is {}", formatShape(array->shape));
    }
    const DataType type = known->first;
    if (const Bytes announced = tensor.elements() * bitsOf(type) / 8; std::ssize(array->data) != announced) {
        return fail("it has {} bytes of data, where its header announces {}", formatCount(std::ssize(array->data)),
                    formatCount(announced));
    }
    Blob data = inModelOrder(*array, type);
    if (type == tensor.type) {
        return data;
    }
    const std::vector<float> reals = realsOf(data, type);
    return isQuantised ? quantiseFor(tensor, reals) : bytesOf(reals);
}

} // namespace

Result<Blob> parseTensorFile(const Tensor& tensor, BlobView content)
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

} // namespace weir::npz
