/* The board test with a port and a driver that hand everything to the hooks. */
#include "ethosu_driver.h"
#include "hooks.h"

static const struct stand_in_hooks* hooks;
static struct ethosu_driver the_driver;

#define WEIR_BOARD_PORT_H
#define WEIR_DATA_ATTRIBUTE __attribute__((aligned(32)))
#define WEIR_PATIENCE 1
#define WEIR_READS_FAST_MEMORY 1
#define weir_port_print(line) hooks->print(hooks->device, line)
#define weir_port_start() (void)0
#define weir_port_cycles() hooks->cycles(hooks->device)
#define weir_port_cycles_per_second() hooks->cycles_per_second
#define weir_port_sync_cache(start, bytes) hooks->sync_cache(hooks->device)

#include "weir_board_test.c"

struct ethosu_driver* ethosu_reserve_driver(void)
{
    return hooks->has_npu ? &the_driver : NULL;
}

void ethosu_release_driver(struct ethosu_driver* driver)
{
    (void)driver;
    hooks->reset(hooks->device);
}

int ethosu_invoke_async(struct ethosu_driver* driver, const void* payload, int payload_bytes, uint64_t* bases,
                        const size_t* sizes, int regions, void* user)
{
    (void)user;
    if (driver->fast_memory != 0 && regions > 2) {
        if (sizes[2] > driver->fast_memory_size) {
            return -1;
        }
        bases[2] = driver->fast_memory;
    }
    return hooks->start(hooks->device, payload, payload_bytes, bases, sizes, regions);
}

int ethosu_wait(struct ethosu_driver* driver, bool blocks)
{
    (void)driver;
    return blocks ? -1 : hooks->poll(hooks->device);
}

const size_t stand_in_arena_bytes = WEIR_ARENA_BYTES;

int stand_in_run(const struct stand_in_hooks* given, void* arena, size_t arena_bytes)
{
    hooks = given;
    the_driver.fast_memory = given->fast_memory;
    the_driver.fast_memory_size = given->fast_memory_size;
    return weir_board_test(arena, arena_bytes);
}
