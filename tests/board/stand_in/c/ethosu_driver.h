/* As much of the interface of Arm's core driver as the board test uses. */
#ifndef STAND_IN_ETHOSU_DRIVER_H
#define STAND_IN_ETHOSU_DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ethosu_driver {
    uint64_t fast_memory;
    size_t fast_memory_size;
};

struct ethosu_driver* ethosu_reserve_driver(void);
void ethosu_release_driver(struct ethosu_driver* driver);

/* 0 once the stream has been started. */
int ethosu_invoke_async(struct ethosu_driver* driver, const void* payload, int payload_bytes, uint64_t* bases,
                        const size_t* sizes, int regions, void* user);

/* 1 while it runs, then 0, or -1 for a fault. */
int ethosu_wait(struct ethosu_driver* driver, bool blocks);

#endif
