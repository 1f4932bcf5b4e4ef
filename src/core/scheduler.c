#include "core/scheduler.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/memory.h"

/* The start of a file; empty if it cannot be read. */
static void read_text(const char *path, char *text, size_t size)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    text[length > 0 ? length : 0] = 0;
    if (file >= 0) close(file);
}

typedef struct {
    int64_t first, second;
} number_pair;

/* The integers with which a file starts; 0 for those that it lacks. */
static number_pair read_numbers(const char *folder, const char *name)
{
    char path[PATH_MAX], text[64] = "", *rest = NULL;
    if (snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX) read_text(path, text, sizeof text);
    const int64_t first = strtoll(text, &rest, 10);
    return (number_pair){first, strtoll(rest, NULL, 10)};
}

thread_times scheduler_thread_times(void)
{
    const number_pair nanoseconds = read_numbers("/proc/thread-self", "schedstat");
    return (thread_times){1e-9 * (double)nanoseconds.first, 1e-9 * (double)nanoseconds.second};
}

/* Version 2 has the quota and its period in one file, and version 1 in two. "max" and -1 stand for none. */
static int64_t quota_of(const char *folder)
{
    number_pair time = read_numbers(folder, "cpu.max");
    if (time.first <= 0) time.first = read_numbers(folder, "cpu.cfs_quota_us").first;
    if (time.first > 0 && time.second <= 0) time.second = read_numbers(folder, "cpu.cfs_period_us").first;
    return time.first > 0 && time.second > 0 ? divide_up(time.first, time.second) : INT_MAX;
}

/* Each group above limits it too. A container may see its own group at the top, and none of the path. */
static int64_t least_quota(const char *root, const char *controllers, const char *group)
{
    char folder[PATH_MAX];
    int64_t least = INT_MAX;
    if (snprintf(folder, sizeof folder, "%s/%s%s/", root, controllers, group) >= PATH_MAX) return least;
    for (char *slash = NULL; (slash = strrchr(folder + strlen(root) + 1, '/'));) {
        *slash = 0;
        const int64_t quota = quota_of(folder);
        if (quota < least) least = quota;
    }
    return least;
}

/* A line is "number:controllers:path", without controllers in version 2. */
int scheduler_quota(const char *groups, const char *root)
{
    char text[8192], *rest = text;
    int64_t least = INT_MAX;
    read_text(groups, text, sizeof text);
    for (char *line = NULL; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        const bool may_limit = line && (!*controllers || strstr(controllers, "cpu"));
        const int64_t quota = may_limit ? least_quota(root, controllers, line) : INT_MAX;
        if (quota < least) least = quota;
    }
    return (int)least;
}

/* The folder has two links of its own, and one for each thread. */
bool scheduler_has_other_threads(void)
{
    struct stat tasks;
    return stat("/proc/self/task", &tasks) || tasks.st_nlink != 3;
}
