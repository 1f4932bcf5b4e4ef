#include "mesh/formats/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mesh/formats/names.h"

static sumac_status check(int error)
{
    return error ? FAIL(SUMAC_ERROR_FILE, "cannot be written: %s", strerror(error)) : SUMAC_OK;
}

/* Unlike mkstemp, this gives the permissions of an ordinary new file. */
static sumac_status create_temporary(output_file *file)
{
    int error = EEXIST;
    for (int attempt = 0; error == EEXIST; attempt++) {
        text_append(&file->temporary, "%.*s.sumac-%ld-%d.part", (int)(name_of_file(file->path) - file->path),
                    file->path, (long)getpid(), attempt);
        if (file->temporary.status) return file->temporary.status;
        file->descriptor = open(file->temporary.chars, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        error = file->descriptor < 0 ? errno : 0;
        if (error) text_free(&file->temporary);
    }
    return check(error);
}

sumac_status output_open(const char *path, output_file *file)
{
    *file = (output_file){.path = path};
    struct stat older;
    const bool exists = !stat(path, &older);
    if (exists && !S_ISREG(older.st_mode))
        return FAIL(SUMAC_ERROR_FILE, "cannot be written: it is a %s, not a regular file",
                    S_ISDIR(older.st_mode) ? "directory" : "pipe or device");
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT) return check(errno);
    const sumac_status status = create_temporary(file);
    if (!status && exists) fchmod(file->descriptor, older.st_mode & 0777);
    return status;
}

sumac_status output_write(output_file *file, const char *bytes, int64_t length)
{
    while (length > 0) {
        const ssize_t written = write(file->descriptor, bytes, length);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return check(errno);
        bytes += written;
        length -= written;
    }
    return SUMAC_OK;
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

sumac_status output_commit(output_file *file)
{
    if (fsync(file->descriptor) || rename(file->temporary.chars, file->path)) return check(errno);
    close(file->descriptor);
    text_free(&file->temporary);
    return SUMAC_OK;
}

void output_close(output_file *file)
{
    if (file->temporary.length) {
        close(file->descriptor);
        unlink(file->temporary.chars);
    }
    text_free(&file->temporary);
}

bool output_is_same_file(const char *path, const char *other)
{
    struct stat one, two;
    return !stat(path, &one) && !stat(other, &two) && one.st_dev == two.st_dev && one.st_ino == two.st_ino;
}
