/* Mends a file's first bytes, and copies the rest after them on a thread. */
#include "map-import/osm/headed_file.h"

#include <filesystem>
#include <osmium/io/detail/read_write.hpp>

namespace
{

enum { CHUNK_SIZE = 1 << 16 };

std::string chunk_read(std::ifstream &file)
{
    std::string chunk(CHUNK_SIZE, '\0');
    chunk.resize(file.read(chunk.data(), CHUNK_SIZE).gcount());
    return chunk;
}

/* Returns whether they lacked anything. */
bool head_mend(std::string &head)
{
    /* Its length, its kind and size, and a content that asks for no features. */
    static const char empty_header[] = "\0\0\0\x0d"
                                       "\x0a\x09OSMHeader\x18\x04"
                                       "\x0a\x02\x2a\x00";
    if (head.find("OSMData") == 6) {
        head.insert(0, empty_header, sizeof empty_header - 1);
        return true;
    }
    size_t root = head.find("<osm"), end = head.find('>', root);
    if (end == head.npos || head.find("version", root) < end || head.find('\0') < end)
        return false;
    head.insert(head.find_first_of(" \t\r\n/>", root), " version='0.6'");
    return true;
}

} // namespace

headed_file::headed_file(const char *original) : path(original), rest(original, std::ios::binary)
{
    head = chunk_read(rest);
    size_t rest_size = std::filesystem::file_size(path) - head.size();
    bool is_mended = head_mend(head);
    size = head.size() + rest_size;
    if (!is_mended)
        return;
    if (pipe2(ends, O_CLOEXEC) != 0)
        throw std::system_error(errno, std::generic_category());
    path = "/dev/fd/" + std::to_string(ends[0]);
    writer = std::thread(&headed_file::write_all, this);
}

void headed_file::write_all()
{
    for (std::string chunk = head; is_wanted && !chunk.empty(); chunk = chunk_read(rest))
        osmium::io::detail::reliable_write(ends[1], chunk.data(), chunk.size());
    close(ends[1]);
}

/* If the reader gave up early, the writer is waiting for room in the pipe. */
headed_file::~headed_file()
{
    if (!writer.joinable())
        return;
    is_wanted = false;
    for (char unread[CHUNK_SIZE]; read(ends[0], unread, sizeof unread) > 0;)
        continue;
    writer.join();
    close(ends[0]);
}
