/* An application on two ranks with signal handlers and random numbers of its own. Given a folder, it also
 * forks, and saves from two threads. test_neighbours.py runs it, also beside mocks of METIS. */
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sumac/mpi.h>
#include <sumac/sumac.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SECONDS_UNTIL_HUNG = 120,
    LENGTH = 5,
    ROUNDS = 4
};

static int rank;
static volatile sig_atomic_t signals_seen;

static void expect(bool holds, const char *what)
{
    if (holds) return;
    fprintf(stderr, "not so: %s; the latest error is: %s\n", what, sumac_last_error());
    _exit(1);
}
#define EXPECT(condition) expect(condition, #condition)

static void count_signal(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
    signals_seen++;
}

/* Prints the cells of each part, and the signals that rank 0 has got meanwhile. */
static void partition(sumac_comm *comm)
{
    static const int numbers[] = {SIGTERM, SIGABRT};
    struct sigaction set = {.sa_sigaction = count_signal, .sa_flags = SA_SIGINFO | SA_RESTART}, before, after;
    sigaddset(&set.sa_mask, SIGUSR1);
    for (int k = 0; k < 2; k++) sigaction(numbers[k], &set, NULL);
    sigaction(SIGTERM, NULL, &before);
    srandom(7);
    const long next = random();
    srandom(7);

    sumac_mesh *whole = NULL, *part = NULL;
    sumac_mesh_info info = {.size = sizeof info};
    EXPECT(!sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {8, 8}), &whole));
    EXPECT(!sumac_mesh_partition(comm, whole, NULL, &part));
    EXPECT(!sumac_mesh_get_info(part, &info));
    EXPECT(random() == next);
    for (int k = 0; k < 2; k++) {
        sigaction(numbers[k], NULL, &after);
        EXPECT(after.sa_sigaction == count_signal && after.sa_flags == before.sa_flags);
        EXPECT(sigismember(&after.sa_mask, SIGUSR1));
    }
    if (rank == 0) printf("%d cells, %d signals\n", (int)info.cells, (int)signals_seen);
}

static void fork_child(sumac_comm *comm)
{
    double one = 1;
    int status = 0;
    if (!fork()) {
        EXPECT(sumac_comm_sum(comm, &one, 1) && strstr(sumac_last_error(), "fork"));
        sumac_comm_destroy(comm);
        _exit(0);
    }
    EXPECT(wait(&status) > 0 && status == 0);
    EXPECT(!sumac_comm_sum(comm, &one, 1) && one == 2);
}

typedef struct {
    int number;
    char path[4096];
    sumac_vector *vector;
} saver;

/* The ranks start their threads in opposite orders. */
static void *save_and_load(void *context)
{
    const saver *own = context;
    double values[LENGTH], loaded[LENGTH];
    for (int round = 0; round < ROUNDS; round++) {
        for (int k = 0; k < LENGTH; k++) values[k] = 1000 * round + 100 * own->number + 10 * rank + k;
        EXPECT(!sumac_vector_set_values(own->vector, values, LENGTH));
        EXPECT(!sumac_vector_save(own->vector, NULL, own->path));
        EXPECT(!sumac_vector_set_values(own->vector, (double[LENGTH]){0}, LENGTH));
        if (own->number != rank) usleep(20000);
        EXPECT(!sumac_vector_load(own->path, NULL, own->vector));
        EXPECT(!sumac_vector_get_values(own->vector, loaded, LENGTH));
        for (int k = 0; k < LENGTH; k++) EXPECT(loaded[k] == values[k]);
    }
    return NULL;
}

static void save_in_two_threads(const char *folder)
{
    saver savers[2] = {{0}};
    pthread_t threads[2];
    for (int k = 0; k < 2; k++) {
        sumac_comm *comm = NULL;
        sumac_device *device = NULL;
        savers[k].number = k;
        snprintf(savers[k].path, sizeof savers[k].path, "%s/%d.h5", folder, k);
        EXPECT(!sumac_comm_create(MPI_COMM_WORLD, &comm) && !sumac_device_open_on(comm, "cpu", &device));
        EXPECT(!sumac_vector_create(device, LENGTH, SUMAC_FLOAT64, &savers[k].vector));
    }
    for (int k = 0; k < 2; k++) EXPECT(!pthread_create(&threads[k], NULL, save_and_load, &savers[k]));
    for (int k = 0; k < 2; k++) pthread_join(threads[k], NULL);
}

int main(int argc, char **argv)
{
    int provided = 0;
    sumac_comm *comm = NULL;
    alarm(SECONDS_UNTIL_HUNG);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    EXPECT(provided == MPI_THREAD_MULTIPLE && !sumac_comm_create(MPI_COMM_WORLD, &comm));
    partition(comm);
    if (argc > 1) {
        fork_child(comm);
        save_in_two_threads(argv[1]);
    }
    MPI_Finalize();
    return 0;
}
