/* The board test's port: the only file to edit. Weir does not overwrite it. As it is, it suits a Cortex-M with CMSIS
   and a working puts(). */
#ifndef WEIR_BOARD_PORT_H
#define WEIR_BOARD_PORT_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Aligns the test's constants and commands. Add the section that your model is linked into. */
#define WEIR_DATA_ATTRIBUTE __attribute__((aligned(32)))

/* Names of probes to leave out, with spaces between, should one stop the whole board. */
#define WEIR_SKIPPED_PROBES ""

/* Multiplies the time after which the NPU is taken to hang. */
#define WEIR_PATIENCE 1

/* 0 if the CPU must not read the driver's fast memory. */
#define WEIR_READS_FAST_MEMORY 1

/* Prints a line, which has no line feed. */
static inline void weir_port_print(const char* line)
{
    puts(line);
}

/* Starts the counter. */
static inline void weir_port_start(void)
{
    *(volatile uint32_t*)0xE000EDFCu |= 1u << 24; /* DEMCR.TRCENA */
    *(volatile uint32_t*)0xE0001000u |= 1u;       /* DWT_CTRL.CYCCNTENA */
}

/* Any counter that counts up through all 32 bits. */
static inline uint32_t weir_port_cycles(void)
{
    return *(volatile uint32_t*)0xE0001004u; /* DWT_CYCCNT */
}

static inline uint32_t weir_port_cycles_per_second(void)
{
    extern uint32_t SystemCoreClock;
    return SystemCoreClock;
}

/* Cleans and invalidates the CPU's data cache for some bytes. It is called only once a copy has gone wrong without it.
   Leave it empty if there is no such cache. */
static inline void weir_port_sync_cache(void* start, size_t bytes)
{
    uintptr_t line;
    __asm__ volatile("dsb" ::: "memory");
    for (line = (uintptr_t)start & ~(uintptr_t)31; line < (uintptr_t)start + bytes; line += 32) {
        *(volatile uint32_t*)0xE000EF70u = (uint32_t)line; /* DCCIMVAC */
    }
    __asm__ volatile("dsb\n\tisb" ::: "memory");
}

#endif
