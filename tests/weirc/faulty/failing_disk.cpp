// Stands in for the system's fsync(), which weirc calls once a file is written and before it takes its name.
#include <cerrno>
#include <csignal>
#include <cstdlib>

/// Raises the signal whose number is in WEIR_TEST_SIGNAL or, without one, finds the disk full.
extern "C" int fsync(int /*descriptor*/)
{
    if (const char* signal = std::getenv("WEIR_TEST_SIGNAL")) {
        return std::raise(static_cast<int>(std::strtol(signal, nullptr, 10)));
    }
    errno = ENOSPC;
    return -1;
}
