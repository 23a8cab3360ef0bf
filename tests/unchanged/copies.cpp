// With COPIES, a reference has become a copy, and lines have moved.
#include <map>
#include <string>
#include <vector>

struct Row {
    std::vector<int> cells;
};

using Table = std::map<std::string, Row>;

extern "C" __attribute__((noinline)) size_t total(const Table &table)
{
    size_t sum = 0;
    long turns = 1000000;

#if COPIES
#line 1010
    for (auto entry : table) // NOLINT(performance-for-range-copy)
#else
#line 1000
    for (auto &entry : table)
#endif
        sum += entry.first.size() + static_cast<size_t>(entry.second.cells.back());
    asm volatile("1: dec %0; jnz 1b" : "+r"(turns)); // dearer than the copies, and unchanged
    return sum;
}

int main()
{
    Table table;

    for (int i = 0; i < 500; i++)
        table[std::string(40, 'k') + std::to_string(i)].cells.assign(20, i);
    return total(table) == 0;
}
