/* A radix sort, one key word at a time, from the first. Trace records often come sorted, so most
 * words need only a look. Of the others, two passes over the highest bits that differ leave only
 * small groups to be sorted further. */
#include "ingest/exchange/record_sort.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum {
    MOST_DIGIT_BITS = 11,
    SPARE_DIGIT_BITS = 2, /* since times come in bursts */
    KEY_BITS = 64,
    FEW_ENTRIES = 24,
};

static const uint64_t SIGN_BIT = (uint64_t)1 << (KEY_BITS - 1);

static inline uint64_t key_of(const SortEntry *entry, int word) {
    return (uint64_t)entry->record[word] ^ SIGN_BIT;
}

/* The keys are those of `word`. They spare most looks at the records, which lie far apart. */
static void insertion_sort(SortEntry *entries, size_t count, int word, int key_words) {
    for (size_t i = 1; i < count; i++) {
        SortEntry entry = entries[i];
        SortEntry *place = &entries[i];
        for (; place > entries && entry.key <= place[-1].key; place--) {
            if (entry.key == place[-1].key &&
                records_compare(entry.record, place[-1].record, word + 1, key_words) >= 0) {
                break;
            }
            *place = place[-1];
        }
        *place = entry;
    }
}

/* Returns the bits in which the keys differ, or 0 if they are in order already. */
static uint64_t load_keys(SortEntry *entries, size_t count, int word) {
    uint64_t previous = key_of(entries, word);
    uint64_t differing = 0;
    bool unordered = false;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = key_of(&entries[i], word);
        entries[i].key = key;
        differing |= key ^ previous;
        unordered |= key < previous;
        previous = key;
    }
    return unordered ? differing : 0;
}

static void sort_by_digit(const SortEntry *from, SortEntry *to, size_t count, int shift, int bits) {
    uint64_t mask = ((uint64_t)1 << bits) - 1;
    uint32_t places[1 << MOST_DIGIT_BITS];
    memset(places, 0, sizeof *places << bits);
    for (size_t i = 0; i < count; i++) {
        places[from[i].key >> shift & mask]++;
    }
    uint32_t total = 0;
    for (uint64_t digit = 0; digit <= mask; digit++) {
        uint32_t with_digit = places[digit];
        places[digit] = total;
        total += with_digit;
    }
    for (size_t i = 0; i < count; i++) {
        to[places[from[i].key >> shift & mask]++] = from[i];
    }
}

/* Returns how many of the keys' low bits may still be out of order. */
static int sort_by_high_bits(SortEntry *entries, SortEntry *spare, size_t count, int word) {
    uint64_t differing = load_keys(entries, count, word);
    if (differing == 0) {
        return 0;
    }
    int bits = MIN((int)g_bit_storage(count) / 2 + SPARE_DIGIT_BITS, MOST_DIGIT_BITS);
    int shift = MAX((int)g_bit_storage(differing) - 2 * bits, 0);
    sort_by_digit(entries, spare, count, shift, bits);
    sort_by_digit(spare, entries, count, shift + bits, bits);
    return __builtin_ctzll(differing) < shift ? shift : 0;
}

static void sort_from_word(SortEntry *entries, SortEntry *spare, size_t count, int word,
                           int key_words) {
    int low_bits = sort_by_high_bits(entries, spare, count, word);
    int next_word = word + (low_bits == 0);
    for (size_t first = 0; next_word < key_words && first < count;) {
        size_t end = first + 1;
        while (end < count && (entries[end].key ^ entries[first].key) >> low_bits == 0) {
            end++;
        }
        if (end - first > FEW_ENTRIES) {
            sort_from_word(entries + first, spare, end - first, next_word, key_words);
        } else {
            insertion_sort(entries + first, end - first, word, key_words);
        }
        first = end;
    }
}

SortEntry *records_sort(const int64_t *records, size_t count, RecordShape shape) {
    g_assert(count <= UINT32_MAX);
    SortEntry *entries = g_new(SortEntry, count);
    bool is_sorted = true;
    for (size_t i = 0; i < count; i++) {
        entries[i].record = records;
        is_sorted = is_sorted && (i == 0 || records_compare(entries[i - 1].record, records, 0,
                                                            shape.key_words) <= 0);
        records += record_words(records, shape);
    }
    if (is_sorted) {
        return entries;
    }
    g_autofree SortEntry *spare = g_new(SortEntry, count);
    sort_from_word(entries, spare, count, 0, shape.key_words);
    return entries;
}
