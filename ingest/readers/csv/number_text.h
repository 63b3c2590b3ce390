/* Rewrites one number as C would print it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    MARK_POINT = 1,
    MARK_COMMA = 2,
    BOTH_MARKS = MARK_POINT | MARK_COMMA,
};

typedef unsigned Marks;

enum {
    MAX_NUMBER_BYTES = 96
};

typedef struct {
    char text[MAX_NUMBER_BYTES]; /* such as "-1234.5e3" */
    size_t length;
    Marks shown;    /* the decimal mark that the number proves, if any */
    Marks doubtful; /* its only mark, if that may also separate thousands; a point stands for it */
} NumberText;

/* Returns false if the cell holds no number. */
bool number_text_read(NumberText *number, const char *cell);

/* Decides a doubtful number. */
void number_text_settle(NumberText *number, Marks decimal_mark);
