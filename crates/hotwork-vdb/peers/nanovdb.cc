// Drives NanoVDB's own headers, of version 32.4 or 32.9, for the peer tests.
//
//   nanovdb FILE < INDICES
//
// For each grid it runs the full validator, and works out the statistics afresh to compare them with the stored ones.
// Then for each index it prints the state, the value's three components and the world position. It exits 1 on a fault.

#define NANOVDB_USE_ZIP
#define NANOVDB_USE_BLOSC
#include <nanovdb/NanoVDB.h>
#if NANOVDB_MINOR_VERSION_NUMBER < 7
#include <nanovdb/util/GridStats.h>
#include <nanovdb/util/GridValidator.h>
#include <nanovdb/util/IO.h>
#else
#include <nanovdb/io/IO.h>
#include <nanovdb/tools/GridStats.h>
#include <nanovdb/tools/GridValidator.h>
#endif

#include <array>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <type_traits>
#include <vector>

namespace {

using Handle = nanovdb::GridHandle<nanovdb::HostBuffer>;

void require(bool holds, const char* what) {
    if (holds) return;
    std::cerr << what << '\n';
    std::exit(1);
}

template <typename Value>
std::array<double, 3> components(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
        return {double(value), 0, 0};
    } else {
        return {value[0], value[1], value[2]};
    }
}

// A quantised leaf rounds its statistics to whole steps, so a tie may fall either way: `slack` is one step.
template <typename Node>
void compare(const Node& ours, const Node& theirs, double slack) {
    if (theirs.bbox().empty()) return;
    require(ours.bbox() == theirs.bbox(), "bounds differ");
    if constexpr (!std::is_same_v<typename Node::ValueType, bool>) {
        const auto low = components(theirs.minimum()), high = components(theirs.maximum());
        const auto norm = [](auto v) { return std::hypot(v[0], v[1], v[2]); };
        const double scale = std::abs(theirs.average()) + theirs.stdDeviation() + 1e-30;
        // Vectors of equal length may tie, and NanoVDB squares them in single precision.
        require(std::abs(norm(components(ours.minimum())) - norm(low)) <= 1e-6 * norm(low) + slack, "minima differ");
        require(std::abs(norm(components(ours.maximum())) - norm(high)) <= 1e-6 * norm(high) + slack, "maxima differ");
        require(std::abs(ours.average() - theirs.average()) <= 1e-5 * scale + slack, "means differ");
        require(std::abs(ours.stdDeviation() - theirs.stdDeviation()) <= 1e-5 * scale + slack, "deviations differ");
    }
}

template <typename Build>
bool check(Handle& handle, Handle& again, uint32_t number, const std::vector<nanovdb::Coord>& indices) {
    auto* grid = handle.grid<Build>(number);
    if (!grid) return false;
    auto* fresh = again.grid<Build>(number);
#if NANOVDB_MINOR_VERSION_NUMBER < 7
    require(nanovdb::isValid(*grid, true, true), "the validator refuses it");
    nanovdb::gridStats(*fresh, nanovdb::StatsMode::All);
#else
    // This validator steps over leaves as if all had one size, so it cannot walk an FpN grid.
    const auto mode = std::is_same_v<Build, nanovdb::FpN> ? nanovdb::CheckMode::Half : nanovdb::CheckMode::Full;
    require(nanovdb::tools::isValid(grid, mode, true), "the validator refuses it");
    require(nanovdb::tools::validateChecksum(grid, nanovdb::CheckMode::Full), "the checksum is wrong");
    nanovdb::tools::updateGridStats(fresh, nanovdb::tools::StatsMode::All);
#endif
    using Leaf = typename nanovdb::NanoTree<Build>::LeafNodeType;
    const auto &tree = grid->tree(), &other = fresh->tree();
    compare(tree.root(), other.root(), 0);
    require(tree.root().bbox().empty() || (grid->worldBBox()[0] - fresh->worldBBox()[0]).length() +
            (grid->worldBBox()[1] - fresh->worldBBox()[1]).length() <= 1e-12 * grid->worldBBox().dim().length() + 1e-6,
            "world bounds differ");
    for (uint32_t n = 0; n < tree.nodeCount(2); ++n) compare(tree.getFirstUpper()[n], other.getFirstUpper()[n], 0);
    for (uint32_t n = 0; n < tree.nodeCount(1); ++n) compare(tree.getFirstLower()[n], other.getFirstLower()[n], 0);
    if constexpr (Leaf::FIXED_SIZE) {
        for (uint32_t n = 0; n < tree.nodeCount(0); ++n) {
            const Leaf& leaf = tree.getFirstLeaf()[n];
            double step = 0;
            if constexpr (std::is_same_v<typename Leaf::ValueType, float> && !std::is_same_v<Build, float>) {
                step = leaf.data()->mQuantum;
            }
            compare(leaf, other.getFirstLeaf()[n], step);
        }
    }
    auto accessor = grid->getAccessor();
    for (const auto& index : indices) {
        const auto world = grid->indexToWorld(nanovdb::Vec3d(index[0], index[1], index[2]));
        // In 32.4 `isActive` overlooks the tiles of the root, and `probeValue` does not.
        auto value = tree.background();
        std::cout << accessor.probeValue(index, value);
        for (double number : components(accessor.getValue(index))) std::cout << ' ' << number;
        std::cout << ' ' << world[0] << ' ' << world[1] << ' ' << world[2] << '\n';
    }
    return true;
}

template <typename... Builds>
bool check_any(Handle& handle, Handle& again, uint32_t number, const std::vector<nanovdb::Coord>& indices) {
    return (check<Builds>(handle, again, number, indices) || ...);
}

}  // namespace

int main(int count, char** words) {
    require(count == 2, "usage: see the top of nanovdb.cc");
    if (std::string(words[1]) == "version") {
        std::cout << NANOVDB_MINOR_VERSION_NUMBER << '\n';
        return 0;
    }
    std::vector<nanovdb::Coord> indices;
    for (nanovdb::Coord index; std::cin >> index[0] >> index[1] >> index[2];) indices.push_back(index);
    std::cout.precision(17);
    auto handles = nanovdb::io::readGrids(words[1]), again = nanovdb::io::readGrids(words[1]);
    for (size_t n = 0; n < handles.size(); ++n) {
        using namespace nanovdb;
        for (uint32_t number = 0; number < handles[n].gridCount(); ++number) {
            require(check_any<float, double, int32_t, int64_t, bool, ValueMask, Vec3f, Vec3d, Fp4, Fp8, Fp16, FpN>(
                        handles[n], again[n], number, indices), "unknown type");
        }
    }
}
