#pragma once

#include "weirc/workbench.h"

namespace weir::test {

inline constexpr bool isSanitised = WEIR_IS_SANITISED;

/// Runs `weirc` under a cap on memory and on processor time, so that running away shows as a wrong status.
/// A sanitiser reserves terabytes of addresses, so it gets no cap on those.
inline Outcome runCapped(const Workbench& bench, const QString& arguments, int mebibytes, int seconds)
{
    const QString caps = isSanitised ? QString("ulimit -t %1").arg(20 * seconds)
                                     : QString("ulimit -t %1; ulimit -d %2").arg(seconds).arg(1024 * mebibytes);
    return bench.shell(QString("%1; exec weirc %2 --threads 2").arg(caps, arguments));
}

} // namespace weir::test
