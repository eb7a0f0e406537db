// Stands in for the system's fsync(), which weirc calls once a file is written and before it takes its name, and for
// its rename().
#include <fcntl.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace {

/// 0 if it is not set.
int numberIn(const char* variable)
{
    const char* text = std::getenv(variable);
    return text ? static_cast<int>(std::strtol(text, nullptr, 10)) : 0;
}

} // namespace

/// After WEIR_TEST_GOOD_WRITES calls, raises the signal in WEIR_TEST_SIGNAL or, without one, finds the disk full.
extern "C" int fsync(int /*descriptor*/)
{
    static int calls = 0;
    if (++calls <= numberIn("WEIR_TEST_GOOD_WRITES")) {
        return 0;
    }
    if (const int signal = numberIn("WEIR_TEST_SIGNAL"); signal != 0) {
        return std::raise(signal);
    }
    errno = ENOSPC;
    return -1;
}

/// Fails the call whose number is in WEIR_TEST_BAD_RENAME.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the system's names are reserved.
extern "C" int rename(const char* from, const char* to) noexcept
{
    static int calls = 0;
    if (++calls == numberIn("WEIR_TEST_BAD_RENAME")) {
        errno = EIO;
        return -1;
    }
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
