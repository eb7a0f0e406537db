#pragma once

#include "board/measurement.h"

#include <QIcon>
#include <QScrollArea>

#include <functional>

namespace weir::ui {

/// "Passed", "Failed", and so on.
[[nodiscard]] QString titleOfVerdict(board::Verdict verdict);
[[nodiscard]] QIcon iconOfVerdict(board::Verdict verdict);
[[nodiscard]] QIcon iconOfSeverity(board::Diagnosis::Severity severity);

/// Paragraphs under each other, each with its sign and its buttons. Every text is plain, and can be selected.
class FindingList : public QScrollArea {
public:
    struct Button {
        QString text;
        QString name;
        std::function<void()> act;
        bool isPrimary = false;
    };

    struct Entry {
        QIcon icon;
        QString title; ///< These three may be empty.
        QString text;
        QString advice;
        std::vector<Button> buttons;
    };

    FindingList();

    /// The first has a larger title.
    void setEntries(const std::vector<Entry>& entries);
};

} // namespace weir::ui
