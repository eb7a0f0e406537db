/* Weir's board test. It runs small command streams through Arm's Ethos-U driver, compares their results with checksums
   from Weir's simulator, times them, and prints a line for each. Nothing here needs editing. */

#include "weir_board_test.h"

#include "ethosu_driver.h"
#include "weir_board_port.h"

/* Equal runs of bytes at the points of a grid. */
struct weir_area {
    uint32_t offset, run, inner_count, inner_stride, outer_count, outer_stride;
};

/* Elements of an input that take one of `values` numbers, from `lowest` on. */
struct weir_fill {
    uint32_t offset, count, element_bytes, lowest, values;
};

struct weir_check {
    uint32_t first_area, areas, sum;
};

struct weir_job {
    const char* label;
    uint32_t payload, payload_bytes, constants, constant_bytes; /* Within weir_data. */
    uint32_t fast_bytes;
    uint32_t milliseconds; /* After which it hangs. */
    uint32_t runs;
    uint32_t seeded_bytes, first_fill, fills;
    struct weir_check in_arena, in_fast_memory;
};

#include "weir_board_data.h"

#define WEIR_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define WEIR_SEED 0x9E3779B9u
#define WEIR_EMPTY_SUM 2166136261u
#define WEIR_POLLS_PER_MILLISECOND 20000u /* At most; they are counted if the counter does not run. */

enum weir_result { WEIR_OK, WEIR_RAN, WEIR_WRONG, WEIR_FAULT, WEIR_HANG, WEIR_REFUSED, WEIR_SKIPPED };
enum { WEIR_SYNC_BEFORE = 1, WEIR_SYNC_AFTER = 2 };

struct weir_test {
    struct ethosu_driver* driver;
    uint8_t* arena;
    const uint8_t* fast_memory; /* Null unless the CPU sees what the NPU writes there. */
    uint64_t fast_bytes;        /* 0 unless the driver's fast memory is sound. */
    int counter_runs;
    int syncs; /* When the test does the cache's upkeep, because the driver's hooks do not. */
    uint32_t copy_seed;
    uint64_t ticks; /* Of the last stream. */
    uint32_t records;
    int failures;
    char line[128];
    size_t length;
};

static uint32_t next_number(uint32_t* state)
{
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return *state;
}

static uint32_t added_to_sum(uint32_t sum, const volatile uint8_t* bytes, size_t count)
{
    while (count-- > 0) {
        sum = (sum ^ *bytes++) * 16777619u;
    }
    return sum;
}

/* ---- The log ---- */

static void put_text(struct weir_test* test, const char* text)
{
    while (*text != '\0' && test->length + 1 < sizeof test->line) {
        test->line[test->length++] = *text++;
    }
    test->line[test->length] = '\0';
}

static void put_number(struct weir_test* test, uint64_t number, unsigned base, int least_digits)
{
    char digits[24];
    int first = (int)sizeof digits - 1;
    digits[first] = '\0';
    for (; number > 0 || least_digits > 0; number /= base, --least_digits) {
        digits[--first] = "0123456789abcdef"[number % base];
    }
    put_text(test, &digits[first]);
}

static void start_line(struct weir_test* test, const char* text)
{
    test->length = 0;
    put_text(test, "WEIR ");
    put_text(test, text);
}

/* Ends the line with a number and a check, since a serial line may lose a digit. */
static void end_line(struct weir_test* test, uint64_t number)
{
    const size_t prefix = sizeof "WEIR " - 1;
    uint32_t sum;
    put_text(test, " ");
    put_number(test, number, 10, 1);
    sum = added_to_sum(WEIR_EMPTY_SUM, (const uint8_t*)test->line + prefix, test->length - prefix);
    put_text(test, " *");
    put_number(test, (sum ^ (sum >> 16)) & 0xFFFFu, 16, 4);
    weir_port_print(test->line);
}

static void report(struct weir_test* test, const char* label, enum weir_result result, uint64_t number)
{
    static const char* const words[] = {" ok", " ran", " wrong", " fault", " hang", " refused", " skipped"};
    start_line(test, label);
    put_text(test, words[result]);
    end_line(test, number);
    ++test->records;
}

/* Reports a set-up check, and returns whether it passed. */
static int passes(struct weir_test* test, const char* label, enum weir_result result)
{
    report(test, label, result, 0);
    test->failures += result != WEIR_OK;
    return result == WEIR_OK;
}

static int holds(struct weir_test* test, const char* label, int condition)
{
    return passes(test, label, condition ? WEIR_OK : WEIR_WRONG);
}

/* ---- Running a stream ---- */

/* Polling keeps the driver's own work out of the time, and lets a hang end. */
static enum weir_result wait_for_npu(struct weir_test* test, uint32_t milliseconds)
{
    const uint32_t each = test->counter_runs ? weir_port_cycles_per_second() / 1000u + 1u : WEIR_POLLS_PER_MILLISECOND;
    const uint64_t limit = (uint64_t)milliseconds * WEIR_PATIENCE * each;
    uint32_t before = weir_port_cycles();
    uint64_t polls = 0;
    int status;
    test->ticks = 0;
    do {
        const uint32_t now = weir_port_cycles();
        test->ticks += (uint32_t)(now - before);
        before = now;
        status = ethosu_wait(test->driver, false);
    } while (status == 1 && (test->counter_runs ? test->ticks : ++polls) < limit);
    if (status == 1) {
        /* Giving the driver back resets the NPU. */
        ethosu_release_driver(test->driver);
        test->driver = ethosu_reserve_driver();
        return WEIR_HANG;
    }
    return status == 0 ? WEIR_OK : WEIR_FAULT;
}

static enum weir_result run_stream(struct weir_test* test, const struct weir_job* job)
{
    uint64_t bases[5];
    size_t sizes[5];
    enum weir_result result;
    bases[0] = (uintptr_t)(weir_data + job->constants);
    sizes[0] = job->constant_bytes;
    bases[1] = (uintptr_t)test->arena;
    sizes[1] = WEIR_ARENA_BYTES;
    bases[2] = bases[1]; /* As in TFLite Micro. The driver puts its fast memory here, if it has one. */
    sizes[2] = job->fast_bytes > 0 ? job->fast_bytes : 16;
    bases[3] = bases[1] + WEIR_INPUTS_AT;
    sizes[3] = WEIR_OUTPUTS_AT - WEIR_INPUTS_AT;
    bases[4] = bases[1] + WEIR_OUTPUTS_AT;
    sizes[4] = WEIR_ARENA_BYTES - WEIR_OUTPUTS_AT;
    if (test->syncs & WEIR_SYNC_BEFORE) {
        weir_port_sync_cache(test->arena, WEIR_ARENA_BYTES);
    }
    /* This brings the place of the set-up's copies into the cache, where it goes stale unless it is invalidated. */
    (void)added_to_sum(0, test->arena + WEIR_ARENA_BYTES - WEIR_COPIED_BYTES, WEIR_COPIED_BYTES);
    if (test->driver == NULL || ethosu_invoke_async(test->driver, weir_data + job->payload, (int)job->payload_bytes,
                                                    bases, sizes, WEIR_REGIONS, NULL) < 0) {
        test->ticks = 0;
        return WEIR_REFUSED;
    }
    result = wait_for_npu(test, job->milliseconds);
    if (test->syncs & WEIR_SYNC_AFTER) {
        weir_port_sync_cache(test->arena, WEIR_ARENA_BYTES);
    }
    return result;
}

/* ---- The set-up ---- */

/* Runs a stream that copies `source` to the arena's end. The bytes are new each time, so no earlier copy can pass. */
static enum weir_result try_copy(struct weir_test* test, const struct weir_job* job, const uint8_t* source)
{
    volatile uint8_t* const first = test->arena;
    volatile uint8_t* const last = test->arena + WEIR_ARENA_BYTES - WEIR_COPIED_BYTES;
    enum weir_result result;
    uint32_t expected;
    size_t i;
    for (i = 0; i < WEIR_COPIED_BYTES; ++i) {
        /* Reading first makes a cache take the line, and hold what is written. */
        first[i] = (uint8_t)(first[i] ^ (next_number(&test->copy_seed) >> 24));
        last[i] = (uint8_t)(last[i] ^ (next_number(&test->copy_seed) >> 24));
    }
    expected = added_to_sum(WEIR_EMPTY_SUM, source, WEIR_COPIED_BYTES);
    result = run_stream(test, job);
    return result == WEIR_OK && added_to_sum(WEIR_EMPTY_SUM, last, WEIR_COPIED_BYTES) != expected ? WEIR_WRONG : result;
}

static enum weir_result try_copy_with(struct weir_test* test, int syncs)
{
    weir_port_sync_cache(test->arena, WEIR_ARENA_BYTES);
    test->syncs = syncs;
    return try_copy(test, &weir_arena_copy, test->arena);
}

/* If the driver's hooks do not keep the cache coherent, the test does that from here on. */
static int check_arena(struct weir_test* test)
{
    enum weir_result result = try_copy(test, &weir_arena_copy, test->arena);
    const int needs_upkeep = result == WEIR_WRONG;
    if (needs_upkeep) {
        result = try_copy_with(test, WEIR_SYNC_BEFORE | WEIR_SYNC_AFTER);
    }
    if (!passes(test, "setup arena", result)) {
        return 0;
    }
    passes(test, "setup cache-clean", needs_upkeep ? try_copy_with(test, WEIR_SYNC_AFTER) : WEIR_OK);
    passes(test, "setup cache-invalidate", needs_upkeep ? try_copy_with(test, WEIR_SYNC_BEFORE) : WEIR_OK);
    test->syncs = needs_upkeep ? WEIR_SYNC_BEFORE | WEIR_SYNC_AFTER : 0;
    return 1;
}

/* The driver itself knows which accelerator it has: it refuses a stream for any other. */
static int check_accelerator(struct weir_test* test)
{
    const enum weir_result result = run_stream(test, &weir_accelerators[0]);
    size_t other;
    if (passes(test, "setup accelerator", result == WEIR_REFUSED ? WEIR_REFUSED : WEIR_OK)) {
        return passes(test, "setup interrupt", result == WEIR_HANG ? WEIR_HANG : WEIR_OK) &&
               passes(test, "setup commands", result);
    }
    for (other = 1; other < WEIR_COUNT(weir_accelerators); ++other) {
        if (run_stream(test, &weir_accelerators[other]) != WEIR_REFUSED) {
            report(test, weir_accelerators[other].label, WEIR_OK, 0);
        }
    }
    return 0;
}

static void check_fast_memory(struct weir_test* test)
{
    const uint64_t start = test->driver->fast_memory;
    const uint64_t bytes = start != 0 ? test->driver->fast_memory_size : 0;
    const uint64_t arena = (uintptr_t)test->arena;
    const int is_apart = start + bytes <= arena || arena + WEIR_ARENA_BYTES <= start;
    const uint32_t needed = weir_fast_copy.fast_bytes;
    const uint8_t* const memory = (const uint8_t*)(uintptr_t)start;
    int tries;
    if (needed == 0) {
        test->fast_bytes = is_apart ? bytes : 0;
        return;
    }
    if (!holds(test, "setup fast-memory", start != 0)) {
        return;
    }
    report(test, "setup fast-size", bytes >= needed ? WEIR_OK : WEIR_WRONG, bytes);
    test->failures += bytes < needed;
    if (bytes < needed || !holds(test, "setup fast-apart", is_apart) ||
        !passes(test, "setup fast-reach", try_copy(test, &weir_fast_copy, test->arena))) {
        return;
    }
    test->fast_bytes = bytes;
    /* Twice, since the first reading may leave lines in the cache that nothing invalidates. */
    for (tries = 0; tries < 2; ++tries) {
        if (!WEIR_READS_FAST_MEMORY || try_copy(test, &weir_fast_copy, test->arena) != WEIR_OK ||
            added_to_sum(0, memory + needed / 16 * 16 - WEIR_COPIED_BYTES, WEIR_COPIED_BYTES) !=
                added_to_sum(0, test->arena, WEIR_COPIED_BYTES)) {
            return;
        }
    }
    test->fast_memory = memory;
}

static int counter_runs(void)
{
    const uint32_t before = weir_port_cycles();
    int reads;
    for (reads = 0; reads < 100000; ++reads) {
        if (weir_port_cycles() != before) {
            return weir_port_cycles_per_second() > 0;
        }
    }
    return 0;
}

/* Returns whether anything more can run. */
static int check_set_up(struct weir_test* test, size_t arena_bytes)
{
    /* The compiler must not take the alignment from the declaration, which the linker may not have kept. */
    const volatile uintptr_t constants = (uintptr_t)weir_data;
    test->counter_runs = counter_runs();
    report(test, "setup counter", test->counter_runs ? WEIR_OK : WEIR_WRONG, 0);
    if (!holds(test, "setup arena-size", test->arena != NULL && arena_bytes >= WEIR_ARENA_BYTES) ||
        !holds(test, "setup arena-alignment", (uintptr_t)test->arena % 16 == 0) ||
        !holds(test, "setup constants-alignment", constants % 16 == 0)) {
        return 0;
    }
    test->driver = ethosu_reserve_driver();
    if (!holds(test, "setup driver", test->driver != NULL) ||
        !holds(test, "setup fast-alignment", test->driver->fast_memory % 16 == 0) || !check_accelerator(test) ||
        !check_arena(test) || !passes(test, "setup constants", try_copy(test, &weir_constants_copy, weir_data))) {
        return 0;
    }
    check_fast_memory(test);
    return 1;
}

/* ---- Probes, the model and transfers ---- */

static void seed_arena(struct weir_test* test, const struct weir_job* job)
{
    uint32_t state = WEIR_SEED;
    uint32_t i, element, byte;
    for (i = 0; i < job->seeded_bytes; ++i) {
        test->arena[i] = (uint8_t)(next_number(&state) >> 24);
    }
    for (i = 0; i < job->fills; ++i) {
        const struct weir_fill* const fill = &weir_fills[job->first_fill + i];
        uint8_t* next = test->arena + fill->offset;
        for (element = 0; element < fill->count; ++element) {
            uint32_t value = fill->lowest + (next_number(&state) >> 8) % fill->values;
            for (byte = 0; byte < fill->element_bytes; ++byte, value >>= 8) {
                *next++ = (uint8_t)value;
            }
        }
    }
}

/* Takes one more check into what is known of a stream that has finished. */
static enum weir_result compared(enum weir_result result, const struct weir_check* check, const uint8_t* memory)
{
    uint32_t sum = WEIR_EMPTY_SUM;
    uint32_t i, outer, inner;
    if (result == WEIR_WRONG || check->areas == 0 || memory == NULL) {
        return result;
    }
    for (i = 0; i < check->areas; ++i) {
        const struct weir_area* const area = &weir_areas[check->first_area + i];
        for (outer = 0; outer < area->outer_count; ++outer) {
            for (inner = 0; inner < area->inner_count; ++inner) {
                const uint32_t offset = area->offset + outer * area->outer_stride + inner * area->inner_stride;
                sum = added_to_sum(sum, memory + offset, area->run);
            }
        }
    }
    return sum == check->sum ? WEIR_OK : WEIR_WRONG;
}

/* What follows `prefix` in `text`; null if it does not begin so. */
static const char* after(const char* text, const char* prefix)
{
    while (*prefix != '\0' && *text == *prefix) {
        ++text;
        ++prefix;
    }
    return *prefix == '\0' ? text : NULL;
}

static int is_skipped(const char* probe)
{
    const char* names;
    for (names = " " WEIR_SKIPPED_PROBES; *names != '\0'; ++names) {
        const char* const rest = *names == ' ' ? after(names + 1, probe) : NULL;
        if (rest != NULL && (*rest == ' ' || *rest == '\0')) {
            return 1;
        }
    }
    return 0;
}

/* Of several runs, it reports the first that goes wrong, or else the quickest. */
static void run_job(struct weir_test* test, const struct weir_job* job)
{
    const char* const probe = after(job->label, "probe ");
    enum weir_result result = WEIR_RAN;
    uint64_t ticks = 0;
    uint32_t run;
    if (job->fast_bytes > test->fast_bytes || (probe != NULL && is_skipped(probe))) {
        result = WEIR_SKIPPED;
    }
    for (run = 0; run < job->runs && result <= WEIR_RAN; ++run) {
        seed_arena(test, job);
        result = run_stream(test, job);
        if (result == WEIR_OK) {
            result = compared(compared(WEIR_RAN, &job->in_arena, test->arena), &job->in_fast_memory, test->fast_memory);
        }
        ticks = run == 0 || test->ticks < ticks ? test->ticks : ticks;
    }
    report(test, job->label, result, result <= WEIR_WRONG ? ticks : 0);
    test->failures += probe == NULL && result > WEIR_RAN && result != WEIR_SKIPPED;
}

int weir_board_test(void* arena, size_t arena_bytes)
{
    struct weir_test test = {0};
    size_t job;
    test.arena = (uint8_t*)arena;
    test.copy_seed = WEIR_SEED;
    weir_port_start();
    start_line(&test, "begin " WEIR_LOG_IDENTITY);
    end_line(&test, weir_port_cycles_per_second());
    if (check_set_up(&test, arena_bytes)) {
        for (job = 0; job < WEIR_COUNT(weir_jobs); ++job) {
            run_job(&test, &weir_jobs[job]);
        }
    }
    if (test.driver != NULL) {
        ethosu_release_driver(test.driver);
    }
    start_line(&test, "end " WEIR_LOG_IDENTITY " ");
    put_number(&test, weir_port_cycles_per_second(), 10, 1);
    end_line(&test, test.records);
    return test.failures;
}
