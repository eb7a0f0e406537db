#pragma once

#include "ui/state/document.h"

#include <QUndoStack>

namespace weir::ui {

/// Makes every change of the document's tuning a step that can be undone.
class UndoHistory : public QObject {
public:
    UndoHistory(Document& document, QObject* parent);

    [[nodiscard]] QUndoStack& stack() { return m_stack; }

    /// All changes between these two calls are one step.
    void beginGesture();
    void endGesture();

private:
    class Change;

    void record(const Tuning& before);
    void restore(const Tuning& tuning);

    Document& m_document;
    QUndoStack m_stack;
    std::optional<Tuning> m_beforeGesture;
    bool m_isRestoring = false;
};

} // namespace weir::ui
