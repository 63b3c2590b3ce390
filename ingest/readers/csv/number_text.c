#include "ingest/readers/csv/number_text.h"

#include <glib.h>
#include <string.h>

enum {
    GROUP_DIGITS = 3,
    LEAST_GROUP_DIGITS = 2, /* in India, before the last group */
};

/* These only ever separate thousands. */
static const char *const SPACERS[] = {" ", "'", "_", "\u00a0", "\u202f", "\u2009", "\u2019"};

static const char MINUS_SIGN[] = "\u2212";

/* The digits of a number, and the marks between them. */
typedef struct {
    size_t first_run; /* the digits before the first mark */
    size_t last_run;  /* and after the last */
    size_t count;
    char first;
    char last;
    bool has_odd_group; /* before the last mark */
    size_t run_before_last;
} Runs;

/* Returns its length, or 0 for none. A spacer becomes a space. */
static size_t read_mark(const char *text, char *mark) {
    *mark = *text;
    if (*text == '.' || *text == ',') {
        return 1;
    }
    *mark = ' ';
    for (size_t i = 0; *text && i < G_N_ELEMENTS(SPACERS); i++) {
        if (g_str_has_prefix(text, SPACERS[i])) {
            return strlen(SPACERS[i]);
        }
    }
    return 0;
}

static const char *copy_digits(NumberText *number, const char *cell, size_t *count) {
    const char *start = cell;
    while (*cell >= '0' && *cell <= '9') {
        number->text[number->length++] = *cell++;
    }
    *count = (size_t)(cell - start);
    return cell;
}

static const char *copy_runs(NumberText *number, const char *cell, Runs *runs) {
    cell = copy_digits(number, cell, &runs->first_run);
    char mark = 0;
    for (size_t size; (size = read_mark(cell, &mark)) > 0; runs->count++) {
        if (runs->count == 0) {
            runs->first = mark;
        } else {
            runs->has_odd_group |= runs->last != runs->first || runs->last_run > GROUP_DIGITS ||
                                   runs->last_run < LEAST_GROUP_DIGITS;
        }
        runs->last = mark;
        runs->run_before_last = runs->last_run;
        cell = copy_digits(number, cell + size, &runs->last_run);
    }
    return cell;
}

static Marks marks_of(char mark) {
    return (mark == '.' ? MARK_POINT : 0) | (mark == ',' ? MARK_COMMA : 0);
}

static void insert_point(NumberText *number, size_t decimals) {
    char *place = number->text + number->length++ - decimals;
    memmove(place + 1, place, decimals);
    *place = '.';
}

/* Returns false if the marks make no sense, as in a date. */
static bool interpret_marks(NumberText *number, const Runs *runs, bool may_lead_groups) {
    bool ends_in_group = may_lead_groups && runs->last_run == GROUP_DIGITS;
    Marks last = marks_of(runs->last);
    if (last == 0 || (runs->count > 1 && runs->last == runs->first)) {
        number->shown = last == 0 ? 0 : last ^ BOTH_MARKS;
        return ends_in_group && !runs->has_odd_group && runs->last == runs->first;
    }
    insert_point(number, runs->last_run);
    if (runs->count == 1 && ends_in_group) {
        number->doubtful = last;
        return true;
    }
    number->shown = last;
    return runs->count == 1 ||
           (may_lead_groups && !runs->has_odd_group && runs->run_before_last == GROUP_DIGITS);
}

static const char *copy_sign(NumberText *number, const char *cell) {
    if (*cell == MINUS_SIGN[0] && g_str_has_prefix(cell, MINUS_SIGN)) {
        number->text[number->length++] = '-';
        return cell + strlen(MINUS_SIGN);
    }
    if (*cell == '-' || *cell == '+') {
        number->text[number->length++] = *cell++;
    }
    return cell;
}

bool number_text_read(NumberText *number, const char *cell) {
    if (strlen(cell) >= MAX_NUMBER_BYTES) {
        return false;
    }
    number->length = number->shown = number->doubtful = 0;
    /* People keep a spreadsheet from rounding with '123 or ="123". */
    bool is_formula = cell[0] == '=' && cell[1] == '"';
    cell = copy_sign(number, cell + (is_formula ? strlen("=\"") : *cell == '\''));
    bool starts_with_zero = *cell == '0';
    Runs runs = {0};
    cell = copy_runs(number, cell, &runs);
    bool has_exponent = *cell && strchr("eEdD", *cell); /* Fortran writes D */
    bool may_lead_groups =
        runs.first_run > 0 && runs.first_run <= GROUP_DIGITS && !starts_with_zero && !has_exponent;
    if (runs.first_run + runs.last_run == 0 ||
        (runs.count > 0 && !interpret_marks(number, &runs, may_lead_groups))) {
        return false;
    }
    size_t exponent_digits = 0;
    if (has_exponent) {
        number->text[number->length++] = 'e';
        cell = copy_digits(number, copy_sign(number, cell + 1), &exponent_digits);
    }
    number->text[number->length] = '\0';
    return has_exponent == (exponent_digits > 0) && g_str_equal(cell, is_formula ? "\"" : "");
}

void number_text_settle(NumberText *number, Marks decimal_mark) {
    if (decimal_mark != number->doubtful) {
        char *point = number->text + --number->length - GROUP_DIGITS;
        memmove(point, point + 1, GROUP_DIGITS + 1);
    }
}
