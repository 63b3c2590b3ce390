/* The earliest of a fixed number of players, each of which has one time. A change replays only the
 * player's own matches. Their places are known beforehand, which makes it faster than a heap. */
#pragma once

#include "ingest/base/time_heap.h"

typedef struct {
    Timed *winners; /* of the matches, from the final at 1; the players follow */
    size_t players;
} Tournament;

/* All times are INT64_MAX at first. g_free the winners. */
static inline Tournament tournament_new(size_t players) {
    Tournament tournament = {g_new0(Timed, 2 * players), players};
    for (size_t i = 0; i < 2 * players; i++) {
        tournament.winners[i] = (Timed){.time = INT64_MAX};
    }
    return tournament;
}

static inline void tournament_set(Tournament tournament, size_t player, int64_t time) {
    Timed winner = {time, player};
    size_t place = tournament.players + player;
    for (; place > 1; place /= 2) {
        tournament.winners[place] = winner;
        Timed rival = tournament.winners[place ^ 1];
        bool is_beaten = timed_precedes(rival, winner);
        winner.time = is_beaten ? rival.time : winner.time;
        winner.what = is_beaten ? rival.what : winner.what;
    }
    tournament.winners[place] = winner;
}

/* `what` is the player. */
static inline Timed tournament_winner(Tournament tournament) {
    return tournament.winners[1];
}
