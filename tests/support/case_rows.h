#pragma once

#include "support/cases.h"

#include <QTest>

namespace weir::test {

/// For a `_data` function: a row, named after it, for each case of these groups that has a source model.
inline void addCaseRows(std::initializer_list<std::string_view> groups)
{
    QTest::addColumn<bool>("unused");
    for (const std::string_view group : groups) {
        for (const Case& each : casesOf(group)) {
            if (each.hasModel()) {
                QTest::newRow(each.name.c_str()) << true;
            }
        }
    }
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
