#pragma once

#include "ui/state/tuner.h"
#include "ui/widgets/card.h"

class QAction;
class QLabel;

namespace weir::ui {

class FlatButton;

/// Whether the model fits, whether it has been verified, and how many notes there are on it.
class VerdictCard : public Card {
public:
    VerdictCard(Tuner& tuner, QAction* verify);

private:
    void refresh();
    void showHeadline(const Compilation* compilation);
    void showNotes();
    void showVerified();
    void takeRemedy();

    Tuner& m_tuner;
    QLabel* m_icon;
    QLabel* m_title;
    QLabel* m_detail;
    FlatButton* m_remedy;
    FlatButton* m_verified;
    FlatButton* m_notes;
};

} // namespace weir::ui
