/* Works out the unit of an expression from those of its terms. */
#pragma once

#include "server/query/metrics/expression.h"

typedef struct {
    const char *symbol; /* such as "J"; "" for a plain number */
    bool is_per_second;
} TermUnit;

/* New text, such as "J/s", "%" or "1e+09 #/s". It is empty for a plain ratio, and where unlike
 * things are added. */
char *expression_unit(const Expression *expression, const TermUnit *terms);
