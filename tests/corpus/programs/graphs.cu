// Stream capture, and graphs that are built node by node.
#include <vector>

#include "cases.cuh"

template <class Work>
cudaGraph_t captured(cudaStream_t stream, const Work& work) {
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  work();
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

cudaGraph_t new_graph() {
  cudaGraph_t graph = nullptr;
  cudaGraphCreate(&graph, 0);
  return graph;
}

cudaGraphExec_t launched(cudaGraph_t graph, int times = 1, unsigned flags = 0) {
  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiate(&executable, graph, flags);
  while (times-- > 0) cudaGraphLaunch(executable, nullptr);
  return executable;
}

void let_wait(cudaStream_t later, cudaStream_t earlier) {
  const cudaEvent_t event = new_event();
  cudaEventRecord(event, earlier);
  cudaStreamWaitEvent(later, event);
}

__global__ void add(int* v, int amount) { v[threadIdx.x] += amount; }
__global__ void sum(const int* v, int* total) { *total += v[0] + v[32]; }

cudaGraphNode_t add_adding(cudaGraph_t graph, const std::vector<cudaGraphNode_t>& after, int* v, int amount) {
  void* arguments[] = {&v, &amount};
  const cudaKernelNodeParams parameters{reinterpret_cast<void*>(add), 1, 32, 0, arguments};
  cudaGraphNode_t node = nullptr;
  cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &parameters);
  return node;
}

// right: 0 3000
CASE(capture_runs_nothing_until_the_launch) {
  int* v = zeros<int>(32);
  const cudaStream_t stream = new_stream();
  const cudaGraph_t graph = captured(stream, [&] {
    for (int amount = 1; amount <= 2; ++amount) add<<<1, 32, 0, stream>>>(v, amount);
  });
  printf("%d ", fetched(v));
  launched(graph, 1000);
  printf("%d\n", fetched(v));
}

cudaGraph_t diamond(int* v, int* total, bool joins_in_time) {
  const cudaStream_t stream = new_stream(), side = new_stream();
  return captured(stream, [&] {
    cudaMemsetAsync(v, 0, 256, stream);
    let_wait(side, stream);
    add<<<1, 32, 0, stream>>>(v, 1);
    add<<<1, 32, 0, side>>>(v + 32, 20);  // <-
    if (joins_in_time) let_wait(stream, side);
    sum<<<1, 1, 0, stream>>>(v, total);  // <-
    let_wait(stream, side);
  });
}
// race
CASE(join_that_comes_too_late) { launched(diamond(on_device<int>(64), zeros<int>(1), false)); }

// right: 63 4 1 2
CASE(fork_and_join) {
  int* total = zeros<int>(1);
  const cudaGraph_t graph = diamond(on_device<int>(64), total, true);
  launched(graph, 3);
  size_t nodes = 0, roots = 1;
  cudaGraphNode_t root = nullptr;
  cudaGraphNodeType type{};
  cudaGraphGetNodes(graph, nullptr, &nodes);
  cudaGraphGetRootNodes(graph, &root, &roots);
  cudaGraphNodeGetType(root, &type);
  printf("%d %zu %zu %d\n", fetched(total), nodes, roots, type);
}

// right: 4 4
CASE(edges_and_their_picture) {
  const cudaGraph_t graph = diamond(on_device<int>(64), zeros<int>(1), true);
  size_t edges = 0, arrows = 0;
#if CUDART_VERSION >= 13000
  cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges);
#else
  cudaGraphGetEdges(graph, nullptr, nullptr, &edges);
#endif
  cudaGraphDebugDotPrint(graph, "diamond.dot", 0);
  FILE* file = fopen("diamond.dot", "r");
  for (char line[500]; fgets(line, sizeof line, file) != nullptr;) arrows += strstr(line, " -> ") != nullptr;
  remove("diamond.dot");
  printf("%zu %zu\n", edges, arrows);
}

// race
CASE(edge_that_is_missing) {
  int* v = zeros<int>(32);
  const cudaGraph_t graph = new_graph();
  const cudaGraphNode_t first = add_adding(graph, {}, v, 1);
  add_adding(graph, {first}, v, 2);
  add_adding(graph, {first}, v, 3);
  launched(graph);
}

// right: 70003 70004
CASE(nodes_of_every_kind) {
  int *v = on_device<int>(32), *result = pinned<int>(32);
  const cudaGraph_t graph = new_graph(), child = new_graph();
  const cudaEvent_t done = new_event();
  cudaGraphNode_t fill, inner, empty, copy, host, record;
  const cudaMemsetParams filling{v, 0, 70000, 4, 32, 1};
  const cudaHostNodeParams callback{[](void* data) { static_cast<int*>(data)[1] += 1; }, result};
  add_adding(child, {add_adding(child, {}, v, 1)}, v, 2);
  cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &filling);
  cudaGraphAddChildGraphNode(&inner, graph, &fill, 1, child);
  cudaGraphAddEmptyNode(&empty, graph, &inner, 1);
  cudaGraphAddMemcpyNode1D(&copy, graph, &empty, 1, result, v, 128, cudaMemcpyDeviceToHost);
  cudaGraphAddHostNode(&host, graph, &copy, 1, &callback);
  cudaGraphAddEventRecordNode(&record, graph, &host, 1, done);
  cudaGraph_t clone = nullptr;
  cudaGraphClone(&clone, graph);
  cudaGraphDestroy(graph);
  cudaGraphDestroy(child);
  launched(clone, 2);
  cudaEventSynchronize(done);
  printf("%d %d\n", result[0], result[1]);
}

// right: 1 11 11 111
CASE(parameters_that_change) {
  int *v = zeros<int>(32), amount = 10;
  const cudaGraph_t graph = new_graph();
  const cudaGraphNode_t node = add_adding(graph, {}, v, 1);
  const cudaGraphExec_t executable = launched(graph, 0);
  const auto show = [&](const char* end) {
    cudaGraphLaunch(executable, nullptr);
    printf("%d%s", fetched(v), end);
  };
  cudaKernelNodeParams parameters{};
  cudaGraphKernelNodeGetParams(node, &parameters);
  void* arguments[] = {parameters.kernelParams[0], &amount};
  parameters.kernelParams = arguments;
  show(" ");
  cudaGraphExecKernelNodeSetParams(executable, node, &parameters);
  show(" ");
  cudaGraphNodeSetEnabled(executable, node, 0);
  show(" ");
  cudaGraphNodeSetEnabled(executable, node, 1);
  amount = 100;
  cudaGraphKernelNodeSetParams(node, &parameters);
  cudaGraphExecUpdateResultInfo info{};
  cudaGraphExecUpdate(executable, graph, &info);
  show("\n");
}

// right: 910 2 7
CASE(update_with_other_nodes) {
  int* v = zeros<int>(32);
  const cudaGraph_t graph = new_graph();
  const cudaGraphNode_t first = add_adding(graph, {}, v, 1);
  const cudaGraphExec_t executable = launched(graph);
  const cudaGraphNode_t second = add_adding(graph, {first}, v, 5);
  cudaGraphExecUpdateResultInfo info{};
  printf("%d ", cudaGraphExecUpdate(executable, graph, &info));
  cudaGraphLaunch(executable, nullptr);
  cudaGraphDestroyNode(first);
  launched(graph);
  printf("%d %d\n", info.result, fetched(v));
}

// right: 10 14
CASE(pageable_memory_is_read_at_each_launch) {
  int *v = on_device<int>(1), in = 0, out = 0;
  const cudaStream_t stream = new_stream();
  const cudaGraphExec_t executable =
      launched(captured(stream,
                        [&] {
                          cudaMemcpyAsync(v, &in, 4, cudaMemcpyDefault, stream);
                          twice<<<1, 1, 0, stream>>>(v);
                          cudaMemcpyAsync(&out, v, 4, cudaMemcpyDefault, stream);
                        }),
               0);
  for (in = 5; in <= 7; in += 2) {
    cudaGraphLaunch(executable, stream);
    cudaStreamSynchronize(stream);
    printf(in == 5 ? "%d " : "%d\n", out);
  }
}

// right: 4
CASE(one_graph_in_two_streams) {
  int* v = zeros<int>(32);
  const cudaGraph_t graph = new_graph();
  add_adding(graph, {}, v, 2);
  const cudaGraphExec_t executable = launched(graph, 0);
  for (int time = 0; time < 2; ++time) cudaGraphLaunch(executable, new_stream());
  printf("%d\n", fetched(v));
}

// race
CASE(host_that_does_not_wait_for_a_graph) {
  int* v = pinned<int>(32);
  const cudaGraph_t graph = new_graph();
  add_adding(graph, {}, v, 2);
  launched(graph);
  printf("%d\n", v[0]);  // <-
}

cudaGraph_t with_scratch(int* total, int** scratch, bool frees) {
  const cudaStream_t stream = new_stream();
  return captured(stream, [&] {
    cudaMallocAsync(scratch, 256, stream);
    count_up<<<1, 64, 0, stream>>>(*scratch, 0);
    sum<<<1, 1, 0, stream>>>(*scratch, total);
    if (frees) cudaFreeAsync(*scratch, stream);
  });
}
// right: 96 160 5
CASE(memory_that_a_graph_allocates) {
  int *total = zeros<int>(1), *scratch = nullptr;
  launched(with_scratch(total, &scratch, true), 3);
  printf("%d ", fetched(total));
  launched(with_scratch(total, &scratch, false), 2, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  printf("%d %d\n", fetched(total), fetched(scratch + 5));
  cudaFree(scratch);
}

cudaGraph_t freeing(int* scratch) {
  const cudaStream_t stream = new_stream();
  return captured(stream, [&] { cudaFreeAsync(scratch, stream); });
}
// right: 96
CASE(memory_that_another_graph_frees) {
  int *total = zeros<int>(1), *scratch = nullptr;
  cudaGraphExec_t allocating = nullptr, releasing = nullptr;
  cudaGraphInstantiateWithFlags(&allocating, with_scratch(total, &scratch, false), 0);
  cudaGraphLaunch(allocating, nullptr);
  cudaFreeAsync(scratch, nullptr);
  cudaDeviceSynchronize();
  cudaGraphInstantiateWithFlags(&releasing, freeing(scratch), 0);
  for (int turn = 0; turn < 2; ++turn) {
    cudaGraphLaunch(allocating, nullptr);
    cudaGraphLaunch(releasing, nullptr);
  }
  printf("%d\n", fetched(total));
}

// api
CASE(graph_that_frees_twice) {
  int* scratch = nullptr;
  launched(with_scratch(zeros<int>(1), &scratch, false));
  launched(freeing(scratch), 2);
}

// memory
CASE(memory_that_a_graph_has_freed) {
  int* scratch = nullptr;
  launched(with_scratch(zeros<int>(1), &scratch, true));
  fetched(scratch);
}

// memory
CASE(graph_that_outlives_its_buffer) {
  int* v = on_device<int>(32);
  const cudaStream_t stream = new_stream();
  const cudaGraph_t graph = captured(stream, [&] { cudaMemsetAsync(v, 0, 128, stream); });  // <-
  cudaFree(v);
  launched(graph);
}

// api
CASE(wait_during_a_capture) {
  const cudaStream_t stream = new_stream();
  launched(captured(stream, [&] { cudaStreamSynchronize(stream); }));  // <-
}

// api
CASE(program_that_gives_up_in_a_capture) {
  void* memory = nullptr;
  cudaStreamBeginCapture(new_stream(), cudaStreamCaptureModeGlobal);  // <-
  if (cudaMalloc(&memory, 4) != cudaSuccess) exit(1);                 // <-
}

// right: 900 901, 900 901, 906 901, 905 901, 907 901, 0 904, 401 0, 1
CASE(captures_that_fail_and_are_done_without) {
  int* v = zeros<int>(32);
  const cudaStream_t stream = new_stream(), side = new_stream();
  const cudaEvent_t old = new_event(), fresh = new_event();
  cudaEventRecord(old, side);
  for (int fault = 0; fault < 7; ++fault) {
    cudaGraph_t graph = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaEventRecord(fresh, stream);
    if (fault == 5) cudaStreamWaitEvent(side, fresh);
    printf("%d ", fault == 0   ? cudaDeviceSynchronize()
                  : fault == 1 ? cudaFree(nullptr)
                  : fault == 2 ? cudaMemset(v, 0, 4)
                  : fault == 3 ? cudaStreamWaitEvent(stream, old)
                  : fault == 4 ? cudaEventQuery(fresh)
                  : fault == 5 ? cudaMemsetAsync(v, 0, 4, side)
                               : cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    printf("%d, ", cudaStreamEndCapture(stream, &graph));
    cudaGetLastError();
  }
  add<<<1, 32>>>(v, 1);
  printf("%d\n", fetched(v));
}

// right: 0 1 1 12
CASE(node_added_in_a_relaxed_capture) {
  const cudaStream_t stream = new_stream();
  cudaGraph_t graph = nullptr;
  cudaStreamCaptureStatus status{};
  const cudaGraphNode_t* last = nullptr;
  size_t count = 0;
  int* v = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  printf("%d ", cudaMalloc(&v, 128));
  count_up<<<1, 32, 0, stream>>>(v, 1);
#if CUDART_VERSION >= 13000
  cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &last, nullptr, &count);
  cudaGraphNode_t node = add_adding(graph, {last[0]}, v, 5);
  cudaStreamUpdateCaptureDependencies(stream, &node, nullptr, 1, cudaStreamSetCaptureDependencies);
#else
  cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &last, &count);
  cudaGraphNode_t node = add_adding(graph, {last[0]}, v, 5);
  cudaStreamUpdateCaptureDependencies(stream, &node, 1, cudaStreamSetCaptureDependencies);
#endif
  twice<<<1, 32, 0, stream>>>(v);
  cudaStreamEndCapture(stream, &graph);
  launched(graph);
  printf("%d %zu %d\n", status, count, fetched(v));
}

// api
CASE(graph_that_has_been_destroyed) {
  const cudaGraphExec_t executable = launched(new_graph());
  cudaGraphExecDestroy(executable);
  cudaGraphLaunch(executable, nullptr);  // <-
}
