/* Keeps the nodes in the box, then the ways that use them, and then the relations of either. */
#include "map-import/osm/extract.h"

#include <errno.h>
#include <glib/gstdio.h>

struct cutting {
    struct extract *extract;
    enum osm_kind kind;
    void (*on_progress)(double share);
};

const char *osm_tag(const char *const *tags, const char *key)
{
    for (; *tags; tags += 2)
        if (tags[0][0] == key[0] && strcmp(tags[0], key) == 0)
            return tags[1];
    return NULL;
}

bool osm_value_is(const char *value, const char *words)
{
    size_t length = value ? strlen(value) : 0;
    for (const char *word = words; length > 0 && *word; word += strspn(word, " ")) {
        size_t word_length = strcspn(word, " ");
        if (word_length == length && memcmp(word, value, length) == 0)
            return true;
        word += word_length;
    }
    return false;
}

static int id_compare(const void *one, const void *other)
{
    int64_t id = *(const int64_t *)one, other_id = *(const int64_t *)other;
    return (id > other_id) - (id < other_id);
}

/* Of objects with one id, as in files that were joined, the last is kept. */
static void objects_sort(GArray *objects)
{
    size_t size = g_array_get_element_size(objects), kept = 0;
    g_array_sort(objects, id_compare);
    for (size_t i = 0; i < objects->len; i++) {
        const char *object = objects->data + i * size;
        if (i + 1 == objects->len || id_compare(object, object + size) != 0)
            memmove(objects->data + kept++ * size, object, size);
    }
    g_array_set_size(objects, kept);
}

static uint32_t extract_find(const struct extract *extract, const struct osm_reference *reference)
{
    GArray *objects = reference->kind == OSM_NODE ? extract->nodes : extract->ways;
    guint index = 0;
    return reference->kind != OSM_RELATION &&
                   g_array_binary_search(objects, &reference->id, id_compare, &index)
               ? index
               : OSM_MISSING;
}

static void *extract_own(struct extract *extract, void *list)
{
    g_ptr_array_add(extract->lists, list);
    return list;
}

static const char *extract_keep_text(struct extract *extract, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_string_chunk_insert_const(extract->texts, valid);
}

static const char *const *extract_keep_tags(struct extract *extract, const char *const *tags)
{
    static const char *const none[] = { NULL };
    if (!*tags)
        return none;
    const char **kept = g_new0(const char *, g_strv_length((char **)tags) + 1);
    for (size_t i = 0; tags[i]; i++)
        kept[i] = extract_keep_text(extract, tags[i]);
    return extract_own(extract, kept);
}

static void extract_add_node(struct extract *extract, const struct osm_object *object)
{
    if (!point_is_valid(object->point))
        return;
    struct osm_node node = { object->id, map_point_near(&extract->box, object->point) };
    map_box_add(&extract->file_box, node.at);
    if (!map_box_has(&extract->box, node.at))
        return;
    node.tags = extract_keep_tags(extract, object->tags);
    g_array_append_val(extract->nodes, node);
}

static void extract_add_way(struct extract *extract, const struct osm_object *object)
{
    g_autofree uint32_t *nodes = g_new(uint32_t, object->part_count);
    bool is_inside = false;
    for (size_t i = 0; i < object->part_count; i++) {
        nodes[i] = extract_find(extract, &object->parts[i]);
        is_inside |= nodes[i] != OSM_MISSING;
    }
    if (!is_inside)
        return;
    struct osm_way way = { object->id, extract_keep_tags(extract, object->tags),
                           extract_own(extract, g_steal_pointer(&nodes)), object->part_count };
    g_array_append_val(extract->ways, way);
}

static void extract_add_relation(struct extract *extract, const struct osm_object *object)
{
    g_autofree struct osm_member *members = g_new(struct osm_member, object->part_count);
    bool is_inside = false;
    for (size_t i = 0; i < object->part_count; i++) {
        const struct osm_reference *part = &object->parts[i];
        members[i] = (struct osm_member){ part->kind, extract_find(extract, part), part->id };
        is_inside |= members[i].index != OSM_MISSING;
    }
    if (!is_inside)
        return;
    for (size_t i = 0; i < object->part_count; i++)
        members[i].role = extract_keep_text(extract, object->parts[i].role);
    struct osm_relation relation = { object->id, extract_keep_tags(extract, object->tags),
                                     extract_own(extract, g_steal_pointer(&members)),
                                     object->part_count };
    g_array_append_val(extract->relations, relation);
}

static bool cutting_on_object(const struct osm_object *object, void *context)
{
    static void (*const adders[])(struct extract *,
                                  const struct osm_object *) = { extract_add_node, extract_add_way,
                                                                 extract_add_relation };
    const struct cutting *cutting = context;
    cutting->extract->in_file[cutting->kind]++;
    adders[cutting->kind](cutting->extract, object);
    return cutting->extract->nodes->len <= EXTRACT_NODES_MAX;
}

static void cutting_on_progress(double share, void *context)
{
    const struct cutting *cutting = context;
    if (cutting->on_progress)
        cutting->on_progress((cutting->kind + share) / OSM_KIND_COUNT);
}

/* When an Overpass server runs out of time or memory, it says so and closes the file properly. */
static bool file_ends_in_error(const char *path, size_t size)
{
    static const char remark[] = "<remark> runtime error";
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    size_t tail = MIN(size, 1024);
    return file &&
           memmem(g_mapped_file_get_contents(file) + size - tail, tail, remark, strlen(remark));
}

static char *file_fault(const char *path)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0 || g_access(path, R_OK) != 0)
        return g_strdup_printf("cannot be read: %s", g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return g_strdup("is not an ordinary file, so it cannot be read more than once");
    if (status.st_size == 0)
        return g_strdup("is empty");
    return file_ends_in_error(path, status.st_size)
               ? g_strdup("is cut off: it ends with a server's runtime error, so download it again")
               : NULL;
}

static char *extract_explain(const struct extract *extract, const char *cause)
{
    if (strcmp(cause, OSM_NOT_A_SNAPSHOT) == 0 || strcmp(cause, OSM_NO_STREET_NODES) == 0)
        return g_strdup(cause);
    if (strstr(cause, "not supported"))
        return g_strdup_printf("is in a rare form, so rewrite it with `osmium cat` (%s)", cause);
    bool has_begun = extract->in_file[OSM_NODE] > 0 || strstr(cause, "PBF");
    return g_strdup_printf(has_begun ? "is cut off or damaged, so download it again (%s)"
                                     : "is cut off, or is not an OpenStreetMap file in the "
                                       ".osm.pbf or .osm format (%s)",
                           cause);
}

static char *extract_fill(struct extract *extract, void (*on_progress)(double))
{
    GArray *arrays[] = { extract->nodes, extract->ways, extract->relations };
    for (enum osm_kind kind = OSM_NODE; kind < OSM_KIND_COUNT; kind++) {
        struct cutting cutting = { extract, kind, on_progress };
        g_autofree char *cause =
            osm_read(extract->path, &(struct osm_reading){ kind, cutting_on_object,
                                                           cutting_on_progress, &cutting });
        if (cause)
            return extract_explain(extract, cause);
        if (extract->nodes->len > EXTRACT_NODES_MAX)
            return g_strdup_printf("has over %d nodes in the city and its margin",
                                   EXTRACT_NODES_MAX);
        objects_sort(arrays[kind]);
    }
    return NULL;
}

struct extract *extract_read(const char *path, struct map_box box, void (*on_progress)(double),
                             char **fault)
{
    struct extract *extract = g_new(struct extract, 1);
    *extract = (struct extract){ path,
                                 box,
                                 g_array_new(false, false, sizeof(struct osm_node)),
                                 g_array_new(false, false, sizeof(struct osm_way)),
                                 g_array_new(false, false, sizeof(struct osm_relation)),
                                 .file_box = MAP_BOX_EMPTY,
                                 .texts = g_string_chunk_new(1 << 16),
                                 .lists = g_ptr_array_new_with_free_func(g_free) };
    *fault = file_fault(path) ?: extract_fill(extract, on_progress);
    if (*fault)
        g_clear_pointer(&extract, extract_free);
    return extract;
}

void extract_free(struct extract *extract)
{
    g_array_unref(extract->nodes);
    g_array_unref(extract->ways);
    g_array_unref(extract->relations);
    g_string_chunk_free(extract->texts);
    g_ptr_array_unref(extract->lists);
    g_free(extract);
}
