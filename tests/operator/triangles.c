#include "operator/triangles.h"

#include <math.h>
#include <stdio.h>

#include "support/support.h"

/* Points stand on a lattice of half the grid's spacing, which has the middle nodes of curved cells too. */
typedef struct {
    FILE *file;
    int n, degree, n_elements;
    uint64_t random;
} gmsh_file;

static void write_points(const gmsh_file *out)
{
    const int m = 2 * out->n;
    fprintf(out->file, "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n%d\n", (m + 1) * (m + 1));
    for (int k = 0; k < (m + 1) * (m + 1); k++) {
        const double x = (double)(k % (m + 1)) / m, y = floor((double)k / (m + 1)) / m;
        const double bump = x * (1 - x) * y * (1 - y);
        fprintf(out->file, "%d %.17g %.17g 0\n", k + 1, x + 0.9 * bump, y + bump * (x - 0.8));
    }
    fputs("$EndNodes\n", out->file);
}

/* `corners` are points of the lattice, in the order in which they go round the cell or the edge. */
static void write_element(gmsh_file *out, int tag, int n_corners, const int *corners)
{
    static const int types[2][3] = {{1, 2, 3}, {8, 9, 10}};
    const int first = (int)(8 + 8 * test_random(&out->random));
    const int step = test_random(&out->random) < -0.5 ? n_corners - 1 : 1;
    int at[4];
    fprintf(out->file, "%d %d 2 %d %d", ++out->n_elements, types[out->degree - 1][n_corners - 2], tag, tag);
    for (int k = 0; k < n_corners; k++) {
        at[k] = corners[(first + k * step) % n_corners];
        fprintf(out->file, " %d", at[k] + 1);
    }
    for (int k = 0; out->degree == 2 && k < (n_corners == 2 ? 1 : n_corners); k++)
        fprintf(out->file, " %d", (at[k] + at[(k + 1) % n_corners]) / 2 + 1);
    if (out->degree == 2 && n_corners == 4) fprintf(out->file, " %d", (at[0] + at[2]) / 2 + 1);
    fputc('\n', out->file);
}

static void write_elements(gmsh_file *out, int split_columns)
{
    const int n = out->n, right = 2, up = 2 * (2 * n + 1);
    fprintf(out->file, "$Elements\n%d\n", n * (n + split_columns + 4));
    for (int k = 0; k < n; k++) {
        for (int end = 0; end < 2; end++) {
            const int on_x = k * up + end * n * right, on_y = k * right + end * n * up;
            write_element(out, 1 + end, 2, (int[]){on_x, on_x + up});
            write_element(out, 3 + end, 2, (int[]){on_y, on_y + right});
        }
        for (int column = 0; column < n; column++) {
            const int a = k * up + column * right, b = a + right, c = b + up, d = a + up, tag = k % 2 ? 7 : 6;
            if (column >= split_columns) {
                write_element(out, tag, 4, (int[]){a, b, c, d});
            } else {
                write_element(out, tag, 3, (int[]){a, b, (k + column) % 2 ? c : d});
                write_element(out, tag, 3, (int[]){(k + column) % 2 ? a : b, c, d});
            }
        }
    }
    fputs("$EndElements\n", out->file);
}

sumac_mesh *triangle_mesh(int n, int split_columns, int geometry_degree)
{
    const char *path = test_temporary_path("triangles.msh");
    gmsh_file out = {.file = fopen(path, "w"), .n = n, .degree = geometry_degree, .random = 5};
    assert_non_null(out.file);
    write_points(&out);
    write_elements(&out, split_columns);
    assert_int_equal(fclose(out.file), 0);
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_read(path, &mesh));
    return mesh;
}
