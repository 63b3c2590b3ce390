#include "server/query/metrics/across.h"

#include <math.h>

void tally_add(Tally *tally, Across across, const Reading *reading) {
    tally->integral += reading->mean * reading->known_ns;
    tally->known_ns += reading->known_ns;
    bool is_first = tally->count++ == 0;
    if (is_first || across == ACROSS_SUM) {
        tally->min += reading->min;
        tally->max += reading->max;
    } else {
        tally->min = MIN(tally->min, reading->min);
        tally->max = MAX(tally->max, reading->max);
    }
    if (is_first || across == ACROSS_SUM || across == ACROSS_MEAN) {
        tally->means += reading->mean;
    } else if (across == ACROSS_MIN) {
        tally->means = MIN(tally->means, reading->mean);
    } else {
        tally->means = MAX(tally->means, reading->mean);
    }
}

/* A location adds to a sum only while it is known: threads that live one after the other must not
 * count as if they ran at once. */
static Reading sum_of(const Tally *tally, double bin_ns) {
    double known_ns = MIN(tally->known_ns, bin_ns);
    double mean = known_ns > 0 ? tally->integral / known_ns : tally->means;
    return (Reading){MIN(tally->min, mean), MAX(tally->max, mean), mean, known_ns};
}

Reading tally_result(const Tally *tally, Across across, double bin_ns) {
    if (tally->count == 0) {
        return (Reading){NAN, NAN, NAN, 0};
    }
    if (across == ACROSS_SUM) {
        return sum_of(tally, bin_ns);
    }
    double mean = tally->means;
    if (across == ACROSS_MEAN) {
        mean = tally->known_ns > 0 ? tally->integral / tally->known_ns : mean / tally->count;
    }
    return (Reading){tally->min, tally->max, CLAMP(mean, tally->min, tally->max),
                     tally->known_ns / tally->count};
}
