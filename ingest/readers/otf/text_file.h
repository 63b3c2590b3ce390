/* Reads one of OTF's text files, plain or compressed, in pieces of whole lines. */
#pragma once

#include "ingest/readers/input_file.h"

typedef struct TextFile TextFile;

/* A file that can't be opened has no lines, and is not whole. */
TextFile *text_file_open(const char *path);
void text_file_close(TextFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextFile, text_file_close)

/* The next lines, without carriage returns, or NULL at the end. The caller may change them. */
char *text_file_next(TextFile *file, size_t *size);

/* After the last lines: whether the file was sound and ended with them. */
bool text_file_is_whole(const TextFile *file);

/* A file line by line, for those that we parse ourselves. */
typedef struct {
    TextFile *file;
    char *next;     /* the lines that remain of the current piece, or NULL */
    bool is_at_end; /* the latest line was the last, and had no line break */
} TextLines;

TextLines text_lines_open(const char *path);
void text_lines_clear(TextLines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TextLines, text_lines_clear)

/* The next line without its line break, or NULL at the end. The caller may change it. */
char *text_lines_next(TextLines *lines);

/* The text with which a file begins, for a probe. */
char *text_of_head(const FileHead *head);
