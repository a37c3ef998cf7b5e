// Drives OpenVDB's own library, for the peer tests and the benchmark.
//
//   openvdb version
//   openvdb copy IN OUT file|lazy|stream   reads IN that way, writes OUT, and prints each grid's active voxels
//   openvdb time IN OUT blosc|zip THREADS  prints the wall and CPU seconds of reading IN, then of writing OUT

#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <tbb/global_control.h>

#include <chrono>
#include <ctime>
#include <fstream>
#include <iostream>
#include <string>

namespace {

void copy(const std::string& in, const std::string& out, const std::string& way) {
    openvdb::GridPtrVecPtr grids;
    openvdb::MetaMap::Ptr metadata;
    if (way == "stream") {
        std::ifstream input(in, std::ios::binary);
        openvdb::io::Stream stream(input, false);
        grids = stream.getGrids();
        metadata = stream.getMetadata();
    } else {
        openvdb::io::File file(in);
        file.open(way == "lazy");
        grids = file.getGrids();
        metadata = file.getMetadata();
    }
    for (const auto& grid : *grids) std::cout << grid->activeVoxelCount() << '\n';
    if (way == "stream") {
        std::ofstream output(out, std::ios::binary);
        openvdb::io::Stream(output).write(*grids, *metadata);
    } else {
        openvdb::io::File file(out);
        file.setCompression(way == "lazy" ? openvdb::io::COMPRESS_ZIP : openvdb::io::COMPRESS_NONE);
        file.write(*grids, *metadata);
    }
}

template <typename Work>
void timed(Work work) {
    const auto wall = std::chrono::steady_clock::now();
    const auto cpu = std::clock();
    work();
    std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - wall).count() << ' '
              << double(std::clock() - cpu) / CLOCKS_PER_SEC << '\n';
}

void measure(const std::string& in, const std::string& out, const std::string& codec, int threads) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    openvdb::GridPtrVecPtr grids;
    timed([&] {
        openvdb::io::File file(in);
        file.open(false);
        grids = file.getGrids();
    });
    timed([&] {
        openvdb::io::File file(out);
        const auto flag = codec == "zip" ? openvdb::io::COMPRESS_ZIP : openvdb::io::COMPRESS_BLOSC;
        file.setCompression(flag | openvdb::io::COMPRESS_ACTIVE_MASK);
        file.write(*grids);
    });
}

}  // namespace

int main(int count, char** words) {
    openvdb::initialize();
    const std::string command = count > 1 ? words[1] : "";
    if (command == "version") {
        std::cout << openvdb::getLibraryVersionString() << '\n';
    } else if (command == "copy" && count == 5) {
        copy(words[2], words[3], words[4]);
    } else if (command == "time" && count == 6) {
        measure(words[2], words[3], words[4], std::stoi(words[5]));
    } else {
        std::cerr << "usage: see the top of openvdb.cc\n";
        return 2;
    }
}
