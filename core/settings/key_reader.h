#pragma once

#include "base/text.h"
#include "settings/configuration.h"

/// For this folder only.
namespace weir::config {

/// Reads keys into fields, notes where each came from, and keeps the first error.
class KeyReader {
public:
    template <typename Field, typename Parse>
    void require(const IniSection& section, std::string_view key, Field& field, Parse parse)
    {
        if (section.find(key) == nullptr) {
            refuse(section.origin, fmt::format("{} does not set {}", inQuotes(section.name), key));
        }
        read(section, key, field, "", parse);
    }

    template <typename Field, typename Parse>
    void read(const IniSection& section, std::string_view key, Field& field, std::string absent, Parse parse)
    {
        const IniEntry* entry = section.find(key);
        if (entry == nullptr) {
            m_values.push_back({std::string(key), std::move(absent), {}});
            return;
        }
        m_values.push_back({std::string(key), entry->value, entry->origin});
        if (const auto value = parse(entry->value)) {
            field = *value;
        } else {
            refuse(entry->origin, fmt::format("{}: {}", key, value.error().message));
        }
    }

    [[nodiscard]] Result<std::vector<ResolvedValue>> values() const
    {
        if (m_error) {
            return fail(*m_error);
        }
        return m_values;
    }

private:
    void refuse(const IniLocation& origin, const std::string& cause)
    {
        m_error = m_error.value_or(Error{fmt::format("{}: {}", origin.text(), cause)});
    }

    std::vector<ResolvedValue> m_values;
    std::optional<Error> m_error;
};

} // namespace weir::config
