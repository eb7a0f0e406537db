/* The least firmware around the board test, for QEMU, which has no NPU. In place of the driver, the CPU does a stream's
   DMAs. The first stream with a kernel never ends, and every later one faults. */
#include "ethosu_driver.h"
#include "weir_board_test.h"

#include <stdio.h>

uint32_t SystemCoreClock = 32000000;

static uint8_t arena[WEIR_ARENA_BYTES] __attribute__((aligned(32)));
static struct ethosu_driver the_driver;
static int status;
static int kernels_met;

static void call_host(uint32_t operation, uintptr_t argument)
{
    register uint32_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
}

int puts(const char* line)
{
    enum { write_text = 4 };
    call_host(write_text, (uintptr_t)line);
    call_host(write_text, (uintptr_t) "\r\n");
    return 0;
}

/* The compiler may call this of its own accord. */
void* memset(void* start, int value, size_t count);
void* memset(void* start, int value, size_t count)
{
    while (count-- > 0) {
        ((volatile uint8_t*)start)[count] = (uint8_t)value;
    }
    return start;
}

struct ethosu_driver* ethosu_reserve_driver(void)
{
    return &the_driver;
}

void ethosu_release_driver(struct ethosu_driver* driver)
{
    (void)driver;
}

int ethosu_invoke_async(struct ethosu_driver* driver, const void* payload, int payload_bytes, uint64_t* bases,
                        const size_t* sizes, int regions, void* user)
{
    enum { header_words = 8, table_region = 0x103 };
    const uint32_t* const words = payload;
    uint32_t from_region = 0, to_region = 0, from = 0, to = 0, length = 0, byte;
    int word;
    (void)driver, (void)sizes, (void)regions, (void)user;
    status = 0;
    for (word = header_words; word < payload_bytes / 4; word += (words[word] & 0x4000) != 0 ? 2 : 1) {
        const uint32_t code = words[word] & 0xFFFF;
        if (code >= 2 && code <= 7) {
            status = kernels_met++ == 0 ? 1 : -1;
            break;
        }
        from_region = code == 0x0130 ? words[word] >> 16 : from_region;
        to_region = code == 0x0131 ? words[word] >> 16 : to_region;
        from = code == 0x4030 ? words[word + 1] : from;
        to = code == 0x4031 ? words[word + 1] : to;
        length = code == 0x4032 ? words[word + 1] : length;
        for (byte = 0; code == 0x0010 && to_region != table_region && byte < length; ++byte) {
            ((volatile uint8_t*)(uintptr_t)bases[to_region])[to + byte] =
                ((const uint8_t*)(uintptr_t)bases[from_region])[from + byte];
        }
    }
    return 0;
}

int ethosu_wait(struct ethosu_driver* driver, bool blocks)
{
    (void)driver, (void)blocks;
    return status;
}

static void leave(void)
{
    enum { report_exception = 0x18, application_exit = 0x20026 };
    call_host(report_exception, application_exit);
}

static void reset(void)
{
    weir_board_test(arena, sizeof arena);
    leave();
}

/* The stack's top, and the handlers of a reset, an NMI and a hard fault. */
__attribute__((section(".vectors"), used)) static const struct {
    uintptr_t stack;
    void (*handlers[3])(void);
} vectors = {0x21200000, {reset, leave, leave}};
