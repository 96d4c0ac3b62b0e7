/* What an object's tags say about its names, its kind and its whereabouts. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Returns the tag's value if it is fit to show: one line, neither empty nor very long. */
const char *tags_text(const char *const *tags, const char *key);

/* Returns the name to show, or NULL. */
const char *tags_name(const char *const *tags);

/* Returns the name if the way is a road or a path that has one, or else NULL. */
const char *tags_road_name(const char *const *tags);

/* Returns the key that makes the object a place to ride to, such as "shop", or NULL. */
const char *tags_place_key(const char *const *tags);

/* Each adds to a list, which has an item on each line, whatever that list lacks. */
void list_add(GString *list, const char *item);
void list_add_names(GString *list, const char *const *tags);
void list_add_regions(GString *list, const char *const *tags);

bool list_has(const char *list, const char *item);
