/* Turns libosmium's buffers into calls, and its exceptions into messages. */
#include <glib.h>

#include <osmium/io/bzip2_compression.hpp>
#include <osmium/io/gzip_compression.hpp>
#include <osmium/io/pbf_input.hpp>
#include <osmium/io/xml_input.hpp>
#include <osmium/osm.hpp>
#include <vector>

#include "map-import/osm/headed_file.h"
#include "map-import/osm/reader.h"

namespace
{

/* Downloads come under any name, so a file's first bytes say what it is. */
std::string file_format(const std::string &head)
{
    if (head.size() > 6 && head.compare(6, 3, "OSM") == 0)
        return "pbf";
    if (head.compare(0, 2, "\x1f\x8b") == 0)
        return "osm.gz";
    return head.compare(0, 3, "BZh") == 0 ? "osm.bz2" : "osm";
}

struct converter {
    std::vector<const char *> tags;
    std::vector<osm_reference> parts;

    void add_parts(const osmium::OSMObject &object)
    {
        if (object.type() == osmium::item_type::way)
            for (const auto &node : static_cast<const osmium::Way &>(object).nodes())
                parts.push_back({ OSM_NODE, node.ref(), "" });
        if (object.type() == osmium::item_type::relation)
            for (const auto &member : static_cast<const osmium::Relation &>(object).members())
                parts.push_back({ (osm_kind)osmium::item_type_to_nwr_index(member.type()),
                                  member.ref(), member.role() });
    }

    /* A node without a position gets one that is out of range. */
    osm_object convert(const osmium::OSMObject &object)
    {
        tags.clear();
        parts.clear();
        for (const auto &tag : object.tags())
            tags.insert(tags.end(), { tag.key(), tag.value() });
        tags.push_back(nullptr);
        add_parts(object);
        osmium::Location at;
        if (object.type() == osmium::item_type::node)
            at = static_cast<const osmium::Node &>(object).location();
        return { object.id(), point{ at.lat_without_check(), at.lon_without_check() }, tags.data(),
                 parts.data(), parts.size() };
    }
};

void header_check(const osmium::io::Header &header)
{
    if (header.has_multiple_object_versions())
        throw std::runtime_error(OSM_NOT_A_SNAPSHOT);
    for (const auto &option : header)
        if (option.second == "LocationsOnWays")
            throw std::runtime_error(OSM_NO_STREET_NODES);
}

void file_read(const char *path, const osm_reading *reading)
{
    auto type = osmium::nwr_index_to_item_type(reading->kind);
    headed_file file(path);
    std::string format = file_format(file.head);
    osmium::io::Reader reader(osmium::io::File(file.path, format),
                              osmium::osm_entity_bits::from_item_type(type),
                              osmium::io::read_meta::no);
    header_check(reader.header());
    converter objects;
    while (osmium::memory::Buffer buffer = reader.read()) {
        for (const auto &object : buffer.select<osmium::OSMObject>()) {
            osm_object converted = objects.convert(object);
            if (object.visible() && !reading->on_object(&converted, reading->context))
                return;
        }
        if (reading->on_progress)
            reading->on_progress((double)reader.offset() / (double)MAX(1, file.size),
                                 reading->context);
    }
    reader.close();
    /* libosmium takes a cut in a block's length, or a download's unfilled zeros, for the end. */
    if (format == "pbf" && reader.offset() < file.size)
        throw osmium::pbf_error("the last block is incomplete");
}

} // namespace

/* The path is made absolute, since libosmium would download one that looks like an address. */
char *osm_read(const char *path, const osm_reading *reading)
{
    g_autofree char *absolute = g_canonicalize_filename(path, nullptr);
    try {
        file_read(absolute, reading);
        return nullptr;
    } catch (const std::exception &error) {
        return g_utf8_make_valid(error.what(), -1);
    }
}
