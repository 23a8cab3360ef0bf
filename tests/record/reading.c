/* Profiles as people read them: names, lines, callers and source. */
#include "record.h"

#define COUNT RECORD "--pmu sim -e instructions "

TestSuite(reading, .init = require_simulator, .fini = leave_scratch_folder);

Test(reading, symbols_of_go_and_rust_are_whole_and_those_of_clones_are_not)
{
    expect_success("for s in main.Sum main.partition work.isra.0 _RNvNtCs1_4demo3geo5total; do "
                   "n=$((n + 1)); echo \"void f$n(void) __asm__(\\\"$s\\\");"
                   "void f$n(void) { for (int i = 0; i < 90000; i++); }\"; done >s.c &&"
                   "echo 'int main(void) { f1(); f2(); f3(); f4(); }' >>s.c && cc s.c &&" COUNT
                   "./a.out");
    expect_contains(file_text("err"), "  main.Sum\n");
    expect_contains(file_text("err"), "  main.partition\n");
    expect_contains(file_text("err"), "  work\n");
    expect_contains(file_text("err"), "  demo::geo::total\n");
}

Test(reading, cpp_is_shown_by_its_own_lines_and_short_names)
{
    expect_success("g++ -O1 -fno-inline -g" SOURCE("examples/lookups.cpp") "&&" COUNT "-g ./a.out");
    expect_success(PMC
                   "report --top 3 r.json | grep -cE '^ *[1-5].\\..% .* lookups.cpp:1[479] +main'");
    expect_contains(file_text("out"), "3\n");
    expect_success(PMC "report --innermost -g --top 5000 r.json");
    expect_between(widest_line(file_text("out")), 80, 100);
    cr_expect_null(strstr(file_text("out"), " 0.0%"));
    cr_expect_null(strstr(file_text("out"), "<long"));
    expect_success(PMC "report --innermost -g r.json | tr -s ' '");
    expect_contains(file_text("out"), " from std::unordered_map::at\n lookups.cpp:17 from main\n");
    expect_success("COLUMNS=70" PMC "report --innermost -g r.json");
    expect_between(widest_line(file_text("out")), 60, 70);
    expect_success(PMC "report --innermost --full-names r.json");
    expect_contains(file_text("out"), "std::pair<long const, long>");
}

static void write_hot_source(void)
{
    expect_success(
        "mkdir src && printf 'static inline int stir(int turns)\\n{\\n"
        "\\tvolatile int state = 0;\\n\\n\\twhile (turns--) state++;\\n"
        "\\treturn state;\\n}\\n\\n\\n\\n// far\\n\\n\\n\\n"
        "int main(int argc, char **argv) { return !stir(argc * 900000); }\\n' >src/hot.c");
}

Test(reading, split_and_compressed_debug_information_give_lines_or_a_notice)
{
    static const char *const builds[] = {"gcc -gsplit-dwarf", "clang -gsplit-dwarf", "gcc -gz",
                                         "gcc -gsplit-dwarf -gdwarf-4", "gcc -flto"};

    write_hot_source();
    for (size_t i = 0; i < LENGTH(builds); i++) {
        cr_assert(setenv("CC", builds[i], 1) == 0);
        expect_success("$CC -g -O1 -c src/hot.c && $CC -g hot.o &&" COUNT "--top 1 ./a.out");
        expect_contains(file_text("err"), "hot.c:5  stir\n");
    }
    expect_success("cc -g -gsplit-dwarf -O1 -c src/hot.c && cc hot.o && rm hot.dwo &&" COUNT
                   "--top 1 ./a.out");
    expect_contains(file_text("err"), ".dwo files are missing");
    expect_contains(file_text("err"), "hot.c:5  main\n");
    expect_success("cc -g -O1 src/hot.c && objcopy --compress-debug-sections=zstd a.out &&" COUNT
                   "./a.out 2>&1 | grep -e 'hot.c:5' -e decompress-debug-sections");
}

Test(reading, source_is_annotated_from_any_folder_and_says_when_it_has_changed)
{
    write_hot_source();
    expect_success("cc -g -O1 src/hot.c &&" RECORD
                   "-e instructions,stores --pmu sim ./a.out && cd src &&" PMC
                   "report --annotate ../r.json | tr -s ' '");
    expect_contains(file_text("out"), "\n 4\n9");
    expect_contains(file_text("out"), " 900,000 5 while (turns--) state++;\n");
    cr_expect_null(strstr(file_text("out"), "far"));
    cr_expect_null(strstr(file_text("out"), "hot.c\n This file"));
    expect_success("sed -i 's/$/\\r/' src/hot.c &&" PMC "report --annotate r.json");
    cr_expect_null(strstr(file_text("out"), "changed"));
    expect_success("sed -i '1i // new' src/hot.c &&" PMC "report --annotate r.json");
    expect_contains(file_text("out"), "has changed since it was recorded");
    expect_success("touch -d tomorrow src/hot.c &&" COUNT "--annotate ./a.out");
    expect_contains(file_text("err"), "is newer than the program");
    expect_success("rm src/hot.c &&" PMC "report --annotate r.json");
    expect_contains(file_text("out"), "cannot be read here");
}

Test(reading, reports_have_their_origin_and_baselines_do_not)
{
    expect_success(PMC
                   "run --pmu sim -o first.json -- echo 'a b' &&" PMC
                   "report -o r.json first.json && jq -r '.command[1], .machine.host' r.json >got"
                   "&& printf 'a b\\n%s\\n' \"$(uname -n)\" | cmp - got &&"
                   "jq -e 'now - (.date | fromdate) | . > -2 and . < 600' r.json");
    expect_success(PMC "gate --pmu sim -r 1 --save r.json --" SUBJECT "loop 100 &&"
                       "jq -e '[.command, .date, .machine.host] == [null, null, null]' r.json");
}
