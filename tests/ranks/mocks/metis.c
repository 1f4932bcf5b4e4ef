/* A METIS with 64-bit integers. It puts the first quarter of the vertices into part 0, and fails on any input
 * that is not the dual graph of 8 by 8 cells. Like the real one it takes over SIGTERM, and then one arrives.
 */
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

int METIS_SetDefaultOptions(int64_t *options)
{
    memset(options, -1, 40 * sizeof *options);
    return 1;
}

int METIS_PartGraphRecursive(const int64_t *n, const int64_t *n_weights, const int64_t *start,
                             const int64_t *neighbours, const int64_t *weights, const int64_t *sizes,
                             const int64_t *edge_weights, const int64_t *n_parts, const float *shares,
                             const float *imbalance, const int64_t *options, int64_t *cut, int64_t *parts)
{
    if (*n != 64 || *n_weights != 1 || *n_parts != 2 || start[64] != 224 || options[39] != -1) return -2;
    struct sigaction now = {.sa_handler = SIG_IGN};
    signal(SIGTERM, SIG_IGN);
    for (int tries = 0; tries < 10000 && now.sa_handler == SIG_IGN; tries++) {
        usleep(1000);
        sigaction(SIGTERM, NULL, &now);
    }
    kill(getpid(), SIGTERM);
    for (int v = 0; v < 64; v++) parts[v] = v >= 16;
    *cut = 0;
    return 1;
}
