#pragma once

namespace weir {

/// Holds back Ctrl-C, a polite kill and a closed terminal until the last one in the process is gone.
class SignalHold {
public:
    SignalHold();
    ~SignalHold();

    SignalHold(const SignalHold&) = delete;
    SignalHold& operator=(const SignalHold&) = delete;
};

} // namespace weir
