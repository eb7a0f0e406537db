#pragma once

#include "support/cases.h"

#include <QTest>

namespace weir::test {

/// For a `_data` function whose rows need only their names. Qt Test wants a column all the same.
inline void addNamedRows(const std::vector<std::string>& names)
{
    QTest::addColumn<bool>("placeholder");
    for (const std::string& name : names) {
        QTest::newRow(name.c_str()) << true;
    }
}

/// For a `_data` function: a row, named after it, for each case of these groups that has a source model.
inline void addCaseRows(std::initializer_list<std::string_view> groups)
{
    std::vector<std::string> names;
    for (const std::string_view group : groups) {
        for (const Case& each : casesOf(group)) {
            if (each.hasModel()) {
                names.push_back(each.name);
            }
        }
    }
    addNamedRows(names);
}

/// The case of the row that is being tested.
[[nodiscard]] inline Case currentCase()
{
    return caseNamed(QTest::currentDataTag());
}

/// The error of a result, or a text that no error holds.
template <typename T>
[[nodiscard]] std::string errorOf(const T& result)
{
    return result ? "(no error)" : result.error().message;
}

} // namespace weir::test

/// Fails with the text unless it is empty.
#define WEIR_VERIFY_EMPTY(text)                                                                                        \
    do {                                                                                                               \
        const std::string weirText = (text);                                                                           \
        QVERIFY2(weirText.empty(), weirText.c_str());                                                                  \
    } while (false)

/// Fails with the text unless it holds `part`.
#define WEIR_VERIFY_HOLDS(text, part)                                                                                  \
    do {                                                                                                               \
        const std::string weirText = (text);                                                                           \
        QVERIFY2(weirText.find(part) != std::string::npos, weirText.c_str());                                          \
    } while (false)
