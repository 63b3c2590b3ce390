/* What all requests share. */
#pragma once

#include "server/library/library.h"
#include "server/library/workers.h"
#include "server/settings.h"

typedef struct {
    const Settings *settings;
    const Library *library;
    const char *listen_url; /* http://HOST:PORT */
    Workers *workers;
    GThreadPool *query_pool; /* while the daemon runs */
    GCancellable *stopping;
} Service;
