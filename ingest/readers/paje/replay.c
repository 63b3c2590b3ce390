#include "ingest/readers/paje/replay.h"

typedef struct {
    const Entities *entities;
    int64_t trace_end;
} Replay;

typedef struct {
    uint32_t counter;
    double value;
    bool has_changed;
} Variable;

typedef struct {
    const Entities *entities;
    Track *track;
    int64_t time; /* of the latest event */
    int64_t depth;
    uint32_t set_region;        /* of the outermost state if that was set, else NO_ID */
    GHashTable *variables;      /* by counter */
    VECTOR(Variable *) changed; /* at `time` */
} Player;

/* The updates of one instant make one sample. */
static void sample_changed_variables(Player *player) {
    for (size_t i = 0; i < player->changed.count; i++) {
        Variable *variable = player->changed.items[i];
        SampleEvent sample = {variable->counter, NO_ID, .real = variable->value};
        track_add(player->track, &(Event){EVENT_SAMPLE, player->time, .sample = sample});
        variable->has_changed = false;
    }
    player->changed.count = 0;
}

static void update_variable(Player *player, const SampleEvent *update) {
    uint32_t counter = entities_type(player->entities, update->counter)->counter;
    Variable *variable = g_hash_table_lookup(player->variables, GUINT_TO_POINTER(counter));
    if (!variable) {
        variable = g_new0(Variable, 1);
        variable->counter = counter;
        g_hash_table_insert(player->variables, GUINT_TO_POINTER(counter), variable);
    }
    variable->value = update->real + (update->location == MARK_CHANGE ? variable->value : 0);
    if (!variable->has_changed) {
        variable->has_changed = true;
        *VECTOR_PUSH(player->changed) = variable;
    }
}

static void leave_innermost(Player *player, const char *attributes) {
    Event leave = {EVENT_LEAVE, player->time, .region = NO_ID, .attributes = attributes};
    track_add(player->track, &leave);
    player->depth = MAX(player->depth - 1, 0);
    player->set_region = player->depth > 0 ? player->set_region : NO_ID;
}

static void leave_all(Player *player) {
    while (player->depth > 0) {
        leave_innermost(player, NULL);
    }
}

static void enter(Player *player, Event *event) {
    bool is_set = event->region & MARK_SET_STATE;
    event->region = entities_value(player->entities, event->region & ~MARK_SET_STATE)->region;
    if (is_set) {
        leave_all(player);
        player->set_region = event->region;
    }
    player->depth++;
    track_add(player->track, event);
}

static void play(Player *player, Event *event) {
    if (event->time != player->time) {
        sample_changed_variables(player);
        player->time = event->time;
    }
    if (event->kind == EVENT_ENTER) {
        enter(player, event);
    } else if (event->kind == EVENT_SAMPLE) {
        update_variable(player, &event->sample);
    } else if (event->kind != EVENT_LEAVE) {
        track_add(player->track, event);
    } else if (event->region != MARK_RESET) {
        leave_innermost(player, event->attributes);
    } else if (player->depth > 0) {
        leave_all(player);
    } else {
        track_add(player->track, &(Event){.kind = EVENT_OTHER, .time = event->time});
    }
}

static void translate(void *context, uint32_t location G_GNUC_UNUSED, KeptEvents *events,
                      Track *track) {
    const Replay *replay = context;
    g_autoptr(GHashTable) variables = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Player player = {replay->entities, track, .set_region = NO_ID, .variables = variables};
    for (Event event; kept_events_next(events, &event);) {
        play(&player, &event);
    }
    sample_changed_variables(&player);
    g_free(player.changed.items);
    /* States that were pushed and never popped stay open, and are reported as unfinished. */
    if (player.set_region != NO_ID) {
        track_add(track, &(Event){EVENT_LEAVE, replay->trace_end, .region = player.set_region});
    }
}

bool paje_replay(Entities *entities, int64_t trace_end, GError **error) {
    return import_translate_events(entities->import, translate, &(Replay){entities, trace_end},
                                   error);
}
