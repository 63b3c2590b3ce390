/* Sums that stop at the limits of 64 bits, where an error would help nobody. */
#pragma once

#include <stdint.h>

static inline void add_saturating(int64_t *sum, int64_t amount) {
    if (__builtin_add_overflow(*sum, amount, sum)) {
        *sum = amount < 0 ? INT64_MIN : INT64_MAX;
    }
}
