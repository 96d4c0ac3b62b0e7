/* Moves a driver's home to a new area, takes them out of the old one, and brings their state along.
 *
 * The fix has been stored already, in an unsettled record that no search sees. No state can be
 * missed: one that trip-svc sends before home has moved is read from home here, and one that it
 * sends afterwards finds the record. If any step is cut short, the record stays unsettled and the
 * next report comes this way again.
 *
 * Reports of one driver may race through several areas, and still leave a single record with the
 * newest fix. That holds because an older fix never removes a record, and because whoever does
 * remove one checks with home again. */
#include "reports/relocation.h"

#include "drivers/areas.h"
#include "drivers/epoch.h"
#include "io/process/loop.h"
#include "states/homes.h"
#include "store/store.h"

/* A border crossing takes three visits, and six racing reports take up to ten each. */
enum { HOME_VISITS_MAX = 16 };

/* A fix that is dated a millisecond later to win a tie waits until that time has surely come. It
 * would otherwise outrank the next undated fix on the driver's link. */
enum { TIE_PAUSE_MS = 5 };

static struct next await_home_move(struct request *request);
static struct next await_rival(struct request *request);

static struct relocation *relocation_of(const struct request *request)
{
    return &((struct pending_report *)request->state)->relocation;
}

static struct next relocation_end(struct request *request)
{
    const struct relocation *relocation = relocation_of(request);
    return relocation->then(request,
                            relocation->knows_work ? RELOCATION_DONE : RELOCATION_LACKS_STATE);
}

static void relocation_on_tie_paused(evutil_socket_t unused, short events, void *request)
{
    relocation_of(request)->then(request, RELOCATION_STORE_AGAIN);
}

/* If the rival area has the newer fix, the two change roles: this one gives up the driver. */
static struct next relocation_on_rival(struct request *request, const int64_t *kept_ms)
{
    struct pending_report *pending = request->state;
    struct relocation *relocation = &pending->relocation;
    if (*kept_ms == UNREACHED)
        epoch_note_missed_write(); /* the rival still has its record */
    if (*kept_ms <= 0)
        return await_home_move(request);
    /* As within one area, a fix replaces an earlier report's fix of the same time. */
    if (*kept_ms == pending->report.newest.at_ms && relocation->home_visits == 1) {
        pending->report.newest.at_ms++;
        timer_once(TIE_PAUSE_MS, relocation_on_tie_paused, request);
        return request_wait(request);
    }
    report_outranked(&pending->report);
    const char *loser = relocation->area;
    relocation->area = relocation->rival;
    relocation->at_ms = *kept_ms;
    relocation->rival = loser;
    return await_rival(request);
}

/* Takes the driver out of the rival area, unless its fix is newer. The areas' names decide a tie,
 * since two reports could otherwise take turns for ever. */
static struct next await_rival(struct request *request)
{
    const struct relocation *relocation = relocation_of(request);
    bool loses_tie = strcmp(relocation->area, relocation->rival) < 0;
    struct removal removal = { relocation->rival, request->caller.id,
                               relocation->at_ms - loses_tie };
    return store_records_remove(request, &removal, 1, relocation_on_rival);
}

/* The record may have gone meanwhile, as when its fix is dated ahead and so outranks no other. */
static struct next relocation_on_settled(struct request *request, const int64_t *is_absent)
{
    return *is_absent > 0 ? relocation_of(request)->then(request, RELOCATION_STORE_AGAIN)
                          : relocation_end(request);
}

static const struct state_update *update_new(struct request *request, struct driver_state state,
                                             const char *work)
{
    struct state_update *update = ARENA_NEW(&request->arena, struct state_update, 1);
    *update = (struct state_update){ request->caller.id, state, work,
                                     .area = relocation_of(request)->area };
    return update;
}

/* While home's shard is down, the driver is served from the record alone, which stays unsettled. */
static struct next relocation_without_home(struct request *request,
                                           const struct driver_lookup *driver)
{
    struct pending_report *pending = request->state;
    bool record_has_state = pending->record_version > 0;
    pending->relocation.knows_work = record_has_state || driver_has_default_state(driver);
    if (record_has_state || !pending->relocation.knows_work)
        return relocation_end(request);
    return store_states_apply_unsettled(request, update_new(request, default_state, ""), 1,
                                        relocation_end);
}

static struct next relocation_on_home(struct request *request, const struct driver_lookup *driver)
{
    struct pending_report *pending = request->state;
    struct relocation *relocation = &pending->relocation;
    const struct home *home = &driver->home;
    if (home->is_unreached)
        return relocation_without_home(request, driver);
    if (!home->exists)
        return request_fail(request, PROBLEM_internal_error, "a home key is damaged");
    /* A home that was out of reach has missed the states that went straight to the record. */
    bool is_behind = home->state.version < pending->record_version;
    relocation->knows_work = is_behind || home_is_current(driver, request->caller.id);
    if (!is_behind)
        pending->work = home->work;

    /* Even if home has just moved, another report may have reached the old area since. */
    if (*home->area && strcmp(home->area, relocation->area) != 0) {
        relocation->rival = home->area;
        return await_rival(request);
    }
    if (is_behind || !relocation->knows_work)
        return relocation_end(request);
    return store_states_apply(request, update_new(request, home->state, home->work), 1, NULL,
                              relocation_on_settled);
}

/* Home moves only if it names no area, or the one that has just given up the driver. */
static struct next await_home_move(struct request *request)
{
    struct pending_report *pending = request->state;
    struct relocation *relocation = &pending->relocation;
    if (relocation->home_visits++ == HOME_VISITS_MAX)
        return relocation_end(request);
    const char *new_area = area_note(pending->area, true) ? pending->area : NULL;
    return store_home_move(request, request->caller.id, relocation->area, relocation->rival,
                           new_area, relocation_on_home);
}

struct next await_relocation(struct request *request, relocation_step then)
{
    struct pending_report *pending = request->state;
    pending->relocation.area = pending->area;
    pending->relocation.at_ms = pending->report.newest.at_ms;
    pending->relocation.rival = "";
    pending->relocation.then = then;
    return await_home_move(request);
}
