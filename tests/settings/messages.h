#pragma once

#include "base/result.h"

#include <QString>

namespace weir::test {

/// A result's error, or "no error".
template <typename T>
[[nodiscard]] QString errorOf(const Result<T>& result)
{
    return result ? QString("no error") : QString::fromStdString(result.error().message);
}

} // namespace weir::test

#define WEIR_VERIFY_ERROR(result, part)                                                                                \
    QVERIFY2(weir::test::errorOf(result).contains(part), qPrintable(weir::test::errorOf(result)))
