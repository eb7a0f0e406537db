#pragma once

#include "ui/state/document.h"

#include <QUndoStack>

namespace weir::ui {

/// Makes every change of the document's choices a step that can be undone.
class History : public QObject {
public:
    History(Document& document, QObject* parent);

    [[nodiscard]] QUndoStack& stack() { return m_stack; }

    /// All changes between these two calls are one step.
    void beginGesture();
    void endGesture();

private:
    class Step;

    void record(const Choices& before);
    void restore(const Choices& choices);

    Document& m_document;
    QUndoStack m_stack;
    std::optional<Choices> m_beforeGesture;
    bool m_isRestoring = false;
};

} // namespace weir::ui
