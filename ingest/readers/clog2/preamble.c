/* The preamble is a run of strings that end in zero bytes: the version, then keys and values. */
#include "ingest/readers/clog2/preamble.h"

#include <string.h>

#define MAGIC "CLOG-02."
#define VERSION MAGIC "44"

enum {
    MIN_BLOCK_SIZE = 160 /* the largest record, and the end of its block */
};

bool preamble_is_present(const FileHead *head) {
    return file_head_starts_with(head, MAGIC, strlen(MAGIC)) && head->size >= sizeof VERSION &&
           head->bytes[strlen(VERSION)] == '\0';
}

/* "" if the key is missing. */
static const char *value_of(const FileHead *head, const char *key) {
    const char *text = (const char *)head->bytes;
    const char *end = text + MIN(head->size, (size_t)PREAMBLE_BYTES);
    const char *found = memmem(text, (size_t)(end - text), key, strlen(key) + 1);
    const char *value = found ? found + strlen(key) + 1 : end;
    return memchr(value, '\0', (size_t)(end - value)) ? value : "";
}

bool preamble_is_of_spill(const FileHead *head) {
    /* The key is misspelt in the format. */
    return preamble_is_present(head) && g_str_has_prefix(value_of(head, "is_finalzed="), "FALSE");
}

static int32_t number_of(const FileHead *head, const char *key) {
    int64_t number = g_ascii_strtoll(value_of(head, key), NULL, 10);
    return (int32_t)CLAMP(number, INT32_MIN, INT32_MAX);
}

static IdRange range_of(const FileHead *head, const char *first_key, const char *count_key) {
    return (IdRange){number_of(head, first_key), number_of(head, count_key)};
}

static IdRanges ranges_of(const FileHead *head) {
    return (IdRanges){
        range_of(head, "known_eventID_start=", "known_stateID_count="),
        range_of(head, "user_eventID_start=", "user_stateID_count="),
        range_of(head, "known_solo_eventID_start=", "known_solo_eventID_count="),
        range_of(head, "user_solo_eventID_start=", "user_solo_eventID_count="),
    };
}

bool preamble_read(Preamble *preamble, const InputFile *file, GError **error) {
    FileHead head;
    file_head_read(&head, file->path);
    if (preamble_is_present(&head) && !file_head_starts_with(&head, VERSION, sizeof VERSION)) {
        g_autofree char *version = printable_name((const char *)head.bytes);
        return ingest_refuse(error,
                             "This is an MPE log of version %s, and Tracedeck reads only " VERSION
                             ". Convert it with the clog2TOslog2 of the MPE that wrote it, and "
                             "give the SLOG-2 file.",
                             version);
    }
    *preamble = (Preamble){
        .is_big_endian = g_str_has_prefix(value_of(&head, "is_big_endian="), "TRUE"),
        .is_spill = preamble_is_of_spill(&head),
        .block_size = number_of(&head, "block_size="),
        .world_size = number_of(&head, "max_comm_world_size="),
        .ids = ranges_of(&head),
    };
    if (head.size < PREAMBLE_BYTES || preamble->block_size < MIN_BLOCK_SIZE ||
        preamble->world_size < 1) {
        return ingest_refuse(error, "This CLOG2 file is cut short or damaged before its first "
                                    "record. Copy it again, as a binary file.");
    }
    return true;
}
