/* A file system with fewer features, and a signal at a bad moment, for LD_PRELOAD. The macros choose:
 * NO_LOCKS, NO_UNNAMED_FILES, NO_LINKS, and SIGNAL with SIGNAL_AT_SYNC or SIGNAL_AT_RENAME. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#ifdef NO_LOCKS
int flock(int file, int operation)
{
    errno = ENOLCK;
    return -1;
}
#endif

#ifdef NO_UNNAMED_FILES
int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if ((flags & O_TMPFILE) != O_TMPFILE) return openat(AT_FDCWD, path, flags, mode);
    errno = EOPNOTSUPP;
    return -1;
}

/* This is the name in a program with 64-bit offsets. */
int open64(const char *path, int flags, ...) __attribute__((alias("open")));
#endif

#ifdef NO_LINKS
int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    errno = EPERM;
    return -1;
}
#endif

#ifdef SIGNAL_AT_SYNC
int fsync(int file)
{
    return raise(SIGNAL);
}
#endif

#ifdef SIGNAL_AT_RENAME
int rename(const char *from, const char *to)
{
    raise(SIGNAL);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
#endif
