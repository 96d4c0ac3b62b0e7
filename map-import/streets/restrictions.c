/* Reads turn restrictions. Each names a way that cars come from, a node or some ways that they go
 * via, and a way that they go to. That is traced as a run of lanes. A "no" bans the run, and an
 * "only" bans every departure from it. */
#include "map-import/streets/draft.h"

/* Real restrictions have a few members, and pass a few junctions. */
enum { MEMBERS_MAX = 32, RUN_LANES_MAX = 100, TRIES_MAX = 2000 };

struct restriction {
    const struct draft *draft;
    uint32_t via_node; /* or OSM_MISSING */
    uint32_t via_ways[MEMBERS_MAX], via_count;
    uint32_t to_way;

    uint32_t run[RUN_LANES_MAX], found[RUN_LANES_MAX];
    size_t found_length, found_count, tries;
};

static bool run_has_way(const struct restriction *restriction, size_t length, uint32_t way)
{
    for (size_t i = 1; i < length; i++)
        if (lane_segment(restriction->draft, restriction->run[i])->way == way)
            return true;
    return false;
}

static bool run_may_end(const struct restriction *restriction, size_t length, uint32_t lane)
{
    const struct draft *draft = restriction->draft;
    uint32_t from = restriction->run[0];
    if (lane_segment(draft, lane)->way != restriction->to_way)
        return false;
    for (size_t i = 0; i < restriction->via_count; i++)
        if (!run_has_way(restriction, length, restriction->via_ways[i]))
            return false;
    if (restriction->via_count > 0)
        return true;
    /* From a way to itself means turning round. */
    return lane_node(draft, lane, 0) == restriction->via_node &&
           (lane_segment(draft, from)->way != restriction->to_way || lane == lane_reversed(from));
}

static bool run_may_go_via(const struct restriction *restriction, size_t length, uint32_t lane)
{
    for (size_t i = 0; i < length; i++)
        if (restriction->run[i] / 2 == lane / 2)
            return false;
    for (size_t i = 0; i < restriction->via_count; i++)
        if (restriction->via_ways[i] == lane_segment(restriction->draft, lane)->way)
            return true;
    return false;
}

/* Tries every way of going on, since files list the via ways in any order. */
static void run_extend(struct restriction *restriction, size_t length)
{
    const struct draft *draft = restriction->draft;
    if (length == RUN_LANES_MAX || ++restriction->tries > TRIES_MAX)
        return;
    FOR_EACH_IN_GROUP (lane, &draft->exits, lane_last_node(draft, restriction->run[length - 1])) {
        restriction->run[length] = *lane;
        if (run_may_end(restriction, length, *lane)) {
            memcpy(restriction->found, restriction->run, sizeof restriction->run);
            restriction->found_length = length + 1;
            restriction->found_count++;
        } else if (run_may_go_via(restriction, length, *lane)) {
            run_extend(restriction, length + 1);
        }
    }
}

/* Returns false unless exactly one run fits, as there is no telling which of several is meant. */
static bool restriction_trace(struct restriction *restriction, uint32_t from_way, uint32_t to_way)
{
    restriction->to_way = to_way;
    restriction->found_count = restriction->tries = 0;
    FOR_EACH_IN_GROUP (segment, &restriction->draft->way_segments, from_way)
        for (uint32_t lane = 2 * *segment; lane < 2 * *segment + 2; lane++) {
            restriction->run[0] = lane;
            if (lane_access(restriction->draft, lane) != ACCESS_CLOSED)
                run_extend(restriction, 1);
        }
    return restriction->found_count == 1;
}

static void bans_add(const struct draft *draft, const uint32_t *run, size_t length)
{
    g_hash_table_add(draft->bans, g_bytes_new(run, length * sizeof *run));
}

static void bans_add_departures(const struct draft *draft, uint32_t *run, size_t length)
{
    for (size_t at = 1; at < length; at++) {
        uint32_t required = run[at];
        FOR_EACH_IN_GROUP (other, &draft->exits, lane_node(draft, required, 0)) {
            run[at] = *other;
            if (*other != required)
                bans_add(draft, run, at + 1);
        }
        run[at] = required;
    }
}

static bool member_is_way(const struct osm_member *member, const char *role)
{
    return member->kind == OSM_WAY && member->index != OSM_MISSING &&
           strcmp(member->role, role) == 0;
}

/* Returns false if the file lacks one of them. */
static bool restriction_read_vias(struct restriction *restriction,
                                  const struct osm_relation *relation)
{
    for (size_t i = 0; i < relation->member_count; i++) {
        const struct osm_member *member = &relation->members[i];
        if (member_is_way(member, "via"))
            restriction->via_ways[restriction->via_count++] = member->index;
        else if (strcmp(member->role, "via") == 0 && member->index == OSM_MISSING)
            return false;
        else if (strcmp(member->role, "via") == 0)
            restriction->via_node = member->index;
    }
    return true;
}

/* "no_entry" and "no_exit" may have several ways at one end. Returns whether any pair applied. */
static bool restriction_apply(struct restriction *restriction, const struct osm_relation *relation,
                              bool is_only)
{
    const struct osm_member *members = relation->members, *end = members + relation->member_count;
    bool applied = false;
    for (const struct osm_member *from = members; from < end; from++)
        for (const struct osm_member *to = members; to < end; to++) {
            if (!member_is_way(from, "from") || !member_is_way(to, "to") ||
                !restriction_trace(restriction, from->index, to->index))
                continue;
            if (is_only)
                bans_add_departures(restriction->draft, restriction->found,
                                    restriction->found_length);
            else
                bans_add(restriction->draft, restriction->found, restriction->found_length);
            applied = true;
        }
    return applied;
}

/* Returns the value that holds for cars at all times, such as "no_left_turn", or NULL. */
static const char *restriction_value(const char *const *tags)
{
    g_autofree char *excepted = g_strdelimit(g_strdup(osm_tag(tags, "except") ?: ""), ";,", ' ');
    if (osm_value_is("motorcar", excepted) || osm_value_is("motor_vehicle", excepted))
        return NULL;
    const char *value = osm_tag(tags, "restriction:motorcar")
                            ?: osm_tag(tags, "restriction:motor_vehicle")
                                   ?: osm_tag(tags, "restriction:vehicle") ?: osm_tag(tags, "restriction");
    bool is_known = value && (g_str_has_prefix(value, "no_") || g_str_has_prefix(value, "only_"));
    return is_known && !g_str_has_suffix(value, "_on_red") ? value : NULL;
}

static void relation_add_bans(struct draft *draft, const struct osm_relation *relation)
{
    const char *value = restriction_value(relation->tags);
    struct restriction restriction = { draft, OSM_MISSING };
    struct draft_tally *tally = &draft->tally;
    if (!value && osm_tag(relation->tags, "restriction:conditional")) {
        tally->timed_restrictions++;
    } else if (!value) {
        tally->foreign_restrictions++;
    } else if (relation->member_count <= MEMBERS_MAX &&
               restriction_read_vias(&restriction, relation) &&
               restriction_apply(&restriction, relation, g_str_has_prefix(value, "only_"))) {
        tally->restrictions++;
        tally->via_ways += restriction.via_count > 0;
    } else {
        tally->broken_restrictions++;
    }
}

void draft_add_bans(struct draft *draft)
{
    for (size_t i = 0; i < draft->extract->relations->len; i++) {
        const struct osm_relation *relation = extract_relation(draft->extract, i);
        if (osm_value_is(osm_tag(relation->tags, "type"),
                         "restriction restriction:motorcar restriction:motor_vehicle"))
            relation_add_bans(draft, relation);
    }
}
