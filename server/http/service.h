/* What all requests share. */
#pragma once

#include "server/jobs/workers.h"
#include "server/owners/quota.h"
#include "server/settings/settings.h"
#include "server/upkeep/keeper.h"

typedef struct {
    const Settings *settings;
    const Library *library;
    const char *listen_url; /* http://HOST:PORT */
    Census *census;
    Quotas quotas;
    Keeper *keeper;
    Workers *workers;
    GThreadPool *query_pool; /* while the daemon runs */
    GCancellable *stopping;  /* cancelled when the requests' grace is over */
} Service;
