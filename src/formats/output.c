#include "formats/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/partial_files.h"

static sumac_status check(int error)
{
    return error ? FAIL(SUMAC_ERROR_FILE, "cannot be written: %s", strerror(error)) : SUMAC_OK;
}

/* The time tells apart the files of one thread, and threads with one id on the nodes of a cluster. */
static void choose_name(output_file *file)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    file->temporary =
        path_beside(file->path, ".sumac-%ld-%lx-%08lx.part", (long)gettid(), (long)now.tv_sec, now.tv_nsec);
    file->is_named = true;
    file->entry = partial_file_note(file->temporary.chars);
}

static void forget_name(output_file *file)
{
    if (file->is_named) partial_file_forget(file->entry);
    file->is_named = false;
    *file->temporary.chars = 0;
}

/* Unlike mkstemp, this gives the permissions of an ordinary new file. */
static sumac_status create_named(output_file *file)
{
    choose_name(file);
    file->descriptor = open(file->temporary.chars, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    const sumac_status status = check(file->descriptor < 0 ? errno : 0);
    if (status) forget_name(file);
    return status;
}

/* False if the system has no such files, or no /proc by which to reach them. */
static bool create_unnamed(output_file *file, const char *folder)
{
    file->descriptor = open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, 0666);
    if (file->descriptor < 0) return false;
    file->temporary = path_beside("/proc/self/fd/", "%d", file->descriptor);
    if (access(file->temporary.chars, F_OK)) output_close(file);
    return *file->temporary.chars;
}

/* In a folder such as /tmp, only the owner of a file or of the folder may replace the file. */
static bool may_replace(const struct stat *older, const char *folder)
{
    struct stat around;
    const uid_t user = geteuid();
    return user == 0 || user == older->st_uid || stat(folder, &around) || !(around.st_mode & S_ISVTX) ||
           user == around.st_uid;
}

static sumac_status check_older(const char *path, const struct stat *older, const char *folder)
{
    if (!S_ISREG(older->st_mode))
        return FAIL(SUMAC_ERROR_FILE, "cannot be written: it is a %s, not a regular file",
                    S_ISDIR(older->st_mode) ? "directory" : "pipe or device");
    return check(access(path, W_OK) ? errno : may_replace(older, folder) ? 0 : EPERM);
}

sumac_status output_open(const char *path, output_file *file)
{
    *file = (output_file){.path = path};
    struct stat older;
    const file_path folder = path_beside(path, ".");
    const bool exists = !stat(path, &older);
    sumac_status status = check(exists || (errno == ENOENT && *name_of_file(path)) ? 0 : errno);
    if (!status && exists) status = check_older(path, &older, folder.chars);
    if (!status && !create_unnamed(file, folder.chars)) status = create_named(file);
    if (!status && exists) fchmod(file->descriptor, older.st_mode & 0777);
    return status;
}

sumac_status output_check(const char *path)
{
    output_file file;
    const sumac_status status = output_open(path, &file);
    output_close(&file);
    return status;
}

sumac_status output_write(output_file *file, const char *text)
{
    return check(dprintf(file->descriptor, "%s", text) < 0 ? errno : 0);
}

sumac_status output_reserve(output_file *file, int64_t size)
{
    const int error = posix_fallocate(file->descriptor, 0, size);
    return check(error == EOPNOTSUPP || error == EINVAL ? 0 : error);
}

sumac_status output_truncate(output_file *file, int64_t size)
{
    return check(ftruncate(file->descriptor, size) ? errno : 0);
}

static bool link_unnamed(const output_file *file, const char *name)
{
    return !linkat(AT_FDCWD, file->temporary.chars, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

static sumac_status copy_content(int from, int to)
{
    struct stat facts;
    if (fstat(from, &facts)) return check(errno);
    fchmod(to, facts.st_mode & 0777);
    for (off_t at = 0; at < facts.st_size;) {
        const ssize_t copied = sendfile(to, from, &at, facts.st_size - at);
        if (copied <= 0) return check(copied ? errno : EIO);
    }
    return check(fsync(to) ? errno : 0);
}

/* A link cannot replace a file, so the draft gets a name first. Where links are refused, it is copied. */
static sumac_status give_name(output_file *file)
{
    output_file named = {.path = file->path, .descriptor = file->descriptor};
    sumac_status status = SUMAC_OK;
    choose_name(&named);
    if (!link_unnamed(file, named.temporary.chars)) {
        forget_name(&named);
        status = create_named(&named);
        if (!status) status = copy_content(file->descriptor, named.descriptor);
        output_close(file);
    }
    *file = named;
    return status;
}

static sumac_status put_in_place(output_file *file)
{
    const bool is_linked = !file->is_named && link_unnamed(file, file->path);
    sumac_status status = is_linked || file->is_named ? SUMAC_OK : give_name(file);
    if (!status && !is_linked && rename(file->temporary.chars, file->path)) status = check(errno);
    if (!status) {
        close(file->descriptor);
        forget_name(file);
    }
    output_close(file);
    return status;
}

/* Signals are blocked meanwhile, so that none leaves a temporary name behind, or only half of a pair. */
sumac_status output_commit_pair(output_file *first, output_file *second)
{
    sigset_t all, before;
    sumac_status status =
        check(fsync(first->descriptor) || (second && fsync(second->descriptor)) ? errno : 0);
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (!status) status = put_in_place(first);
    if (!status && second) status = put_in_place(second);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

sumac_status output_commit(output_file *file)
{
    return output_commit_pair(file, NULL);
}

void output_close(output_file *file)
{
    if (*file->temporary.chars) close(file->descriptor);
    if (file->is_named) unlink(file->temporary.chars);
    forget_name(file);
}
