/* Most of libFuzzer's own mutations break a record, which a reader then skips. These keep records
 * whole and make their numbers extreme, which is what tries the stages behind the reader. */
#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed);

enum {
    MAX_CHANGES = 6
};

/* The edges of the integer types, and of int64 nanoseconds in seconds and in microseconds. */
static const char NUMBERS[] =
    "0 1 2 3 -1 65536 1000000 8000000 2147483647 -2147483648 4294967295 9007199254740 "
    "9007199254740992 9223372036 -9223372036 9223372036854775 -9223372036854775 "
    "9223372036854775807 -9223372036854775808 18446744073709551615 1e308 -1e308 1e-320 nan inf "
    "7fffffff ffffffff 1fffffffffffff 7fffffffffffffff 8000000000000000 ffffffffffffffff";
static const int32_t INTEGERS[] = {0, 1, 2, -1, INT16_MAX, 1 << 22, INT32_MAX, INT32_MIN};
static const double SECONDS[] = {0, 1, 8e6, 4e9, 9.2233720368e9, -9.2233720368e9, 1e308, NAN};

static size_t pick(GRand *random, size_t count) {
    return g_rand_int(random) % count;
}

static void replace_number(GString *input, GRand *random) {
    size_t start = pick(random, input->len);
    while (start < input->len && !g_ascii_isdigit(input->str[start])) {
        start++;
    }
    g_auto(GStrv) numbers = g_strsplit(NUMBERS, " ", 0);
    g_string_erase(input, (gssize)start, (gssize)strspn(input->str + start, "0123456789."));
    g_string_insert(input, (gssize)start, numbers[pick(random, g_strv_length(numbers))]);
}

/* In either byte order. */
static void overwrite(GString *input, GRand *random, const void *value, size_t size) {
    size_t start = pick(random, input->len);
    bool is_reversed = g_rand_boolean(random);
    for (size_t i = 0; i < size && start + i < input->len; i++) {
        input->str[start + i] = ((const char *)value)[is_reversed ? size - 1 - i : i];
    }
}

static void replace_field(GString *input, GRand *random) {
    if (g_rand_boolean(random)) {
        overwrite(input, random, &INTEGERS[pick(random, G_N_ELEMENTS(INTEGERS))], sizeof *INTEGERS);
    } else {
        overwrite(input, random, &SECONDS[pick(random, G_N_ELEMENTS(SECONDS))], sizeof *SECONDS);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    if (size == 0 || g_rand_boolean(random)) {
        return LLVMFuzzerMutate(bytes, size, max_size);
    }
    bool is_binary = memchr(bytes, 0, size);
    g_autoptr(GString) input = g_string_new_len((const char *)bytes, (gssize)size);
    for (size_t left = 1 + pick(random, MAX_CHANGES); left > 0; left--) {
        (is_binary ? replace_field : replace_number)(input, random);
    }
    size = MIN(input->len, max_size);
    memcpy(bytes, input->str, size);
    return size;
}
