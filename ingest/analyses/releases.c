#include "ingest/analyses/releases.h"

static const Arrival NO_ARRIVAL = {INT64_MIN, NO_ID};

void releases_clear(Releases *releases) {
    g_free(releases->of_part.items);
    g_free(releases->sorted.items);
}

/* Of equal times, the lowest location counts as the latest. */
static inline bool is_later(Arrival a, Arrival b) {
    return a.ns > b.ns || (a.ns == b.ns && a.location < b.location);
}

static int compare_arrivals(const void *left, const void *right) {
    const Arrival *a = left;
    const Arrival *b = right;
    return is_later(*a, *b) - is_later(*b, *a);
}

/* Returns the latest. */
static Arrival find_arrivals(Releases *releases, const Dependency *dependency) {
    Arrival latest = NO_ARRIVAL;
    for (size_t i = 0; i < dependency->count; i++) {
        const Part *part = &dependency->parts[i];
        Release *release = &releases->of_part.items[i];
        release->partner = NO_ID;
        release->arrival_ns = INT64_MAX;
        if (part->is_cause && part->arrival != NO_CALL_TIME) {
            release->arrival_ns = recording_ns(releases->recording, part->location, part->arrival);
            Arrival arrival = {release->arrival_ns, part->location};
            latest = is_later(arrival, latest) ? arrival : latest;
        }
    }
    return latest;
}

static void sort_arrivals(Releases *releases, const Dependency *dependency) {
    for (size_t i = 0; i < dependency->count; i++) {
        int64_t arrival_ns = releases->of_part.items[i].arrival_ns;
        if (arrival_ns < INT64_MAX) {
            *VECTOR_PUSH(releases->sorted) = (Arrival){arrival_ns, dependency->parts[i].location};
        }
    }
    if (releases->sorted.count > 1) {
        qsort(releases->sorted.items, releases->sorted.count, sizeof(Arrival), compare_arrivals);
    }
}

static Arrival latest_before(Releases *releases, const Dependency *dependency, int64_t time_ns) {
    if (releases->sorted.count == 0) {
        sort_arrivals(releases, dependency);
    }
    const Arrival *arrivals = releases->sorted.items;
    size_t low = 0;
    for (size_t high = releases->sorted.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (arrivals[middle].ns < time_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > 0 ? arrivals[low - 1] : NO_ARRIVAL;
}

static bool find_release(Releases *releases, const Dependency *dependency, size_t index,
                         Arrival last) {
    const Part *part = &dependency->parts[index];
    int64_t left_ns =
        G_UNLIKELY(part->completion.left == END_OF_TRACE)
            ? releases->recording->duration_ns
            : recording_ns(releases->recording, part->location, part->completion.left);
    if (dependency->is_loose && last.ns >= left_ns) {
        last = latest_before(releases, dependency, left_ns);
    }
    if (last.location == NO_ID) {
        return false;
    }
    Release *release = &releases->of_part.items[index];
    release->partner = last.location;
    release->left_ns = left_ns;
    release->entered_ns =
        recording_ns(releases->recording, part->location, part->completion.entered);
    int64_t ready_ns = last.location == part->location ? INT64_MIN : MIN(last.ns, left_ns);
    release->released_ns = MAX(release->entered_ns, ready_ns);
    return true;
}

bool releases_find(Releases *releases, const Dependency *dependency) {
    releases->of_part.count = releases->sorted.count = 0;
    (void)VECTOR_APPEND(releases->of_part, dependency->count);
    Arrival latest = find_arrivals(releases, dependency);
    bool is_any = false;
    for (size_t i = 0; i < dependency->count && latest.location != NO_ID; i++) {
        const Part *part = &dependency->parts[i];
        if (part->is_effect && part->completion.is_known) {
            is_any |= find_release(releases, dependency, i, latest);
        }
    }
    return is_any;
}
