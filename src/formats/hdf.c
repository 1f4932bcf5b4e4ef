/* The HDF5 lock, error handling, files and groups. */
#include "formats/hdf.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/file.h>

#include "core/lock.h"

hdf_lock hdf_enter(void)
{
    hdf_lock lock = {.is_version_2 = 1};
    lock_acquire(LOCK_HDF5);
#ifndef H5_NO_DEPRECATED_SYMBOLS
    H5Eauto_is_v2(H5E_DEFAULT, &lock.is_version_2);
    if (!lock.is_version_2) H5Eget_auto1(&lock.old_handler, &lock.data);
#endif
    if (lock.is_version_2) H5Eget_auto2(H5E_DEFAULT, &lock.handler, &lock.data);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    return lock;
}

void hdf_leave(hdf_lock lock)
{
    if (lock.is_version_2) H5Eset_auto2(H5E_DEFAULT, lock.handler, lock.data);
#ifndef H5_NO_DEPRECATED_SYMBOLS
    if (!lock.is_version_2) H5Eset_auto1(lock.old_handler, lock.data);
#endif
    lock_release(LOCK_HDF5);
}

static herr_t note_deepest_error(unsigned depth, const H5E_error2_t *error, void *cause)
{
    if (depth || !error->desc) return 0;
    /* A failed system call comes with a dump of its arguments, and its own message in quotes. */
    static const char lead[] = "error message = '";
    const char *quoted = strstr(error->desc, lead);
    const char *text = quoted ? quoted + strlen(lead) : error->desc;
    *(hdf_path *)cause = hdf_format_path("%.*s", (int)strcspn(text, quoted ? "'" : "\n"), text);
    return 0;
}

sumac_status hdf_fail(const char *what, const char *path)
{
    hdf_path cause = {"HDF5 gives no cause"};
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note_deepest_error, &cause);
    return FAIL(SUMAC_ERROR_FILE, "%s %s: %s", what, path, cause.text);
}

void hdf_release(hid_t id)
{
    if (id > 0) H5Idec_ref(id);
}

bool hdf_has_signature(const input *in)
{
    /* HDF5's user block, of 512 bytes times a power of two, may come first. */
    for (int64_t offset = 0; offset < in->size; offset = offset ? 2 * offset : 512)
        if (input_has_bytes(in, offset, "\211HDF\r\n\032\n", 8)) return true;
    return false;
}

static herr_t refuse_external_link(const char *parent_file, const char *parent_group, const char *file,
                                   const char *object, unsigned *flags, hid_t access, void *data)
{
    (void)parent_file, (void)parent_group, (void)object, (void)flags, (void)access, (void)data;
    H5Epush2(H5E_DEFAULT, __FILE__, __func__, __LINE__, H5E_ERR_CLS, H5E_LINK, H5E_TRAVERSE,
             "it is an external link to %s, which is not followed (h5repack --merge copies the data in)",
             file);
    return -1;
}

herr_t hdf_disable_locking(hid_t access)
{
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && H5_VERS_MINOR == 10)
    return H5Pset_file_locking(access, false, true);
#else
    return access < 0 ? -1 : 0;
#endif
}

/* Where locks work they are kept, since they hold off a reader from a file that is being written. */
static bool refuses_locks(const input *in)
{
    const int descriptor = in->descriptor;
    if (flock(descriptor, LOCK_SH | LOCK_NB)) return errno != EWOULDBLOCK;
    flock(descriptor, LOCK_UN);
    return false;
}

sumac_status hdf_open(const char *path, hdf_file *file)
{
    input in = {0};
    sumac_status status = input_open(path, &in);
    if (!status && !hdf_has_signature(&in)) status = FAIL(SUMAC_ERROR_FILE, "it is not an HDF5 file");
    *file = (hdf_file){.size = in.size, .lacks_locks = !status && refuses_locks(&in)};
    input_close(&in);
    if (status) return status;
    file->access = H5Pcreate(H5P_DATASET_ACCESS);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    if (H5Pset_elink_cb(file->access, refuse_external_link, NULL) >= 0 &&
        (!file->lacks_locks || hdf_disable_locking(access) >= 0))
        file->id = H5Fopen(path, H5F_ACC_RDONLY, access);
    if (file->id <= 0) {
        status = hdf_fail("HDF5 cannot open", "the file");
        hdf_close(file);
    }
    hdf_release(access);
    return status;
}

void hdf_close(hdf_file *file)
{
    hdf_release(file->access);
    hdf_release(file->id);
    *file = (hdf_file){0};
}

hdf_path hdf_format_path(const char *format, ...)
{
    hdf_path path;
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(path.text, sizeof path.text, format, arguments) >= (int)sizeof path.text)
        memcpy(path.text + sizeof path.text - 4, "...", 3);
    va_end(arguments);
    return path;
}

bool hdf_exists(const hdf_file *file, const char *path)
{
    return file->id > 0 && H5Lexists(file->id, path, file->access) > 0;
}

bool hdf_is_group(const hdf_file *file, const char *path)
{
    const hid_t object = H5Oopen(file->id, path, file->access);
    const bool is_group = H5Iget_type(object) == H5I_GROUP;
    hdf_release(object);
    return is_group;
}

sumac_status hdf_check_link(const hdf_file *file, const char *path)
{
    const hid_t object = H5Oopen(file->id, path, file->access);
    const sumac_status status = object < 0 ? hdf_fail("cannot open", path) : SUMAC_OK;
    hdf_release(object);
    return status;
}

static herr_t add_member(hid_t group, const char *name, const H5L_info_t *link, void *names)
{
    (void)group, (void)link;
    return (herr_t)name_list_add(names, name);
}

sumac_status hdf_list(const hdf_file *file, const char *group, name_list *names)
{
    if (!*group) group = "/";
    if (strcmp(group, "/") != 0 && !hdf_exists(file, group)) return SUMAC_OK;
    const herr_t result = H5Literate_by_name(file->id, group, H5_INDEX_NAME, H5_ITER_INC, NULL, add_member,
                                             names, file->access);
    return result < 0 ? hdf_fail("cannot list", group) : (sumac_status)result;
}

sumac_status hdf_count_members(const hdf_file *file, const char *group, int64_t *count)
{
    H5G_info_t facts = {0};
    if (hdf_is_group(file, group) && H5Gget_info_by_name(file->id, group, &facts, file->access) < 0)
        return hdf_fail("cannot list", group);
    *count += (int64_t)facts.nlinks;
    return SUMAC_OK;
}

hdf_path hdf_first_member(const hdf_file *file, const char *group)
{
    hdf_path name = {""};
    if (hdf_exists(file, group))
        H5Lget_name_by_idx(file->id, group, H5_INDEX_NAME, H5_ITER_INC, 0, name.text, sizeof name.text - 1,
                           file->access);
    return name;
}

sumac_status hdf_choose_mesh(const hdf_file *file, const char *group, const char *wanted, hdf_path *mesh)
{
    name_list meshes = {0};
    int64_t chosen = 0;
    sumac_status status = hdf_list(file, group, &meshes);
    if (!status) status = name_choose_mesh(&meshes, wanted, &chosen);
    if (!status && meshes.names) *mesh = hdf_format_path("%s/%s", group, meshes.names[chosen]);
    name_list_free(&meshes);
    return status;
}
