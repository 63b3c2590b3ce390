/* A transfer is coded as varints: its start, as a step from the one before; its bytes, above a bit
 * that says whether it is one message; and if not, its length and count. */
#include "schema/transfers.h"

enum {
    MAX_TRANSFER_BYTES = 4 * VARINT_MAX_BYTES
};

static const uint64_t MAX_TIME = (uint64_t)1 << 60;

static int64_t bytes_before(const Transfer *transfer, int64_t time) {
    __extension__ typedef __int128 Product;
    int64_t passed = time - transfer->from;
    int64_t length = transfer->to - transfer->from;
    if (passed <= 0 || length <= 1 || passed == length) {
        return passed <= 0 ? 0 : transfer->bytes;
    }
    return (int64_t)((Product)transfer->bytes * passed / length);
}

Transfer transfer_part(const Transfer *transfer, int64_t from, int64_t to) {
    Transfer part = {.from = MAX(from, transfer->from), .to = MIN(to, transfer->to)};
    part.count = part.from == transfer->from ? transfer->count : 0;
    part.bytes = bytes_before(transfer, part.to) - bytes_before(transfer, part.from);
    return part;
}

int transfer_run_bucket_bits(const Transfer *run) {
    int bits = 0;
    while (((run->to - 1) >> bits) - (run->from >> bits) >= TRANSFER_RUN_BUCKETS) {
        bits++;
    }
    return bits;
}

void transfers_encode(GByteArray *out, const Transfer *transfers, size_t count) {
    guint start = out->len;
    g_byte_array_set_size(out, start + (guint)count * MAX_TRANSFER_BYTES);
    uint8_t *next = out->data + start;
    int64_t previous = 0;
    for (const Transfer *transfer = transfers; transfer < transfers + count; transfer++) {
        int64_t step = transfer->from - previous;
        int64_t length = transfer->to - transfer->from;
        bool is_message = length == 1 && transfer->count == 1;
        next = varint_put(next, (uint64_t)ABS(step) << 1 | (step < 0));
        next = varint_put(next, (uint64_t)transfer->bytes << 1 | is_message);
        if (!is_message) {
            next = varint_put(varint_put(next, (uint64_t)length), (uint64_t)transfer->count);
        }
        previous = transfer->from;
    }
    g_byte_array_set_size(out, (guint)(next - out->data));
}

bool transfer_decode(ByteReader *reader, Transfer *transfer) {
    if (reader->next == reader->end) {
        return false;
    }
    uint64_t step = varint_get(reader);
    uint64_t from = (uint64_t)transfer->from + (step & 1 ? -(step >> 1) : step >> 1);
    uint64_t bytes = varint_get(reader);
    bool is_message = bytes & 1;
    uint64_t length = is_message ? 1 : varint_get(reader);
    uint64_t count = is_message ? 1 : varint_get(reader);
    reader->failed |=
        from > MAX_TIME || length == 0 || length > MAX_TIME || count > TRANSFER_RUN_ROWS;
    *transfer =
        (Transfer){(int64_t)from, (int64_t)(from + length), (int64_t)count, (int64_t)(bytes >> 1)};
    return !reader->failed;
}
