/* libosmium refuses a .pbf file without a header block, and XML that states no version. Such a file
 * is given to it through a pipe, with what it lacks put in. This is C++. */
#pragma once

#include <atomic>
#include <fstream>
#include <string>
#include <thread>

struct headed_file {
    std::string path; /* to be read once: the file's own, or the pipe's */
    std::string head; /* the first bytes that will be read there */
    size_t size;

    explicit headed_file(const char *original);
    ~headed_file();

  private:
    std::ifstream rest;
    int ends[2];
    std::atomic<bool> is_wanted{ true };
    std::thread writer;

    void write_all();
};
