#include "board/platform_trace.h"

#include "npu/payload.h"
#include "settings/text.h"

#include <nlohmann/json.hpp>

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

namespace weir::board {
namespace {

constexpr Bytes mostTraceBytes = Bytes{1} << 29;

bool isGzipped(BlobView bytes)
{
    return bytes.size() >= 2 && bytes[0] == 0x1F && bytes[1] == 0x8B;
}

/// As much as there is before any damage.
Result<Blob> gunzipped(BlobView bytes)
{
    constexpr int gzipWindow = 16 + MAX_WBITS;
    Blob chunk(std::size_t{1} << 16);
    z_stream stream{};
    stream.next_in = bytes.data();
    stream.avail_in = static_cast<uInt>(std::min<std::size_t>(bytes.size(), mostTraceBytes));
    Blob text;
    int status = inflateInit2(&stream, gzipWindow);
    while (status == Z_OK && std::ssize(text) < mostTraceBytes) {
        stream.next_out = chunk.data();
        stream.avail_out = static_cast<uInt>(chunk.size());
        status = inflate(&stream, Z_NO_FLUSH);
        text.insert(text.end(), chunk.data(), stream.next_out);
    }
    inflateEnd(&stream);
    if (status == Z_OK) {
        return fail("the trace unpacks to more than {}", formatBytes(mostTraceBytes));
    }
    if (status == Z_DATA_ERROR) {
        return fail("its compressed data are damaged");
    }
    return text;
}

/// Picks the samples out of {"traceEvents": [{"tid": "qread", "ts": T, "args": {"qread": W}}]}, and keeps nothing else.
class SampleReader final : public nlohmann::json::json_sax_t {
public:
    [[nodiscard]] std::vector<ReaderSample> take() { return std::move(m_samples); }

    bool null() override { return true; }
    bool boolean(bool /*value*/) override { return true; }
    bool binary(binary_t& /*value*/) override { return true; }
    bool number_integer(number_integer_t value) override { return note(static_cast<double>(value)); }
    bool number_unsigned(number_unsigned_t value) override { return note(static_cast<double>(value)); }
    bool number_float(number_float_t value, const string_t& /*text*/) override { return note(value); }

    bool string(string_t& value) override
    {
        if (isAt({"traceEvents", "", "tid"})) {
            m_event.isOfReader = value == "qread";
        }
        const auto whole = parseInteger(value);
        return note(whole ? static_cast<double>(*whole) : parseReal(value).value_or(-1));
    }

    bool key(string_t& name) override
    {
        m_path.back() = name;
        return true;
    }

    bool start_object(std::size_t /*count*/) override { return descend(); }
    bool start_array(std::size_t /*count*/) override { return descend(); }
    bool end_array() override { return end_object(); }

    bool end_object() override
    {
        m_path.pop_back();
        if (isAt({"traceEvents", ""})) {
            const auto [isOfReader, time, word] = std::exchange(m_event, {});
            if (isOfReader && time >= 0 && time < latestTime && word >= 0 && word <= npu::maximumStreamWords) {
                m_samples.push_back({time, static_cast<int>(word)});
            }
        }
        return true;
    }

    bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                     const nlohmann::json::exception& /*error*/) override
    {
        return false;
    }

private:
    static constexpr double latestTime = 1e18;
    static constexpr std::size_t deepestNesting = 64;

    struct Event {
        bool isOfReader = false;
        double time = -1;
        double word = -1;
    };

    [[nodiscard]] bool isAt(std::initializer_list<std::string_view> path) const
    {
        return std::ranges::equal(m_path, path);
    }

    bool descend()
    {
        m_path.emplace_back();
        return m_path.size() <= deepestNesting;
    }

    bool note(double value)
    {
        m_event.time = isAt({"traceEvents", "", "ts"}) ? value : m_event.time;
        m_event.word = isAt({"traceEvents", "", "args", "qread"}) ? value : m_event.word;
        return true;
    }

    std::vector<std::string> m_path; ///< The key at each level; empty in an array.
    Event m_event{};
    std::vector<ReaderSample> m_samples;
};

Result<std::vector<ReaderSample>> samplesIn(BlobView json)
{
    SampleReader reader;
    nlohmann::json::sax_parse(json.begin(), json.end(), &reader);
    std::vector<ReaderSample> samples = reader.take();
    if (samples.empty()) {
        return fail("it has no \"traceEvents\" whose \"tid\" is \"qread\", so it is not the virtual platform's trace");
    }
    std::ranges::stable_sort(samples, {}, &ReaderSample::time);
    return samples;
}

} // namespace

bool isPlatformTrace(BlobView bytes)
{
    constexpr std::string_view mark = "\"traceEvents\"";
    return isGzipped(bytes) || std::search(bytes.begin(), bytes.end(), mark.begin(), mark.end()) != bytes.end();
}

Result<std::vector<ReaderSample>> readPlatformTrace(BlobView bytes)
{
    return isGzipped(bytes) ? gunzipped(bytes).and_then(samplesIn) : samplesIn(bytes);
}

} // namespace weir::board
