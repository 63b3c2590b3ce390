#include "ingest/exchange/page_store.h"

#include "ingest/base/file_io.h"
#include "ingest/exchange/write_back.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    FILE_PAGE_COUNT = 28, /* offsets in the file's header */
    FILE_FIRST_FREE_PAGE = 32,
    FILE_FREE_PAGE_COUNT = 36,

    /* A trunk of the free list names the next trunk, a count, and that many free pages. SQLite
     * leaves its last six places empty. */
    TRUNK_COUNT = PAGE_NUMBER_BYTES,
    TRUNK_PAGES = 2 * PAGE_NUMBER_BYTES,
    MOST_PAGES_OF_A_TRUNK = PAGE_BYTES / PAGE_NUMBER_BYTES - 8,
};

struct PageStore {
    const char *path;
    int fd;
    Ranks *ranks;
    PageLeases *leases; /* while several ranks write */
    Failure *failure;
    WriteBack *write_back; /* while the file is open */
    atomic_uint next_slot;
    uint32_t first_free_page;
    uint32_t free_pages;
};

static void open_file(PageStore *store) {
    store->fd = open(store->path, O_RDWR | O_CLOEXEC);
    if (store->fd < 0) {
        failure_from_errno(store->failure,
                           ranks_is_first(store->ranks)
                               ? "open the trace file"
                               : "open the trace file, whose folder all ranks must share");
    }
    store->write_back = write_back_new(store->fd, !store->ranks, store->failure);
}

static void close_file(PageStore *store) {
    g_clear_pointer(&store->write_back, write_back_free);
    if (store->fd >= 0 && close(store->fd) != 0) {
        failure_from_errno(store->failure, "write the trace file");
    }
    store->fd = -1;
}

PageStore *page_store_open(const char *path, Ranks *ranks, Failure *failure) {
    PageStore *store = g_new(PageStore, 1);
    *store = (PageStore){.path = path, .ranks = ranks, .failure = failure};
    open_file(store);
    uint32_t pages = store->fd < 0 ? 0 : (uint32_t)(lseek(store->fd, 0, SEEK_END) / PAGE_BYTES);
    store->next_slot = pages + (pages < LOCK_PAGE);
    store->leases = ranks ? page_leases_open(ranks, store->next_slot) : NULL;
    return store;
}

void page_store_keep_cached(PageStore *store) {
    write_back_keep_cached(store->write_back);
}

void page_store_write(PageStore *store, const void *data, size_t size, int64_t offset) {
    if (!write_at(store->fd, data, size, offset)) {
        failure_from_errno(store->failure, "write the trace file");
    }
}

uint32_t page_store_claim(PageStore *store, size_t count) {
    return store->leases ? page_leases_claim(store->leases, (uint32_t)count, (uint32_t)count).slot
                         : atomic_fetch_add(&store->next_slot, (unsigned)count);
}

static uint32_t slots_to_block_end(uint32_t slot) {
    return PAGES_OF_A_BLOCK - (page_of_slot(slot) - 1) % PAGES_OF_A_BLOCK;
}

SlotRange page_store_claim_some(PageStore *store, size_t count) {
    if (store->leases) {
        return page_leases_claim(store->leases, 1, (uint32_t)count);
    }
    SlotRange claim = {.slot = store->next_slot};
    do {
        claim.count = MIN((uint32_t)count, slots_to_block_end(claim.slot));
    } while (
        !atomic_compare_exchange_weak(&store->next_slot, &claim.slot, claim.slot + claim.count));
    return claim;
}

void page_store_write_slots(PageStore *store, uint32_t slot, const uint8_t *pages, size_t count) {
    size_t before_lock = slot < LOCK_PAGE ? MIN(count, (size_t)(LOCK_PAGE - slot)) : 0;
    page_store_write(store, pages, before_lock * PAGE_BYTES, page_offset(slot));
    page_store_write(store, pages + before_lock * PAGE_BYTES, (count - before_lock) * PAGE_BYTES,
                     page_offset(page_of_slot(slot + before_lock)));
}

void page_store_write_back(PageStore *store, uint32_t slot, size_t count) {
    write_back_note(store->write_back, page_offset(slot), count * PAGE_BYTES);
}

/* Makes a page the free list's first trunk, which names the pages of `others`. */
static void add_trunk(PageStore *store, uint32_t trunk, SlotRange others) {
    uint8_t page[PAGE_BYTES] = {0};
    put_32(page, store->first_free_page);
    put_32(page + TRUNK_COUNT, others.count);
    for (size_t i = 0; i < others.count; i++) {
        put_32(page + TRUNK_PAGES + i * PAGE_NUMBER_BYTES, page_of_slot(others.slot + i));
    }
    page_store_write(store, page, sizeof page, page_offset(trunk));
    store->first_free_page = trunk;
    store->free_pages += 1 + others.count;
}

/* A trunk comes after its pages, so that the file reaches to its last page. */
static void free_slots(PageStore *store, SlotRange unused) {
    while (unused.count > 0) {
        SlotRange others = {unused.slot, MIN(unused.count - 1, (uint32_t)MOST_PAGES_OF_A_TRUNK)};
        add_trunk(store, page_of_slot(others.slot + others.count), others);
        unused = (SlotRange){unused.slot + others.count + 1, unused.count - others.count - 1};
    }
}

/* A network's file system shows one node's writes to another only if the one has closed the file
 * before the other opens it. */
void page_store_gather(PageStore *store) {
    if (!store->leases) {
        return;
    }
    if (fsync(store->fd) != 0) {
        failure_from_errno(store->failure, "write the trace file");
    }
    close_file(store);
    uint32_t next_slot = 0;
    const GArray *unused = page_leases_gather(store->leases, &next_slot);
    store->next_slot = next_slot;
    if (ranks_is_first(store->ranks)) {
        open_file(store);
        for (guint i = 0; i < unused->len; i++) {
            free_slots(store, g_array_index(unused, SlotRange, i));
        }
    }
    g_clear_pointer(&store->leases, page_leases_free);
}

void page_store_move(PageStore *store, uint32_t from_page, uint32_t to_page) {
    uint8_t page[PAGE_BYTES];
    if (!read_at(store->fd, page, sizeof page, page_offset(from_page))) {
        failure_from_errno(store->failure, "read the trace file");
        return;
    }
    page_store_write(store, page, sizeof page, page_offset(to_page));
    add_trunk(store, from_page, (SlotRange){0});
}

static void write_header_field(PageStore *store, int offset, uint32_t value) {
    uint8_t bytes[sizeof value];
    put_32(bytes, value);
    page_store_write(store, bytes, sizeof bytes, offset);
}

static void write_header(PageStore *store) {
    write_header_field(store, FILE_PAGE_COUNT, page_of_slot(store->next_slot - 1));
    if (store->free_pages > 0) { /* a new file has none of its own */
        write_header_field(store, FILE_FIRST_FREE_PAGE, store->first_free_page);
        write_header_field(store, FILE_FREE_PAGE_COUNT, store->free_pages);
    }
}

void page_store_close(PageStore *store) {
    if (ranks_is_first(store->ranks)) {
        write_header(store);
    }
    close_file(store);
    g_clear_pointer(&store->leases, page_leases_free);
    g_free(store);
}
