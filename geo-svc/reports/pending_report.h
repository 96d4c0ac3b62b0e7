/* The state of a request that is handling a location report. */
#pragma once

#include "core/reports/report.h"
#include "core/trails/trail.h"
#include "io/request.h"

enum relocation_outcome {
    RELOCATION_DONE,        /* the report can be answered with its `work` */
    RELOCATION_STORE_AGAIN, /* the fix has to be stored once more, and the relocation repeated */
    RELOCATION_LACKS_STATE, /* the report has to wait for the driver's state */
};
typedef struct next (*relocation_step)(struct request *request, enum relocation_outcome outcome);

/* What relocation.c keeps between its steps. */
struct relocation {
    const char *area;  /* that has the newest fix met so far */
    int64_t at_ms;     /* the time of that fix */
    const char *rival; /* another area that may have a record of the driver */
    int home_visits;   /* how often this report has been to the driver's home */
    bool knows_work;   /* as of the last visit */
    relocation_step then;
};

/* `ended` says when the driver's last trips ran. It is gone once the step returns. */
typedef struct next (*home_step)(struct request *request, const char *work,
                                 const struct span *ended, size_t ended_count);

struct pending_report {
    struct report report;
    const char *area; /* of the newest fix; NULL if no fix was accepted */
    const char *work; /* the driver's offers and trips, as work_format() gives them */
    bool from_tracker;

    /* The rest is used only off the usual path. */
    struct relocation relocation;
    int64_t record_version; /* of an unsettled record's state, if that can be believed; else 0 */
    int64_t
        waits_until_ms; /* for the driver's state, by the steady clock; 0 until it first waits */
    home_step on_home;
    const char *idle_in; /* the interned area of an idle driver whose report has no fix */
};
