/* Two threads at once. test_sanitizer.py runs this program under ThreadSanitizer. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "formats/hdf_write.h"
#include "guards/job.h"
#include "support/support.h"

enum {
    THREADS = 2,
    ROUNDS = 4
};

typedef struct {
    job task;
    char name[24]; /* of a device that does not exist */
    sumac_status status;
    char message[256];
    double first[JOB_UNKNOWNS];
    bool repeats, keeps_its_message;
} worker;

static pthread_barrier_t barrier;

/* compute-sanitizer's race check loses launches, or hangs, when two threads use one stream at once. */
static sumac_status run_job(job *task)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    if (!getenv("SUMAC_TEST_IN_TURNS")) return job_run(task);
    pthread_mutex_lock(&turn);
    const sumac_status status = job_run(task);
    pthread_mutex_unlock(&turn);
    return status;
}

/* cmocka's assertions are for one thread only. */
static void *work(void *context)
{
    worker *own = context;
    sumac_device *none = NULL;
    own->repeats = true;
    pthread_barrier_wait(&barrier);
    for (int round = 0; round < ROUNDS && !own->status; round++) {
        own->status = run_job(&own->task);
        if (!round) memcpy(own->first, own->task.u, sizeof own->first);
        for (int k = 0; k < JOB_UNKNOWNS; k++) own->repeats &= own->first[k] == own->task.u[k];
    }
    snprintf(own->message, sizeof own->message, "%s", sumac_last_error());
    sumac_device_open(own->name, &none);
    pthread_barrier_wait(&barrier);
    own->keeps_its_message = strstr(sumac_last_error(), own->name) != NULL;
    return NULL;
}

static void run_side_by_side(sumac_device *device, const sumac_space *space, const sumac_physics *load)
{
    static const char *const names[THREADS][2] = {{"a.h5", "a.vtkhdf"}, {"b.h5", "b.vtkhdf"}};
    worker workers[THREADS] = {0};
    pthread_t threads[THREADS];
    for (int k = 0; k < THREADS; k++) {
        workers[k].task = (job){test_backend(),
                                test_temporary_path("mesh.xdmf"),
                                device,
                                space,
                                load,
                                .vector_path = test_temporary_path(names[k][0]),
                                .solution_path = test_temporary_path(names[k][1])};
        snprintf(workers[k].name, sizeof workers[k].name, "abacus %d", k);
    }
    assert_int_equal(pthread_barrier_init(&barrier, NULL, THREADS), 0);
    for (int k = 0; k < THREADS; k++)
        assert_int_equal(pthread_create(&threads[k], NULL, work, &workers[k]), 0);
    for (int k = 0; k < THREADS; k++) assert_int_equal(pthread_join(threads[k], NULL), 0);
    pthread_barrier_destroy(&barrier);
    for (const worker *own = workers; own < workers + THREADS; own++) {
        if (own->status) fail_msg("%s", own->message);
        assert_near(own->task.error, 0, 1e-9);
        assert_true(own->repeats && own->keeps_its_message);
        assert_memory_equal(own->first, workers->first, sizeof own->first);
    }
}

static void threads_with_their_own_objects_get_right_results(void **state)
{
    run_side_by_side(NULL, NULL, NULL);
}

static void threads_share_a_device_a_space_and_a_physics(void **state)
{
    sumac_device *device = test_device_open();
    sumac_space *space = NULL;
    sumac_physics *load = NULL;
    assert_ok(job_create_space(test_temporary_path("mesh.xdmf"), &space));
    assert_ok(sumac_physics_read(test_path("src/physics/builtin/load.c"), &load));
    run_side_by_side(device, space, load);
    sumac_device_destroy(device);
    sumac_space_destroy(space);
    sumac_physics_destroy(load);
}

/* A child, such as another thread's compiler, inherits HDF5's descriptor and would keep a lock on it. */
static void a_file_can_be_finished_while_another_thread_starts_a_program(void **state)
{
    int ends[2];
    hdf_output out;
    const hdf_lock turn = hdf_enter();
    hdf_create(test_temporary_path("inherited.h5"), &out);
    assert_int_equal(pipe(ends), 0);
    const pid_t child = fork();
    close(ends[child ? 0 : 1]);
    if (!child) _exit((int)read(ends[0], &(char){0}, 1));
    const sumac_status status = hdf_finish(&out);
    hdf_output_close(&out);
    hdf_leave(turn);
    close(ends[1]);
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_ok(status);
}

static int write_mesh(void **state)
{
    return (int)job_write_mesh(test_temporary_path("mesh.xdmf"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_with_their_own_objects_get_right_results),
        cmocka_unit_test(threads_share_a_device_a_space_and_a_physics),
        cmocka_unit_test(a_file_can_be_finished_while_another_thread_starts_a_program),
    };
    if (getenv("SUMAC_TEST_IN_TURNS")) print_message("the threads take turns, so no two jobs overlap\n");
    /* The threads are the first to open a device, unless the program must learn here whether to skip. */
    if (getenv("SUMAC_TEST_SKIP_WITHOUT_GPU")) sumac_device_destroy(test_device_open());
    return cmocka_run_group_tests(tests, write_mesh, NULL);
}
