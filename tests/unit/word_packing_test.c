/* Packed words come back as they were, and those of a trace take little room. */
#include "ingest/exchange/word_packing.h"

#include <glib.h>

enum {
    MOST_WORDS = 2000
};

static uint64_t any_word(GRand *random, int bits) {
    uint64_t word = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    return bits == 0 ? 0 : (uint64_t)((int64_t)word >> (64 - bits));
}

static uint64_t any_bytes(GRand *random) {
    return (any_word(random, 64) & UINT64_C(0x0101010101010101)) * 0x3f;
}

/* The buffers have no spare room, so that the sanitizer sees any excess. */
static size_t check_round_trip(const uint64_t *all, size_t count, size_t stride) {
    g_autofree uint64_t *words = g_memdup2(all, count * sizeof *all);
    g_autofree uint8_t *packed = g_malloc(packed_words_bound(count, stride));
    g_autofree uint64_t *unpacked = g_new(uint64_t, count);
    size_t size = words_pack(words, count, stride, packed);
    words_unpack(packed, count, stride, unpacked);
    g_assert_cmpmem(unpacked, count * sizeof *words, words, count * sizeof *words);
    return size;
}

/* Each column follows an earlier word by a step and a noise of any width, and may wrap around. */
static void fill_columns(GRand *random, size_t stride, uint64_t *words) {
    for (size_t place = 0; place < stride; place++) {
        size_t distance = (size_t)g_rand_int_range(random, 0, (int)place + 1);
        uint64_t step = any_word(random, g_rand_int_range(random, 0, 65));
        int noise_bits = g_rand_int_range(random, 0, 65);
        uint64_t noise_mask = g_rand_boolean(random) ? UINT64_MAX : any_bytes(random);
        words[place] = any_word(random, 64);
        for (size_t i = stride + place; i < MOST_WORDS; i += stride) {
            words[i] = words[i - (distance ? distance : stride)] + step +
                       (any_word(random, noise_bits) & noise_mask);
        }
    }
}

static void test_any_columns_and_length(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const size_t strides[] = {1, 2, 5, 16};
    uint64_t words[MOST_WORDS];
    for (size_t i = 0; i < G_N_ELEMENTS(strides); i++) {
        for (size_t count = 1; count <= MOST_WORDS; count++) {
            fill_columns(random, strides[i], words);
            check_round_trip(words, count, strides[i]);
        }
    }
}

static void test_noise_fits_the_bound(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    uint64_t words[MOST_WORDS];
    for (size_t i = 0; i < MOST_WORDS; i++) {
        words[i] = any_word(random, 64);
    }
    for (size_t stride = 1; stride <= 20; stride++) {
        for (size_t count = 1; count <= MOST_WORDS; count += 7) {
            check_round_trip(words, count, stride);
        }
    }
}

/* A location, an id that counts up, an entry and a leave: 3 bytes of news in each record. */
static void test_calls_take_only_their_news(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    uint64_t words[MOST_WORDS];
    uint64_t time = UINT64_C(1700000000000000000);
    for (size_t i = 0; i < MOST_WORDS; i += 4) {
        time += (uint64_t)g_rand_int_range(random, 1000000, 1030000);
        words[i] = 13;
        words[i + 1] = i << 24;
        words[i + 2] = time;
        words[i + 3] = time + (uint64_t)g_rand_int_range(random, 5000, 5100);
    }
    g_assert_cmpuint(check_round_trip(words, MOST_WORDS, 4), <, MOST_WORDS / 4 * 7 / 2);
}

static void test_two_small_fields_take_two_bytes(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    uint64_t words[MOST_WORDS];
    for (size_t i = 0; i < MOST_WORDS; i++) {
        words[i] = any_word(random, 64) & UINT64_C(0x0000003f0000003f);
    }
    g_assert_cmpuint(check_round_trip(words, MOST_WORDS, 1), <, MOST_WORDS * 9 / 4);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/packing/any-columns-and-length", test_any_columns_and_length);
    g_test_add_func("/packing/noise-fits-the-bound", test_noise_fits_the_bound);
    g_test_add_func("/packing/calls-take-only-their-news", test_calls_take_only_their_news);
    g_test_add_func("/packing/two-small-fields", test_two_small_fields_take_two_bytes);
    return g_test_run();
}
