/* Runs the postfix steps of a parsed expression on a stack. */
#include "server/query/metrics/expression.h"

#include <math.h>

double step_apply(StepKind kind, double left, double right) {
    switch (kind) {
    case STEP_ADD:
        return left + right;
    case STEP_SUBTRACT:
        return left - right;
    case STEP_MULTIPLY:
        return left * right;
    default:
        return left / right;
    }
}

double expression_evaluate(const Expression *expression, const double *terms) {
    double below[EXPRESSION_MAX_STACK];
    int height = 0;
    double top = NAN;
    for (guint i = 0; i < expression->steps->len; i++) {
        const Step *step = &g_array_index(expression->steps, Step, i);
        if (step->kind == STEP_NUMBER || step->kind == STEP_TERM) {
            below[height++] = top;
            top = step->kind == STEP_TERM ? terms[step->term] : step->number;
        } else {
            g_assert(height > 0);
            top = step_apply(step->kind, below[--height], top);
        }
        if (!isfinite(top)) {
            return NAN;
        }
    }
    return top;
}

bool expression_is_ratio(const Expression *expression) {
    bool holds_term[EXPRESSION_MAX_STACK];
    int height = 0;
    for (guint i = 0; i < expression->steps->len; i++) {
        StepKind kind = g_array_index(expression->steps, Step, i).kind;
        if (kind == STEP_NUMBER || kind == STEP_TERM) {
            holds_term[height++] = kind == STEP_TERM;
            continue;
        }
        g_assert(height > 1);
        height--;
        if (kind == STEP_DIVIDE && holds_term[height]) {
            return true;
        }
        holds_term[height - 1] |= holds_term[height];
    }
    return false;
}
