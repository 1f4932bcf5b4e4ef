/* sumac-kokkos-physics: writes the C++ file that gives some physics their portable kernels. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "kernels/kokkos/tensor/layout.h"
#include "physics/generate.h"

static const char usage[] = "usage: sumac-kokkos-physics FUNCTION OUTPUT.cpp PHYSICS.c...\n"
                            "\n"
                            "Compile the output as you do your Kokkos code, with the flags of the package "
                            "sumac-kokkos. It defines\n"
                            "\n"
                            "    extern \"C\" const sumac_kokkos_kernels *FUNCTION(void);\n";

typedef struct {
    const char *function;
    text_buffer code;     /* the physics */
    text_buffer variants; /* the names of their types */
    text_buffer table;    /* their portable_physics */
} output;

static int count_components(const physics_declaration *declaration, physics_role role, int dim)
{
    int count = 0;
    for (int i = 0; i < declaration->n_items[role]; i++)
        count += physics_components(&declaration->items[role][i], dim);
    return count;
}

static bool suits_lines(const physics_declaration *declaration, int dim)
{
    const int *items = declaration->n_items;
    return physics_has_dimension(declaration, dim) && items[ROLE_TRIAL] && items[ROLE_TEST] &&
           !items[ROLE_FIELD] && !items[ROLE_OUTPUT] && !items[ROLE_INTEGRAL] && !declaration->normal &&
           count_components(declaration, ROLE_TRIAL, dim) <= LINES_MOST_COMPONENTS &&
           count_components(declaration, ROLE_TEST, dim) <= LINES_MOST_COMPONENTS &&
           count_components(declaration, ROLE_PARAMETER, dim) <= PLAN_MAX_PARAMETERS;
}

static void write_components(const physics_declaration *declaration, physics_role role, int dim,
                             text_buffer *code)
{
    unsigned values = 0, gradients = 0;
    int count = 0;
    for (int i = 0; i < declaration->n_items[role]; i++) {
        const physics_item *item = &declaration->items[role][i];
        for (int c = 0; c < physics_components(item, dim); c++, count++) {
            values |= (unsigned)item->value << count;
            gradients |= (unsigned)item->gradient << count;
        }
    }
    text_append(code, "sumac_portable::component_list<%d, %u, %u>, ", count, values, gradients);
}

static void write_sizes(const physics_declaration *declaration, int dim, text_buffer *code)
{
    if (!suits_lines(declaration, dim)) {
        text_append(code, "void");
        return;
    }
    text_append(code, "sumac_portable::point_sizes<%d, ", dim);
    write_components(declaration, ROLE_TRIAL, dim, code);
    write_components(declaration, ROLE_TEST, dim, code);
    text_append(code, "%d, %d>", declaration->position, count_components(declaration, ROLE_PARAMETER, dim));
}

/* Each variant has a namespace, with tensors of its own dimension and precision. */
static void write_variant(const physics_source *source, int id, sumac_precision precision, output *out)
{
    const int dim = 2 + id % 2;
    const char *real = precision == SUMAC_FLOAT32 ? "float" : "double";
    text_append(&out->code,
                "#undef SUMAC_POINTWISE_H\n#undef SUMAC_TENSOR_H\n#undef SUMAC_DIM\n#undef SUMAC_REAL\n"
                "namespace %s_%d_%s {\n",
                out->function, id, real);
    physics_generate_point(source, dim, precision, &out->code);
    text_append(&out->code, "struct sumac_variant {\n    static constexpr int id = %d;\n", id);
    text_append(&out->code, "    using real = sumac_real;\n    using sizes = ");
    write_sizes(&source->declaration, dim, &out->code);
    text_append(&out->code, ";\n    CELL_INLINE static void point(const real *from, real *to, int stride, "
                            "int32_t tag) { sumac_point(from, to, stride, tag); }\n};\n}\n\n");
    text_append(&out->variants, "%s%s_%d_%s::sumac_variant", out->variants.length ? ",\n" : "", out->function,
                id, real);
}

static sumac_status add_physics(const char *path, int number, output *out)
{
    physics_source source;
    const sumac_status status = physics_source_read(path, &source);
    if (status) return status;
    for (int v = 0; v < 4; v++)
        if (physics_has_dimension(&source.declaration, 2 + v / 2))
            write_variant(&source, 2 * number + v / 2, (sumac_precision)(v % 2), out);
    text_append(&out->table, "{");
    physics_generate_string(source.physics.text, &out->table);
    text_append(&out->table, ", {%d, %d}},\n", suits_lines(&source.declaration, 2),
                suits_lines(&source.declaration, 3));
    physics_source_free(&source);
    return SUMAC_OK;
}

static sumac_status save(const output *out, int n_physics, const char *path)
{
    if (out->code.status || out->variants.status || out->table.status) return SUMAC_ERROR_MEMORY;
    FILE *file = fopen(path, "w");
    const bool written =
        file &&
        fprintf(file,
                "#include \"kernels/kokkos/kernels.hpp\"\n\n#define restrict __restrict__\n\n%s"
                "extern \"C\" const sumac_kokkos_kernels *%s(void)\n{\n"
                "    using sumac_variants = sumac_portable::variant_list<%s>;\n"
                "    static const portable_physics sumac_table[] = {%s};\n"
                "    static const sumac_kokkos_kernels sumac_all = {PORTABLE_LAYOUT, %d, sumac_table, "
                "sumac_portable::launch<sumac_variants>};\n    return &sumac_all;\n}\n",
                out->code.chars, out->function, out->variants.chars, out->table.chars, n_physics) >= 0;
    if (file && !fclose(file) && written) return SUMAC_OK;
    const sumac_status status = FAIL(SUMAC_ERROR_FILE, "%s: %s", path, strerror(errno));
    if (file) (void)remove(path);
    return status;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        const bool asked = argc == 2 && !strcmp(argv[1], "--help");
        (void)fputs(usage, asked ? stdout : stderr);
        return asked ? 0 : 2;
    }
    output out = {.function = argv[1]};
    sumac_status status = SUMAC_OK;
    for (int k = 3; k < argc && !status; k++) status = add_physics(argv[k], k - 3, &out);
    if (!status) status = save(&out, argc - 3, argv[2]);
    if (status) (void)fprintf(stderr, "sumac-kokkos-physics: %s\n", sumac_last_error());
    text_free(&out.code);
    text_free(&out.variants);
    text_free(&out.table);
    return status ? 1 : 0;
}
