/* Adds pages to a closed SQLite file, from many threads and ranks. Errors go to the Failure.
 *
 * SQLite keeps LOCK_PAGE empty. So that a run of pages can be claimed in one step, they are claimed
 * as slots, which are page numbers as they would be without it. */
#pragma once

#include "ingest/exchange/page_layout.h"
#include "ingest/exchange/page_leases.h"

enum {
    LOCK_PAGE = (1 << 30) / PAGE_BYTES + 1,
    /* The system caches an aligned block as one piece, which saves a third of the time to write it.
     */
    PAGES_OF_A_BLOCK = 64,
};

static inline uint32_t page_of_slot(uint32_t slot) {
    return slot + (slot >= LOCK_PAGE);
}

static inline int64_t page_offset(uint32_t page) {
    return (int64_t)(page - 1) * PAGE_BYTES;
}

typedef struct PageStore PageStore;

/* Collective. `path` must outlast the store. */
PageStore *page_store_open(const char *path, Ranks *ranks, Failure *failure);

/* See write_back_keep_cached. */
void page_store_keep_cached(PageStore *store);

/* Collective. After this, only the first rank writes, and it sees what the others have written. */
void page_store_gather(PageStore *store);

/* Brings the file's header up to date, and frees the store. */
void page_store_close(PageStore *store);

/* Returns the first of `count` new, consecutive slots. */
uint32_t page_store_claim(PageStore *store, size_t count);

/* The same for at least one slot, and at most `count`. They stop at the end of a block, or of a
 * rank's lease. */
SlotRange page_store_claim_some(PageStore *store, size_t count);

void page_store_write(PageStore *store, const void *data, size_t size, int64_t offset);
void page_store_write_slots(PageStore *store, uint32_t slot, const uint8_t *pages, size_t count);

/* Starts to put written slots on the disk, so that the final sync has little left. */
void page_store_write_back(PageStore *store, uint32_t slot, size_t count);

/* Copies a page over another, and puts it on the free list. For one thread at a time. */
void page_store_move(PageStore *store, uint32_t from_page, uint32_t to_page);
