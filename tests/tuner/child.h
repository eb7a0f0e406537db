#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace weir::test {

/// Another program. After starting a QProcess instead, ThreadSanitizer would no longer see this thread's locks.
class Child {
public:
    explicit Child(std::vector<std::string> words)
    {
        std::vector<char*> list(words.size() + 1);
        std::ranges::transform(words, list.begin(), [](std::string& word) { return word.data(); });
        if (posix_spawnp(&m_process, list.front(), nullptr, nullptr, list.data(), environ) != 0) {
            throw std::runtime_error(words.front() + " does not start");
        }
    }

    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() { kill(); }

    /// Waits for its end.
    bool succeeds()
    {
        int status = -1;
        waitpid(std::exchange(m_process, 0), &status, 0);
        return status == 0;
    }

    void kill()
    {
        if (m_process > 0) {
            ::kill(m_process, SIGKILL);
            succeeds();
        }
    }

private:
    pid_t m_process = 0;
};

} // namespace weir::test
