/* How the C side of the stand-in reaches the simulated device. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct stand_in_hooks {
    void* device;
    void (*print)(void* device, const char* line);
    uint32_t (*cycles)(void* device);
    void (*sync_cache)(void* device);
    int (*start)(void* device, const void* payload, int payload_bytes, const uint64_t* bases, const size_t* sizes,
                 int regions);
    int (*poll)(void* device);
    void (*reset)(void* device);
    uint32_t cycles_per_second;
    uint64_t fast_memory;
    size_t fast_memory_size;
    int has_npu;
};
