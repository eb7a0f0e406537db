#include "base/signal_hold.h"

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

namespace weir {
namespace {

#ifdef SIGHUP
constexpr std::array politeSignals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
#else
constexpr std::array politeSignals = {SIGINT, SIGTERM};
#endif

std::atomic<int> heldSignal = 0;
std::mutex holdsMutex;
int holds = 0;
std::array<void (*)(int), politeSignals.size()> usualHandlers{};

void holdSignal(int signal)
{
    heldSignal = signal;
}

} // namespace

SignalHold::SignalHold()
{
    const std::scoped_lock lock(holdsMutex);
    if (holds++ == 0) {
        for (std::size_t i = 0; i < politeSignals.size(); ++i) {
            usualHandlers[i] = std::signal(politeSignals[i], holdSignal);
        }
    }
}

SignalHold::~SignalHold()
{
    const std::scoped_lock lock(holdsMutex);
    if (--holds > 0) {
        return;
    }
    for (std::size_t i = 0; i < politeSignals.size(); ++i) {
        std::signal(politeSignals[i], usualHandlers[i]);
    }
    if (const int signal = heldSignal.exchange(0); signal != 0) {
        std::raise(signal);
    }
}

} // namespace weir
