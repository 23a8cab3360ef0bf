/* Reports of many processes, added up. */
#include "hosts.h"

#include <sys/resource.h>

TestSuite(ranks, .init = enter_scratch_folder, .fini = leave_scratch_folder);

Test(ranks, come_from_each_launchers_variable)
{
    expect_success("export PMC_EVENTS=time PMC_OUTPUT=%r-%%r.json; SLURM_PROCID=1" SUBJECT
                   "loop 1; SLURM_PROCID=1 PMI_RANK=2" SUBJECT
                   "loop 1; OMPI_COMM_WORLD_RANK=3" SUBJECT "loop 1; PMI_RANK=../4" SUBJECT
                   "loop 1; echo *.json");
    cr_expect_str_eq(file_text("out"), "0-%r.json 1-%r.json 2-%r.json 3-%r.json\n");
    expect_success("mkdir 5 && PMI_RANK=5" PMC "run -e time -o %r/r.json" SUBJECT "loop 1");
    expect_equal(number_at(parse_report(file_text("5/r.json")), "rank"), 5);
}

Test(ranks, sums_of_sums_are_the_sum_of_all)
{
    expect_success("for i in 0 1 2 3; do PMI_RANK=$i PMC_EVENTS=time PMC_OUTPUT=%r.json" HOST
                   "leave 0; done;" PMC "report -o r.json [0-3].json &&" PMC
                   "report -o a.json [01].json &&" PMC "report -o b.json [23].json &&" PMC
                   "report -o c.json a.json b.json && cmp r.json c.json");
    expect_equal(calls_of("request"), 1200);
    expect_equal(number_at(find_region(saved(), "request"), "thread_count"), 12);
    expect_equal(problem_count(saved(), "stray-end", ""), 4);
}

Test(ranks, reports_with_none_go_by_their_files_and_invent_no_percentile)
{
    json_t *value;

    expect_success("export PMC_EVENTS=page-faults,time; PMC_OUTPUT=a.json" HOST
                   "pace & PMC_OUTPUT=b.json" HOST "leave 0; wait;" PMC
                   "report -o r.json a.json b.json");
    value = value_of(saved(), "request", "page-faults");
    cr_expect_str_eq(text_at(json_object_get(value, "by_rank"), "slowest"), "a.json");
    expect_equal(number_at(value, "min"), 0);
    expect_between(number_at(value, "max"), 10, 20);
    cr_expect(json_is_null(json_object_get(value_of(saved(), "request", "time"), "p50")));
    expect_success(PMC "report r.json");
    expect_contains(file_text("out"), "page-faults by report");
    expect_equal(
        run("PMC_EVENTS=time PMC_OUTPUT=c.json" SUBJECT "loop 1;" PMC "report a.json c.json"), 2);
    expect_contains(file_text("err"), "c.json cannot be added to a.json: they have other events");
}

Test(ranks, a_thousand_need_no_more_memory_than_ten)
{
    struct rusage few;
    struct rusage many;

    expect_success(
        "PMI_RANK=0 PMC_THREADS=1 PMC_EVENTS=time,instructions PMC_OUTPUT=first.json" HOST
        "query-each 10; "
        "awk '{ text = text $0 \"\\n\" } END { for (i = 0; i < 1000; i++) { own = text; "
        "sub(/\"rank\": 0/, \"\\\"rank\\\": \" i, own); "
        "printf \"%s\", own >(i \".json\"); close(i \".json\") } }' first.json &&" PMC
        "report [0-9].json");
    getrusage(RUSAGE_CHILDREN, &few);
    expect_success(PMC "report [0-9]*.json");
    getrusage(RUSAGE_CHILDREN, &many);
    expect_contains(file_text("out"), "the sum of 1,000 ranks");
    expect_between(many.ru_maxrss, 0, few.ru_maxrss + 512);
}
