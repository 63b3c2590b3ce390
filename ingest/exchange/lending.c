#include "ingest/exchange/lending.h"

#include "ingest/base/file_io.h"

#include <errno.h>

enum {
    /* A walk reads the runs of all locations side by side, and a sort one at a time. Each rank
     * walks only its part of a run, and what it fetches beyond that is wasted. */
    PIECES_OF_ALL_WALKS = 16,
    FEWEST_PIECES = 2,
    PIECES_OF_A_POOLED_RUN = 64,

    SLACK_BYTES = 64, /* after a batch, since unpacking reads whole words */
};

struct Lender {
    Ranks *ranks;
    guint service;
    GDestroyNotify release;
    void *spool;

    GMutex lock;
    GPtrArray *runs;     /* by a loan's number */
    GHashTable *is_lent; /* the same, as a set */
};

typedef struct {
    uint32_t number;
    uint32_t first; /* counted from the end if it is backwards */
    uint32_t count;
    uint32_t is_backwards;
} PieceRequest;

struct Borrowing {
    const Lender *lender;
    Loan loan;
    PieceRequest asked; /* the latest */
    Ticket ticket;      /* for that one, or 0 once all has come */
    GByteArray *batch;
    ByteReader unread;
};

static bool add_piece(GByteArray *batch, Piece piece) {
    MESSAGE_PUT(batch, piece);
    guint start = batch->len;
    g_byte_array_set_size(batch, start + piece.stored_size);
    return read_at(piece.fd, batch->data + start, piece.stored_size, piece.offset);
}

static void send_pieces(void *context, ByteReader *message, GByteArray *reply) {
    Lender *lender = context;
    PieceRequest request;
    MESSAGE_GET(message, request);
    g_mutex_lock(&lender->lock);
    const SpoolRun *run = lender->runs->pdata[request.number];
    g_mutex_unlock(&lender->lock);

    for (uint32_t i = request.first; i < request.first + request.count; i++) {
        uint32_t index = request.is_backwards ? run->len - 1 - i : i;
        if (!add_piece(reply, g_array_index(run, Piece, index))) {
            g_autoptr(GError) error =
                g_error_new(INGEST_ERROR, INGEST_ERROR_SYSTEM, "cannot read a scratch file: %s",
                            g_strerror(errno));
            ranks_fail(lender->ranks, error);
            g_byte_array_set_size(reply, 0);
            return;
        }
    }
    message_put(reply, (uint8_t[SLACK_BYTES]){0}, SLACK_BYTES);
}

static void lender_free(gpointer context) {
    Lender *lender = context;
    lender->release(lender->spool);
    g_ptr_array_unref(lender->runs);
    g_hash_table_unref(lender->is_lent);
    g_free(lender);
}

Lender *lender_open(Ranks *ranks, GDestroyNotify release, void *spool) {
    Lender *lender = g_new(Lender, 1);
    *lender = (Lender){
        .ranks = ranks,
        .release = release,
        .spool = spool,
        .runs = g_ptr_array_new_with_free_func((GDestroyNotify)spool_run_free),
        .is_lent = g_hash_table_new(NULL, NULL),
    };
    lender->service = ranks_open_service(ranks, send_pieces, lender, lender_free);
    return lender;
}

void lender_close(Lender *lender) {
    ranks_close_service(lender->ranks, lender->service);
}

int run_lender(const SpoolRun *run) {
    const Piece *first = &g_array_index(run, Piece, 0);
    return first->fd == PIECE_IS_LOAN ? first->loan.rank : -1;
}

static Loan lend(Lender *lender, SpoolRun *run, bool is_pooled) {
    int of_a_walk = MAX(PIECES_OF_ALL_WALKS / ranks_count(lender->ranks), FEWEST_PIECES);
    uint32_t pieces_at_once = is_pooled ? PIECES_OF_A_POOLED_RUN : (uint32_t)of_a_walk;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lender->lock);
    g_hash_table_add(lender->is_lent, run);
    g_ptr_array_add(lender->runs, g_array_ref(run));
    return (Loan){ranks_own(lender->ranks), lender->runs->len - 1, run->len, pieces_at_once};
}

typedef struct {
    const Lender *lender;
    Fields runs;
    bool joins;
} Gathering;

static void take_loans(void *context, int rank, ByteReader *message) {
    const Gathering *gathering = context;
    const Lender *lender = gathering->lender;
    while (message_left(message) > 0) {
        SpoolRun **run = field_at(gathering->runs, message_get_number(message));
        Piece piece = {.fd = PIECE_IS_LOAN};
        MESSAGE_GET(message, piece.loan);
        if (!gathering->joins) {
            g_clear_pointer(run, spool_run_free);
        }
        *run = *run ? *run : g_array_new(FALSE, FALSE, sizeof piece);
        if (rank == ranks_own(lender->ranks)) {
            const SpoolRun *own = lender->runs->pdata[piece.loan.number];
            g_array_append_vals(*run, own->data, own->len);
        } else {
            g_array_append_val(*run, piece);
        }
    }
}

void lender_gather(Lender *lender, Fields runs, bool joins) {
    g_autoptr(GByteArray) own = g_byte_array_new();
    for (size_t i = 0; i < runs.count; i++) {
        SpoolRun **run = field_at(runs, i);
        if (!*run || run_lender(*run) >= 0 || g_hash_table_contains(lender->is_lent, *run)) {
            continue;
        }
        Loan loan = lend(lender, *run, joins);
        message_put_number(own, i);
        MESSAGE_PUT(own, loan);
        if (joins) { /* the lent one must not grow, so its pieces come back in their place */
            g_clear_pointer(run, spool_run_free);
        }
    }
    Gathering gathering = {lender, runs, joins};
    if (joins) {
        ranks_exchange_all(lender->ranks, own, take_loans, &gathering);
    } else {
        ranks_exchange(lender->ranks, own, take_loans, &gathering);
    }
}

static void ask_for_more(Borrowing *borrowing) {
    const Lender *lender = borrowing->lender;
    PieceRequest *asked = &borrowing->asked;
    asked->first += asked->count;
    asked->count = MIN(borrowing->loan.pieces - asked->first, borrowing->loan.pieces_at_once);
    borrowing->ticket = asked->count == 0 ? 0
                                          : ranks_ask(lender->ranks, borrowing->loan.rank,
                                                      lender->service, asked, sizeof *asked);
}

Borrowing *borrowing_new(const Lender *lender, Loan loan, uint32_t skipped, bool is_backwards) {
    Borrowing *borrowing = g_new(Borrowing, 1);
    *borrowing =
        (Borrowing){lender, loan, .asked = {loan.number, skipped, .is_backwards = is_backwards}};
    ask_for_more(borrowing);
    return borrowing;
}

static void take_batch(Borrowing *borrowing) {
    g_clear_pointer(&borrowing->batch, g_byte_array_unref);
    if (borrowing->ticket != 0) {
        borrowing->batch = ranks_await(borrowing->lender->ranks, borrowing->ticket);
        borrowing->unread = message_open(borrowing->batch);
    }
}

void borrowing_free(Borrowing *borrowing) {
    take_batch(borrowing);
    g_clear_pointer(&borrowing->batch, g_byte_array_unref);
    g_free(borrowing);
}

const uint8_t *borrowing_next(Borrowing *borrowing, Piece *piece) {
    ByteReader *unread = &borrowing->unread;
    if (message_left(unread) <= SLACK_BYTES) {
        if (borrowing->ticket == 0) {
            return NULL;
        }
        take_batch(borrowing);
        if (message_left(unread) == 0) { /* the lender has failed, which ends all ranks */
            ranks_await(borrowing->lender->ranks, 0);
        }
        ask_for_more(borrowing);
    }
    MESSAGE_GET(unread, *piece);
    unread->next += piece->stored_size;
    return unread->next - piece->stored_size;
}
