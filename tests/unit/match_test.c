/* Which send meets which receive. */
#include "tests/unit/scripted_trace.h"

typedef struct {
    const char *name;
    const char *script;
    const char *pairs;     /* send and receive time */
    const char *unmatched; /* time */
} Case;

static const Case CASES[] = {
    {"in-order", "0 send 1 8; 1 send 1 8; at 1; 5 receive 0 8; 6 receive 0 8", "0>5, 1>6", ""},
    {"by-channel", "0 send 2 8; at 1; 1 send 2 8; at 2; 5 receive 1 8; 6 receive 0 8", "0>6, 1>5",
     ""},
    {"by-posting-order",
     "0 send 1 8; 1 send 1 8; at 1; 2 post 7; 3 post 9; 5 receive 0 8 9; 6 receive 0 8 7",
     "0>6, 1>5", ""},
    {"to-self", "0 send 0 8; 1 receive 0 8", "0>1", ""},
    {"last-receive-missing", "0 send 1 8; 1 send 1 8; at 1; 5 receive 0 8", "0>5", "1"},
    {"size-tells-missing-receive",
     "0 send 1 8; 1 send 1 16; 2 send 1 24; at 1; 5 receive 0 8; 6 receive 0 24", "0>5, 2>6", "1"},
    {"size-tells-missing-send", "0 send 1 16; at 1; 5 receive 0 8; 6 receive 0 16", "0>6", "5"},
    {"buffer-sizes-tell-nothing", "0 send 1 8; 1 send 1 16; at 1; 5 receive 0 99", "0>5", "1"},
    {"request-tells-missing-receive",
     "0 send 1 8; 1 send 1 8; 2 send 1 8; at 1; 3 post 1; 3 post 2; 3 post 3;"
     "5 receive 0 8 1; 6 receive 0 8 3",
     "0>5, 2>6", "1"},
    {"lost-receive-takes-only-lost-sends",
     "0 send 1 8 4; 1 send 1 8; 2 send 1 8 4; 3 send 1 8; at 1; 0 post 1; 0 post 2;"
     "5 receive 0 8; 6 post 1; 6 post 2; 7 receive 0 8",
     "1>5, 3>7", "0, 2"},
    {"cancelled", "0 send 1 8 4; 1 cancel 4; 2 send 1 8; at 1; 0 post 1; 1 cancel 1; 5 receive 0 8",
     "2>5", ""},
    {"unknown-peer", "0 send -1 8; at 1; 5 receive -1 8", "", "0, 5"},
};

static void test_case(gconstpointer data) {
    const Case *expected = data;
    g_autoptr(sqlite3) db = scripted_trace(expected->script);
    assert_selects(db, "SELECT send_ns || '>' || receive_ns FROM messages", expected->pairs);
    assert_selects(db, "SELECT time_ns FROM unmatched_messages", expected->unmatched);
    assert_selects(
        db, "SELECT total(count) = (SELECT count(*) FROM unmatched_messages) FROM findings", "1");
}

static void test_backward_messages_are_counted(void) {
    g_autoptr(sqlite3) db =
        scripted_trace("3 send 1 8; 4 send 1 8; at 1; 0 receive 0 8; 4 receive 0 8");
    assert_selects(db, FINDINGS, "backward_message 1");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *path = g_strconcat("/match/", CASES[i].name, NULL);
        g_test_add_data_func(path, &CASES[i], test_case);
    }
    g_test_add_func("/match/backward-messages-are-counted", test_backward_messages_are_counted);
    return g_test_run();
}
