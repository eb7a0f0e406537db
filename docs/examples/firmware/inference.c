#include "network_model.h"

#include <stddef.h>

/* The board's own, around TFLite Micro's interpreter. */
int board_invoke(const uint8_t* model, uint8_t* arena, size_t arena_bytes);

static _Alignas(NETWORK_ALIGNMENT) uint8_t arena[NETWORK_ARENA_BYTES];

int run_network(void)
{
    return board_invoke(network_model, arena, sizeof arena);
}
