#include "core/team_size.h"

#include <math.h>

/* Trying more threads costs some time slices, so each failure doubles the wait until the next try. */
static const double least_patience = 0.04, most_patience = 1.28;
/* With this much work in a region, a thread gains more on a shared core than it loses at the barriers. */
static const double long_share_seconds = 0.05;

void team_size_update(team_size *size, int most, team_load load, double now)
{
    double threads = team_size_get(size, most);
    if (load.waiting > 0 && threads > 1) {
        threads = fmax(threads - ceil(load.waiting), 1);
        size->patience = fmin(fmax(2 * size->patience, least_patience), most_patience);
        size->next_try = now + size->patience;
    } else if (threads == most) {
        size->patience /= 2;
    } else if (load.waiting == 0 && now >= size->next_try) {
        threads *= 2;
    }
    threads = fmax(threads, floor(load.region_seconds / long_share_seconds));
    size->limit = threads < most ? (int)threads : 0;
}
