#include "app/weirc/output_files.h"

#include "base/files.h"
#include "settings/text.h"

#include <array>
#include <csignal>
#include <set>

namespace weir::app {
namespace {

volatile std::sig_atomic_t heldSignal = 0;

#ifdef SIGHUP
constexpr std::array politeSignals = {SIGINT, SIGTERM, SIGHUP};
#else
constexpr std::array politeSignals = {SIGINT, SIGTERM};
#endif

/// Holds back Ctrl-C, a polite kill and a closed terminal while it lives, so that none leaves a temporary file behind.
class SignalHold {
public:
    SignalHold()
    {
        for (std::size_t i = 0; i < politeSignals.size(); ++i) {
            m_handlers[i] = std::signal(politeSignals[i], hold);
        }
    }

    SignalHold(const SignalHold&) = delete;
    SignalHold& operator=(const SignalHold&) = delete;

    ~SignalHold()
    {
        for (std::size_t i = 0; i < politeSignals.size(); ++i) {
            std::signal(politeSignals[i], m_handlers[i]);
        }
        if (heldSignal != 0) {
            std::raise(heldSignal);
        }
    }

private:
    static void hold(int signal) { heldSignal = signal; }

    std::array<void (*)(int), politeSignals.size()> m_handlers{};
};

} // namespace

void OutputFiles::add(const std::filesystem::path& path, std::string_view text)
{
    add(path, share(Blob(text.begin(), text.end())));
}

void OutputFiles::add(const std::filesystem::path& path, SharedBlob bytes)
{
    m_files.emplace_back(path, std::move(bytes));
}

Result<> OutputFiles::write(const std::vector<std::string>& inputs) const
{
    std::error_code absent;
    std::set<std::filesystem::path> targets;
    for (const auto& [path, bytes] : m_files) {
        // Resolved as writeFile() will, since "new/../model.tflite" does not exist until its folder is made.
        const auto target = std::filesystem::weakly_canonical(std::filesystem::absolute(path, absent), absent);
        for (const std::string& input : inputs) {
            if (std::filesystem::equivalent(target, input, absent)) {
                return fail("{}: it is an input, and Weir never overwrites one; choose another name", path.string());
            }
        }
        if (!target.empty() && !targets.insert(target).second) {
            return fail("{}: two outputs have this name", path.string());
        }
    }
    const SignalHold hold;
    for (const auto& [path, bytes] : m_files) {
        if (Result<> written = writeFile(path, *bytes); !written) {
            return written;
        }
    }
    return {};
}

std::string OutputFiles::listing() const
{
    std::string text;
    for (const auto& [path, bytes] : m_files) {
        text += fmt::format("Wrote {}\n", printable(path.string()));
    }
    return text;
}

} // namespace weir::app
