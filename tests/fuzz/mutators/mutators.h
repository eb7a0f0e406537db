#pragma once

#include "model/model.h"
#include "property/dice.h"

/// Changes that leave a .tflite whole enough to get past the FlatBuffers verifier, and often past validation too.
namespace weir::fuzz {

using test::Dice;

/// Changes one number of the FlatBuffer in place: a field, or an element of a list. False if the file is not whole.
bool changeField(Blob& file, Dice& dice);

/// Changes a compiled model's commands or constants in place. False if it has none.
bool changeStream(Blob& file, Dice& dice);

/// The model with other sizes, types, values, options or wiring. Most often, what follows is then made to agree.
[[nodiscard]] Model changedModel(Model model, Dice& dice);

/// `second` reading a tensor of `first`.
[[nodiscard]] Model joinedModels(Model first, const Model& second, Dice& dice);

/// Gives constants the bytes and scales that their shapes need, and outputs the shapes that their inputs give.
void repair(Model& graph);

/// Mostly small, or near `old`; now and then at the edge of a register or a type.
[[nodiscard]] std::int64_t oddNumber(std::int64_t old, Dice& dice);
[[nodiscard]] float oddReal(float old, Dice& dice);

template <typename List>
[[nodiscard]] int anyIndexOf(const List& list, Dice& dice)
{
    return dice.between(0, static_cast<int>(list.size()) - 1);
}

} // namespace weir::fuzz
