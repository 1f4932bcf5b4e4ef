#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <omp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sumac/sumac.h>

#include "io/vector_file.h"
#include "linalg/fused.h"
#include "linalg/vectors.h"

#define SAVED test_temporary_path("saved.h5")
#define CHANGED test_temporary_path("changed.h5")

static const double old_values[] = {1, 2, 3};

static int64_t peak_host_bytes(void)
{
    struct rusage usage;
    assert_int_equal(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_maxrss * INT64_C(1024);
}

/* This comes first, so that the peak so far is that of the two vectors. */
static void a_large_vector_streams_through_little_host_memory(void **state)
{
    const bool real_gpu = device_get_kind(device) != DEVICE_HOST && !test_device_is_emulated();
    const int64_t length = (real_gpu || test_is_full() ? 1 << 27 : 10 << 20) + 5;
    sumac_vector *x = NULL;
    sumac_vector *y = NULL;
    assert_ok(sumac_vector_create(device, length, SUMAC_FLOAT64, &x));
    assert_ok(sumac_vector_create(device, length, SUMAC_FLOAT64, &y));
    assert_ok(fused_run(FUSED_RANDOM, &(fused_call){.vectors = {x}}));
    assert_ok(sumac_vector_shift(x, M_PI));
    assert_ok(sumac_device_wait(device));
    const int64_t before = peak_host_bytes();
    assert_ok(sumac_vector_save(x, NULL, SAVED));
    assert_ok(sumac_vector_load(SAVED, NULL, y));
    const int64_t extra = peak_host_bytes() - before;
    print_message("%.0f MB took %.0f MB of extra host memory\n", 8e-6 * (double)length, 1e-6 * (double)extra);
    assert_true(extra < 64000000);
    double difference = 1;
    assert_ok(sumac_vector_update(1, x, -1, y));
    assert_ok(sumac_vector_norm(y, SUMAC_NORM_MAX, &difference));
    assert_near(difference, 0, 0);
    sumac_vector_destroy(x);
    sumac_vector_destroy(y);
}

static void every_bit_comes_back_on_another_device(void **state)
{
    const double values[] = {0.1, -0.0, NAN, -INFINITY, 1e-40, 5e-324};
    sumac_device *host = NULL;
    assert_ok(sumac_device_open("cpu", &host));
    FOR_PRECISIONS (precision)
        for (int length = 0; length <= 6; length += 6) {
            sumac_vector *x = vector_of(values, length, precision);
            sumac_vector *y = random_vector(host, 2, precision, 1);
            char want[sizeof values];
            assert_ok(device_download(device, want, x->data, vector_bytes(x)));
            assert_ok(sumac_vector_save(x, NULL, SAVED));
            assert_ok(sumac_vector_load(SAVED, NULL, y));
            assert_int_equal(y->length, length);
            assert_memory_equal(y->data, want, (size_t)vector_bytes(x));
            sumac_vector_destroy(x);
            sumac_vector_destroy(y);
        }
    sumac_device_destroy(host);
}

static sumac_space *space_of(const sumac_box_options *box, int degree, int components)
{
    sumac_mesh *mesh = NULL;
    sumac_space *space = NULL;
    assert_ok(sumac_mesh_create_box(box, &mesh));
    assert_ok(sumac_space_create(mesh, SUMAC_SPACE(.degree = degree, .components = components), &space));
    sumac_mesh_destroy(mesh);
    return space;
}

static sumac_space *usual_space(void)
{
    return space_of(SUMAC_BOX(.dim = 2, .cells = {3, 2}), 2, 1);
}

static void plane(const double *x, double *values, void *context)
{
    values[0] = x[0] + 10 * x[1];
}

/* This also fails if the numbering of spaces changes, which would strand the users' files. */
static void a_file_of_version_one_loads_in_both_precisions(void **state)
{
    sumac_space *space = usual_space();
    double want[35];
    assert_ok(sumac_space_interpolate(space, plane, NULL, want, 35));
    FOR_PRECISIONS (precision) {
        sumac_vector *x = vector_of(NULL, 0, precision);
        assert_ok(sumac_vector_load(test_path("tests/linalg/data/version1.h5"), space, x));
        double *got = values_of(x);
        for (int i = 0; i < 35; i++) assert_near(got[i], want[i], 16 * epsilon_of(precision));
        free(got);
        sumac_vector_destroy(x);
    }
    sumac_space_destroy(space);
}

static void assert_load_refused(const char *path, sumac_space *space, sumac_status status, const char *words)
{
    sumac_vector *x = vector_of(old_values, 3, SUMAC_FLOAT64);
    assert_refused(sumac_vector_load(path, space, x), status, words);
    assert_non_null(strstr(sumac_last_error(), path));
    assert_holds(x, old_values, 3);
    sumac_vector_destroy(x);
    sumac_space_destroy(space);
}

static void another_space_is_refused(void **state)
{
    sumac_space *space = usual_space();
    sumac_vector *x = random_vector(device, 35, SUMAC_FLOAT64, 1);
    const sumac_vector shorter = vector_range(x, 0, 34);
    assert_refused(sumac_vector_save(&shorter, space, SAVED), SUMAC_ERROR_ARGUMENT, "must have 35");
    assert_ok(sumac_vector_save(x, space, SAVED));
    const sumac_status wrong = SUMAC_ERROR_ARGUMENT;
    assert_load_refused(SAVED, space_of(SUMAC_BOX(.dim = 2, .cells = {6, 4}), 1, 1), wrong,
                        "degree 2, not 1");
    assert_load_refused(SAVED, space_of(SUMAC_BOX(.dim = 2, .cells = {3, 2}), 2, 2), wrong,
                        "components 1, not 2");
    assert_load_refused(SAVED, space_of(SUMAC_BOX(.dim = 2, .cells = {2, 3}), 2, 1), wrong,
                        "numbered differently");
    assert_load_refused(SAVED, space_of(SUMAC_BOX(.dim = 2, .cells = {3, 2}, .upper = {2, 2}), 2, 1), wrong,
                        "other places");
    assert_ok(sumac_vector_load(SAVED, NULL, x));
    assert_ok(sumac_vector_save(x, NULL, SAVED));
    assert_load_refused(SAVED, space, wrong, "without a space");
    sumac_vector_destroy(x);
}

static size_t read_bytes(const char *path, char *bytes, size_t room)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    const size_t size = fread(bytes, 1, room, file);
    assert_in_range(size, 1, room - 1);
    fclose(file);
    return size;
}

static void write_bytes(const char *path, const char *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static void files_that_are_missing_cut_off_or_newer_are_refused(void **state)
{
    static char bytes[1 << 15];
    const size_t size = read_bytes(test_path("tests/linalg/data/version1.h5"), bytes, sizeof bytes);
    assert_load_refused(test_temporary_path("none.h5"), NULL, SUMAC_ERROR_FILE, "No such file");
    for (size_t left = size - 1; left > 0; left /= 2) {
        write_bytes(CHANGED, bytes, left);
        assert_load_refused(CHANGED, NULL, SUMAC_ERROR_FILE, left > 100 ? "truncated" : "");
    }
    write_bytes(CHANGED, bytes, size);
    const hid_t file = H5Fopen(CHANGED, H5F_ACC_RDWR, H5P_DEFAULT);
    const hid_t values = H5Dopen2(file, VECTOR_DATASET, H5P_DEFAULT);
    const hid_t version = H5Aopen(values, "version", H5P_DEFAULT);
    assert_true(H5Awrite(version, H5T_NATIVE_INT, &(int){3}) >= 0);
    H5Aclose(version);
    H5Dclose(values);
    H5Fclose(file);
    assert_load_refused(CHANGED, NULL, SUMAC_ERROR_UNSUPPORTED, "version 3");
    H5Fclose(H5Fcreate(CHANGED, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    assert_load_refused(CHANGED, NULL, SUMAC_ERROR_FILE, "not a vector that sumac saved");
}

/* HDF5 1.10 loses a block of its own whenever an object's header fails its checksum. The test below counts
 * our handles instead. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libhdf5";
}

static void a_changed_byte_is_refused_or_means_nothing(void **state)
{
    static char bytes[1 << 15];
    const size_t stride = test_is_full() ? 1 : device_get_kind(device) == DEVICE_HOST ? 7 : 61;
    sumac_space *space = usual_space();
    sumac_vector *saved = random_vector(device, 35, SUMAC_FLOAT64, 1);
    sumac_vector *other = random_vector(device, 35, SUMAC_FLOAT64, 2);
    sumac_vector *x = random_vector(device, 35, SUMAC_FLOAT64, 2);
    double *outcomes[] = {values_of(saved), values_of(other)};
    assert_ok(sumac_vector_save(saved, space, SAVED));
    const size_t size = read_bytes(SAVED, bytes, sizeof bytes);
    size_t by_checksum = 0;
    for (size_t at = 0; at < size; at += stride) {
        bytes[at] ^= 0x14;
        write_bytes(CHANGED, bytes, size);
        bytes[at] ^= 0x14;
        assert_ok(sumac_vector_copy(other, x));
        const bool refused = sumac_vector_load(CHANGED, space, x);
        by_checksum += refused && strstr(sumac_last_error(), "their checksum");
        assert_holds(x, outcomes[refused], 35);
    }
    assert_int_equal(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL & ~H5F_OBJ_DATATYPE), 0);
    assert_true(by_checksum >= 35 * sizeof(double) / stride);
    free(outcomes[0]);
    free(outcomes[1]);
    sumac_vector_destroy(saved);
    sumac_vector_destroy(other);
    sumac_vector_destroy(x);
    sumac_space_destroy(space);
}

static size_t count_drafts(void)
{
    glob_t found = {0};
    glob(test_temporary_path(".sumac-*"), 0, NULL, &found);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void assert_old_file_is_whole(sumac_vector *x)
{
    assert_ok(sumac_vector_fill(x, 0));
    assert_ok(sumac_vector_load(SAVED, NULL, x));
    assert_holds(x, old_values, 3);
}

static void a_full_disk_leaves_the_old_file(void **state)
{
    sumac_vector *x = vector_of(old_values, 3, SUMAC_FLOAT64);
    sumac_vector *large = random_vector(device, 1 << 18, SUMAC_FLOAT64, 1);
    assert_ok(sumac_vector_save(x, NULL, SAVED));
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, limit.rlim_max}), 0);
    const sumac_status status = sumac_vector_save(large, NULL, SAVED);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_refused(status, SUMAC_ERROR_FILE, "cannot be written");
    assert_int_equal(count_drafts(), 0);
    assert_old_file_is_whole(x);
    sumac_vector_destroy(large);
    sumac_vector_destroy(x);
}

static void die(int number)
{
    raise(SIGKILL);
}

/* The second piece of the vector cannot be read, and the attempt kills the process. A child of a fork cannot
 * use the GPU. */
static void save_until_killed(void)
{
    sumac_device *host = NULL;
    char *data = mmap(NULL, 2 * (size_t)PIECE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    omp_set_num_threads(1);
    signal(SIGSEGV, die);
    if (data != MAP_FAILED && !mprotect(data + PIECE_BYTES, PIECE_BYTES, PROT_NONE) &&
        !sumac_device_open("cpu", &host)) {
        const sumac_vector x =
            vector_view(host, data, 2 * (size_t)PIECE_BYTES / sizeof(double), SUMAC_FLOAT64);
        sumac_vector_save(&x, NULL, SAVED);
    }
    _exit(1);
}

static void a_save_killed_part_way_loses_nothing(void **state)
{
    sumac_vector *x = vector_of(old_values, 3, SUMAC_FLOAT64);
    assert_ok(sumac_vector_save(x, NULL, SAVED));
    const pid_t child = fork();
    if (!child) save_until_killed();
    int outcome = 0;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_true(WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGKILL);
    const int unnamed = open(test_temporary_path("."), O_RDWR | O_TMPFILE, S_IRUSR);
    if (unnamed >= 0) close(unnamed);
    assert_int_equal(count_drafts(), unnamed < 0);
    assert_old_file_is_whole(x);
    sumac_vector_destroy(x);
}

static void wrong_arguments_are_refused(void **state)
{
    sumac_vector *x = vector_of(old_values, 3, SUMAC_FLOAT64);
    sumac_vector borrowed = vector_range(x, 0, 2);
    assert_ok(sumac_vector_save(x, NULL, SAVED));
    assert_refused(sumac_vector_load(SAVED, NULL, &borrowed), SUMAC_ERROR_ARGUMENT, "borrows its memory");
    assert_refused(sumac_vector_load(SAVED, NULL, NULL), SUMAC_ERROR_ARGUMENT, "NULL");
    assert_refused(sumac_vector_save(x, NULL, NULL), SUMAC_ERROR_ARGUMENT, "NULL");
    assert_refused(sumac_vector_save(x, NULL, test_temporary_path("no/x.h5")), SUMAC_ERROR_FILE, "no/x.h5");
    sumac_vector_destroy(x);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_vector_streams_through_little_host_memory),
        cmocka_unit_test(every_bit_comes_back_on_another_device),
        cmocka_unit_test(a_file_of_version_one_loads_in_both_precisions),
        cmocka_unit_test(another_space_is_refused),
        cmocka_unit_test(files_that_are_missing_cut_off_or_newer_are_refused),
        cmocka_unit_test(a_changed_byte_is_refused_or_means_nothing),
        cmocka_unit_test(a_full_disk_leaves_the_old_file),
        cmocka_unit_test(a_save_killed_part_way_loses_nothing),
        cmocka_unit_test(wrong_arguments_are_refused),
    };
    return RUN_ON_DEVICE(tests);
}
