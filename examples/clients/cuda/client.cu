// A CUDA runtime program with its own stream and memory. On an adaptive mesh it applies one operator in three
// ways, which must agree: by a call of sumac, by replaying a graph that holds that call, and by its own
// kernel.
//
//     nvcc -arch=native client.cu $(pkg-config --cflags --libs sumac)
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>
#include <random>
#include <vector>

#include "helmholtz.cuh"

using numbers = std::vector<double>;

static void fail(const char *message)
{
    std::fprintf(stderr, "client: %s\n", message);
    std::exit(EXIT_FAILURE);
}

static void check(sumac_status status)
{
    if (status) fail(sumac_last_error());
}

static void check(cudaError_t error)
{
    if (error) fail(cudaGetErrorString(error));
}

// Refining two cells in three of a bent box gives hanging faces, and edges that hang alone.
static sumac_space *create_space()
{
    auto box = sumac::sized<sumac_box_options>();
    box.dim = 3;
    box.cells[0] = 7, box.cells[1] = 6, box.cells[2] = 5;
    box.perturb = 0.3;
    std::vector<int8_t> marks(box.cells[0] * box.cells[1] * box.cells[2]);
    for (size_t cell = 0; cell < marks.size(); cell++) marks[cell] = cell % 3 ? SUMAC_REFINE : SUMAC_KEEP;
    auto options = sumac::sized<sumac_space_options>();
    options.degree = degree;

    sumac_mesh *coarse = nullptr, *mesh = nullptr;
    sumac_space *space = nullptr;
    check(sumac_mesh_create_box(&box, &coarse));
    check(sumac_mesh_adapt(coarse, static_cast<int64_t>(marks.size()), marks.data(), &mesh));
    check(sumac_space_create(mesh, &options, &space));
    sumac_mesh_destroy(coarse);
    sumac_mesh_destroy(mesh);
    return space;
}

static tables make_tables(const sumac_cell_arrays &arrays)
{
    tables basis;
    std::memcpy(basis.values, arrays.values, sizeof basis.values);
    std::memcpy(basis.derivatives, arrays.derivatives, sizeof basis.derivatives);
    std::memcpy(basis.halves, arrays.halves, sizeof basis.halves);
    return basis;
}

// What the host code owns.
struct work {
    cudaStream_t stream;
    double *x, *y;
    size_t length, bytes;
};

static void apply_own_kernel(const sumac_cell_arrays &arrays, const work &own)
{
    const tables basis = make_tables(arrays);
    const int threads = 32;
    check(cudaMemsetAsync(own.y, 0, own.bytes, own.stream));
    for (int64_t color = 0; color < arrays.n_colors; color++) {
        const int start = arrays.start[color], end = arrays.start[color + 1];
        const int blocks = (end - start + threads - 1) / threads;
        if (blocks) add_color<<<blocks, threads, 0, own.stream>>>(arrays, basis, start, end, own.x, own.y);
        check(cudaGetLastError());
    }
}

// Leaves y full of NaN, so that an entry which the next apply misses cannot pass.
static numbers take_result(const work &own)
{
    numbers result(own.length);
    check(cudaMemcpyAsync(result.data(), own.y, own.bytes, cudaMemcpyDeviceToHost, own.stream));
    check(cudaMemsetAsync(own.y, 0xff, own.bytes, own.stream));
    check(cudaStreamSynchronize(own.stream));
    return result;
}

static double relative_difference(const numbers &a, const numbers &b)
{
    double difference = 0, size = 0;
    for (size_t i = 0; i < a.size(); i++) {
        difference += (a[i] - b[i]) * (a[i] - b[i]);
        size += a[i] * a[i];
    }
    return std::sqrt(difference / size);
}

static cudaGraphExec_t capture_apply(sumac_operator *op, const work &own)
{
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    check(cudaStreamBeginCapture(own.stream, cudaStreamCaptureModeGlobal));
    check(sumac_operator_apply_arrays(op, 1, own.x, 0, own.y));
    check(cudaStreamEndCapture(own.stream, &graph));
    check(cudaGraphInstantiateWithFlags(&replay, graph, 0));
    check(cudaGraphDestroy(graph));
    return replay;
}

// The graph reads what x holds when it is replayed.
static bool compare(sumac_operator *op, const sumac_cell_arrays &arrays, const work &own)
{
    const cudaGraphExec_t replay = capture_apply(op, own);
    std::mt19937 random(1);
    numbers x(own.length);
    bool agree = true;
    for (int round = 0; round < 3; round++) {
        for (double &entry : x) entry = std::uniform_real_distribution<double>(-1, 1)(random);
        check(cudaMemcpyAsync(own.x, x.data(), own.bytes, cudaMemcpyHostToDevice, own.stream));
        check(sumac_operator_apply_arrays(op, 1, own.x, 0, own.y));
        const numbers called = take_result(own);
        check(cudaGraphLaunch(replay, own.stream));
        const bool same = take_result(own) == called;
        apply_own_kernel(arrays, own);
        const double difference = relative_difference(called, take_result(own));
        std::printf("the graph gives %s bits, and the own kernel differs by %.1e\n",
                    same ? "the same" : "OTHER", difference);
        agree = agree && same && difference < 1e-13;
    }
    check(cudaGraphExecDestroy(replay));
    return agree;
}

int main()
{
    int gpus = 0;
    const cudaError_t missing = cudaGetDeviceCount(&gpus);
    if (missing) {
        std::printf("there is no GPU: %s\n", cudaGetErrorString(missing));
        return 77;
    }
    sumac_space *space = create_space();
    auto info = sumac::sized<sumac_space_info>();
    check(sumac_space_get_info(space, &info));

    work own = {};
    own.length = static_cast<size_t>(info.unknowns);
    own.bytes = own.length * sizeof(double);
    check(cudaStreamCreateWithFlags(&own.stream, cudaStreamNonBlocking));
    check(cudaMalloc(&own.x, own.bytes));
    check(cudaMalloc(&own.y, own.bytes));

    // With the stream set first, the copies of the setup are ordered before the host's kernels too.
    sumac_device *device = nullptr;
    sumac_operator *op = nullptr;
    sumac_cell_data *data = nullptr;
    auto arrays = sumac::sized<sumac_cell_arrays>();
    const auto c = [](const double *x, double *value, void *) { *value = reaction(x[0], x[1], x[2]); };
    check(sumac_device_open("cuda", &device));
    check(sumac_device_set_stream(device, own.stream));
    check(sumac_operator_create(device, space, sumac_helmholtz(), nullptr, &op));
    check(sumac_operator_set_function(op, "c", c, nullptr, 1));
    check(sumac_cell_data_create(device, space, nullptr, &data));
    check(sumac_cell_data_get(data, &arrays));
    std::printf("%lld cells in %lld colors, %zu unknowns\n", static_cast<long long>(arrays.n_cells),
                static_cast<long long>(arrays.n_colors), own.length);

    const bool agree = compare(op, arrays, own);

    sumac_cell_data_destroy(data);
    sumac_operator_destroy(op);
    sumac_device_destroy(device);
    sumac_space_destroy(space);
    check(cudaFree(own.x));
    check(cudaFree(own.y));
    check(cudaStreamDestroy(own.stream));
    return agree ? EXIT_SUCCESS : EXIT_FAILURE;
}
