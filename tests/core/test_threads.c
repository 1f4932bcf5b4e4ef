/* The size of a team under load and under a quota, and what a fork leaves of threads and locks. */
#include <limits.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/lock.h"
#include "core/scheduler.h"
#include "core/team_size.h"
#include "core/threads.h"
#include "support/support.h"

enum {
    SECONDS_UNTIL_HUNG = 60
};

/* The mean size of a team over 20 s on a model machine, where threads beyond the free cores wait. */
static double mean_size(team_size *size, double *now, int most, int free_cores, double region_seconds)
{
    double sum = 0;
    for (int step = 0; step < 1000; step++) {
        const int threads = team_size_get(size, most);
        assert_in_range(threads, 1, most);
        const team_load load = {threads > free_cores ? threads - free_cores : 0, region_seconds};
        team_size_update(size, most, load, *now += 0.02);
        sum += threads;
    }
    return sum / 1000;
}

static void a_team_follows_the_free_cores(void **state)
{
    team_size size = {0};
    double now = 0;
    assert_near(mean_size(&size, &now, 16, 16, 1e-4), 16, 0);
    assert_near(mean_size(&size, &now, 16, 5, 1e-4), 5, 0.2);
    assert_near(mean_size(&size, &now, 16, 0, 1e-4), 1, 0.01);
    assert_near(mean_size(&size, &now, 16, 16, 1e-4), 16, 0.1);
    assert_int_equal(team_size_get(&size, 64), 64);
}

static void long_regions_keep_their_threads_on_a_busy_machine(void **state)
{
    assert_near(mean_size(&(team_size){0}, &(double){0}, 16, 0, 1), 16, 0);
}

static void write_file(const char *name, const char *text)
{
    FILE *file = fopen(test_temporary_path(name), "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static int quota_in(const char *groups)
{
    write_file("groups", groups);
    return scheduler_quota(test_temporary_path("groups"), test_temporary_path("root"));
}

static void the_least_quota_of_the_groups_above_counts(void **state)
{
    const char *const folders[] = {"root", "root/job", "root/job/step", "root/cpu,cpuacct"};
    for (int k = 0; k < 4; k++) assert_int_equal(mkdir(test_temporary_path(folders[k]), S_IRWXU), 0);
    write_file("root/job/step/cpu.max", "max 100000\n");
    assert_int_equal(quota_in("0::/job/step\n"), INT_MAX);
    write_file("root/job/cpu.max", "250000 100000\n");
    assert_int_equal(quota_in("0::/job/step\n"), 3);
    assert_int_equal(quota_in("0::/\n"), INT_MAX);
    write_file("root/cpu.max", "50000 100000\n");
    assert_int_equal(quota_in("0::/\n"), 1);
    assert_int_equal(quota_in("0::/job/step\n"), 1);

    write_file("root/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    write_file("root/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(quota_in("5:memory:/job\n4:cpu,cpuacct:/hidden/path\n"), INT_MAX);
    write_file("root/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
    assert_int_equal(quota_in("5:memory:/job\n4:cpu,cpuacct:/hidden/path\n"), 4);
    assert_int_equal(quota_in("nonsense"), INT_MAX);
}

/* Runs `body` in a forked child, which must end, and with true. */
static void assert_in_child(bool (*body)(void))
{
    int status = 0;
    const pid_t child = fork();
    if (!child) {
        alarm(SECONDS_UNTIL_HUNG);
        _exit(!body());
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static int count_team(int threads)
{
    int count = 0;
#pragma omp parallel num_threads(threads) reduction(+ : count)
    count++;
    return count;
}

static bool shrinks_on_one_core(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one)) return false;
    unsetenv("OMP_DYNAMIC");
    omp_set_num_threads(4);
    while (threads_available() > 1) {
#pragma omp parallel num_threads(threads_available())
        for (volatile int k = 0; k < 100000; k++) continue;
    }
    return omp_get_max_threads() == 4 && !omp_get_dynamic();
}

static void threads_that_share_a_core_are_left_out(void **state)
{
    if (access("/proc/thread-self/schedstat", R_OK)) {
        print_message("skipped: this system does not count the time that a thread waits for a core\n");
        skip();
    }
    assert_in_child(shrinks_on_one_core);
}

static bool keeps_all_threads(void)
{
    setenv("OMP_DYNAMIC", "FALSE", 1);
    omp_set_num_threads(5);
    return threads_available() == 5 && threads_if(false) == 1;
}

static void the_user_can_ask_for_the_exact_count(void **state)
{
    assert_in_child(keeps_all_threads);
}

static bool finishes_a_region(void)
{
    return count_team(threads_available()) == 1;
}

static int hosts_value;
#pragma omp threadprivate(hosts_value)

static void a_child_does_not_wait_for_its_parents_team_and_the_parent_keeps_it(void **state)
{
    int sum = 0;
    omp_set_num_threads(3);
#pragma omp parallel
    hosts_value = 7;
    assert_in_child(finishes_a_region);
#pragma omp parallel reduction(+ : sum)
    sum += hosts_value;
    assert_int_equal(sum, 21);
}

static atomic_bool is_inside;

static void *hold_lock(void *lock)
{
    lock_acquire(*(process_lock *)lock);
    is_inside = true;
    usleep(20000);
    is_inside = false;
    lock_release(*(process_lock *)lock);
    return NULL;
}

static bool takes_every_lock(void)
{
    for (process_lock lock = 0; lock < LOCK_COUNT; lock++) lock_acquire(lock);
    return !is_inside && fork_depth() == 1;
}

static void a_fork_waits_for_the_holder_of_a_lock(void **state)
{
    for (process_lock lock = 0; lock < LOCK_COUNT; lock++) {
        pthread_t holder;
        bool has_ended = false;
        assert_int_equal(pthread_create(&holder, NULL, hold_lock, &lock), 0);
        while (!is_inside && !has_ended) has_ended = !pthread_tryjoin_np(holder, NULL);
        assert_in_child(takes_every_lock);
        if (!has_ended) pthread_join(holder, NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_team_follows_the_free_cores),
        cmocka_unit_test(long_regions_keep_their_threads_on_a_busy_machine),
        cmocka_unit_test(the_least_quota_of_the_groups_above_counts),
        cmocka_unit_test(threads_that_share_a_core_are_left_out),
        cmocka_unit_test(the_user_can_ask_for_the_exact_count),
        cmocka_unit_test(a_child_does_not_wait_for_its_parents_team_and_the_parent_keeps_it),
        cmocka_unit_test(a_fork_waits_for_the_holder_of_a_lock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
