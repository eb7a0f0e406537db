#include "base/text.h"
#include "settings/names.h"
#include "settings/project_format.h"
#include "settings/text.h"
#include "settings/text_file.h"

#include <limits>

namespace weir {
namespace {

using namespace project_format;

/// Unwinds the reading of a project. It never leaves this file.
using BadProject = std::runtime_error;

/// JSON allows a key twice, and nesting and keys without end. None of these can be meant.
Json parseStrictly(std::string_view text)
{
    constexpr int deepest = 16;
    constexpr std::size_t mostKeys = 1'000;
    std::vector<std::set<std::string>> keys;
    const auto watch = [&](int depth, Json::parse_event_t event, Json& parsed) {
        if (depth > deepest) {
            throw BadProject("its values are nested too deeply");
        }
        if (!keys.empty() && keys.back().size() > mostKeys) {
            throw BadProject(fmt::format("one of its objects has more than {} keys", formatCount(mostKeys)));
        }
        if (event == Json::parse_event_t::object_start) {
            keys.emplace_back();
        } else if (event == Json::parse_event_t::object_end) {
            keys.pop_back();
        } else if (event == Json::parse_event_t::key && !keys.back().insert(parsed.get<std::string>()).second) {
            throw BadProject(fmt::format("{} is given twice", inQuotes(parsed.get<std::string>())));
        }
        // A watched parser searches all that it has kept after each object, so this pass keeps nothing.
        using enum Json::parse_event_t;
        return event == object_start || event == array_start || event == key;
    };
    try {
        std::ignore = Json::parse(text, watch, true, true);
        return Json::parse(text, nullptr, true, true);
    } catch (const Json::exception& error) {
        const std::string_view what = error.what();
        throw BadProject(fmt::format("it is not valid JSON: {}", printable(what.substr(what.find("] ") + 2, 200))));
    }
}

/// Takes values out of an object, so that what is left is what Weir does not know.
class ObjectReader {
public:
    ObjectReader(Json object, std::string place) : m_object(std::move(object)), m_place(std::move(place))
    {
        if (!m_object.is_object()) {
            throw BadProject(m_place + "expected an object in braces");
        }
    }

    /// `convert` takes the JSON value and returns a Result. Null counts as absent.
    template <typename Field, typename Convert>
    bool read(const std::string& key, Field& field, Convert convert)
    {
        const Json value = take(key);
        if (!value.is_null()) {
            field = checked(key, convert(value));
        }
        return !value.is_null();
    }

    template <typename Field, typename Convert>
    void require(const std::string& key, Field& field, Convert convert)
    {
        if (!read(key, field, convert)) {
            throwMissing(key);
        }
    }

    /// A lone value stands for a list of one.
    template <typename List, typename Convert>
    void readList(const std::string& key, List& list, Convert convert)
    {
        const Json value = take(key);
        for (const Json& item : value.is_object() ? Json::array({value}) : value) {
            list.insert(list.end(), checked(key, convert(item)));
        }
    }

    /// Calls `use`, which returns a Result<>, for the setting's value or for each item of its list.
    template <typename Use>
    void readSetting(const Setting& setting, bool isRequired, Use use)
    {
        const Json value = take(setting.projectKey);
        if (value.is_null() && isRequired) {
            throwMissing(setting.projectKey);
        }
        for (const Json& item :
             value.is_null() || (setting.field.isList && value.is_array()) ? value : Json::array({value})) {
            check(setting.projectKey, use(item));
        }
    }

    void warnOfRest(const std::string& path, std::vector<std::string>& warnings) const
    {
        for (const auto& item : m_object.items()) {
            const auto nearest = nearestName(item.key(), m_known);
            warnings.push_back(fmt::format("{}: {}unknown key {} is ignored{}", path, m_place, inQuotes(item.key()),
                                           nearest ? fmt::format("; did you mean {}?", *nearest) : ""));
        }
    }

    [[nodiscard]] const Json& rest() const { return m_object; }

private:
    Json take(const std::string& key)
    {
        m_known.push_back(key);
        Json value = m_object.value(key, Json());
        m_object.erase(key);
        return value;
    }

    [[noreturn]] void throwMissing(const std::string& key) const
    {
        throw BadProject(fmt::format("{}\"{}\" is missing", m_place, key));
    }

    template <typename T>
    void check(const std::string& key, const Result<T>& result) const
    {
        if (!result) {
            throw BadProject(fmt::format("{}\"{}\": {}", m_place, key, result.error().message));
        }
    }

    template <typename T>
    T checked(const std::string& key, Result<T> result) const
    {
        check(key, result);
        return std::move(*result);
    }

    Json m_object;
    std::string m_place;
    std::vector<std::string> m_known;
};

Result<std::string> asText(const Json& value)
{
    if (!value.is_string() || value.get_ref<const std::string&>().find('\0') != std::string::npos) {
        return fail("expected text in quotes, but found {}", inQuotes(value.dump()));
    }
    return value.get<std::string>();
}

Result<std::string> asSwitchText(const Json& value)
{
    if (!value.is_boolean()) {
        return fail("expected true or false, but found {}", inQuotes(value.dump()));
    }
    return value.dump();
}

/// A number may stand in quotes.
std::string numberText(const Json& value)
{
    return value.is_string() ? value.get<std::string>() : value.dump();
}

Result<int> asCount(const Json& value)
{
    const auto number = parseReal(numberText(value));
    if (!number || *number < 0 || *number > std::numeric_limits<int>::max() || *number != static_cast<int>(*number)) {
        return fail("expected a whole number, but found {}", inQuotes(value.dump()));
    }
    return static_cast<int>(*number);
}

Result<std::string> asPath(const Json& value, const fs::path& folder)
{
    return asText(value).map([&](const std::string& text) {
        return text == bundledConfigName ? text : (folder / text).lexically_normal().string();
    });
}

/// As the setting's flag would take it.
Result<std::string> asSettingText(const Json& value, ValueKind kind, const fs::path& folder)
{
    switch (kind) {
    case ValueKind::Switch: return asSwitchText(value);
    case ValueKind::Size: return numberText(value);
    case ValueKind::Path: return asPath(value, folder);
    case ValueKind::Text: break;
    }
    return asText(value);
}

SavedPin readPin(ObjectReader& reader)
{
    SavedPin saved;
    int op = 0;
    reader.require("kind", saved.pin.kind, [](const Json& value) { return asText(value).and_then(parsePinKind); });
    reader.require("operator", op, asCount);
    saved.pin.op = static_cast<OperatorId>(op);
    if (saved.pin.kind == PinKind::StripeHeight) {
        reader.require("rows", saved.pin.rows, [](const Json& value) {
            const Result<int> rows = asCount(value);
            return rows == 0 ? Result<int>(fail("a stripe has at least one row")) : rows;
        });
    }
    reader.read("type", saved.type, asText);
    reader.read("output", saved.output, asText);
    reader.readList("shape", saved.shape, asCount);
    return saved;
}

void readVersion(ObjectReader& reader)
{
    std::string format;
    int version = 0;
    if (!reader.read("format", format, asText) || format != formatName) {
        throw BadProject(fmt::format(R"(it is not a Weir project, which has "format": "{}")", formatName));
    }
    reader.require("version", version, asCount);
    if (version > newestProjectVersion()) {
        throw BadProject(fmt::format(
            "it has format version {}, and this Weir reads version {}; use a newer Weir. The file is unchanged",
            version, newestProjectVersion()));
    }
}

LoadedProject readProject(Json json, const std::string& path)
{
    const fs::path folder = folderOf(path);
    LoadedProject loaded;
    Project& project = loaded.project;
    ObjectReader reader(std::move(json), "");
    readVersion(reader);
    reader.require("model", project.modelPath, [&](const Json& value) { return asPath(value, folder); });
    reader.read("model_sha256", project.modelHash, asText);
    project.modelHash = lowerCased(project.modelHash);
    for (const Setting& setting : settingTable()) {
        if (setting.projectKey != pinsKey) {
            reader.readSetting(setting, setting.isRequired && project.target.board.empty(), [&](const Json& value) {
                return asSettingText(value, setting.field.kind, folder).and_then([&](const std::string& text) {
                    return setting.field.set(project, text);
                });
            });
        }
    }
    reader.readList(pinsKey, project.pins, [&](const Json& value) {
        ObjectReader pinReader(value, fmt::format("pin {}: ", project.pins.size() + 1));
        Result<SavedPin> pin = readPin(pinReader);
        pinReader.warnOfRest(path, loaded.warnings);
        return pin;
    });
    reader.warnOfRest(path, loaded.warnings);
    project.unknownKeys = reader.rest().empty() ? "" : reader.rest().dump();
    return loaded;
}

} // namespace

Result<LoadedProject> parseProject(std::string_view text, const std::string& path)
{
    if (trimmed(text).empty()) {
        return fail("{}: the file is empty", path);
    }
    try {
        return readProject(parseStrictly(text), path);
    } catch (const BadProject& error) {
        return fail("{}: {}", path, error.what());
    }
}

Result<LoadedProject> loadProject(const std::string& path)
{
    return readTextFile(path).and_then([&](const std::string& text) { return parseProject(text, path); });
}

} // namespace weir
