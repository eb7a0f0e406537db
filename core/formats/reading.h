#pragma once

#include "base/blob.h"
#include "base/require.h"
#include "base/units.h"

#include <flatbuffers/flatbuffers.h>

#include <cstring>

/// What the readers of FlatBuffers share. An absent list or text is empty.
namespace weir::formats {

template <typename T>
[[nodiscard]] int sizeOf(const flatbuffers::Vector<T>* list)
{
    return list ? static_cast<int>(list->size()) : 0;
}

/// Copies bytewise, since files do not align their 64-bit lists.
template <typename T>
[[nodiscard]] std::vector<T> valuesOf(const flatbuffers::Vector<T>* list)
{
    std::vector<T> values(sizeOf(list));
    if (!values.empty()) {
        std::memcpy(values.data(), list->Data(), values.size() * sizeof(T));
    }
    return values;
}

template <typename T>
[[nodiscard]] std::vector<const T*> tablesOf(const flatbuffers::Vector<flatbuffers::Offset<T>>* list)
{
    std::vector<const T*> tables;
    tables.reserve(sizeOf(list));
    for (int i = 0; i < sizeOf(list); ++i) {
        tables.push_back(list->Get(i));
    }
    return tables;
}

[[nodiscard]] inline std::string_view textOf(const flatbuffers::String* text)
{
    return text ? std::string_view(text->c_str(), text->size()) : std::string_view();
}

[[nodiscard]] inline BlobView bytesIn(const flatbuffers::Vector<std::uint8_t>* list)
{
    return list ? BlobView(list->data(), list->size()) : BlobView();
}

inline void requireDone(const Result<>& result)
{
    if (!result) {
        refuse("{}", result.error().message);
    }
}

/// Adds a place, which is worded only then, to what `work` refuses.
template <typename Place, typename Work>
void within(const Place& place, const Work& work)
{
    if (const Result<> done = attempt(work); !done) {
        refuse("{}: {}", place(), done.error().message);
    }
}

/// Many tables may point at one long list, so a small file could otherwise unpack to gigabytes.
class UnpackingAllowance {
public:
    explicit UnpackingAllowance(const Blob& file) : m_left(4 * std::ssize(file) + (Bytes{1} << 24)) {}

    void spend(Bytes bytes)
    {
        m_left -= bytes;
        require(m_left >= 0, "the model unpacks to far more than its own size, so it is damaged");
    }

private:
    Bytes m_left;
};

} // namespace weir::formats
