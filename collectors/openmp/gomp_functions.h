// SPDX-License-Identifier: MIT
#pragma once

// The entry points of GCC's libgomp that are wrapped: name, version, number of arguments, and how.
// clang-format off
#define WIDESHOT_GOMP_LOOPS(each, family, version, ofRuntime, ofOthers)                                                \
    each(GOMP_##family##_static_start, version, ofOthers, Begins<Construct::Loop>)                                     \
    each(GOMP_##family##_dynamic_start, version, ofOthers, Begins<Construct::Loop>)                                    \
    each(GOMP_##family##_guided_start, version, ofOthers, Begins<Construct::Loop>)                                     \
    each(GOMP_##family##_runtime_start, version, ofRuntime, Begins<Construct::Loop>)

#define WIDESHOT_GOMP_FUNCTIONS(each)                                                                                  \
    each(GOMP_parallel, "GOMP_4.0", 4, Forks<>)                                                                        \
    each(GOMP_parallel_reductions, "GOMP_5.0", 4, ForksWithReductions)                                                 \
    each(GOMP_parallel_sections, "GOMP_4.0", 5, Forks<Construct::Sections>)                                            \
    each(GOMP_parallel_loop_static, "GOMP_4.0", 8, Forks<Construct::Loop>)                                             \
    each(GOMP_parallel_loop_dynamic, "GOMP_4.0", 8, Forks<Construct::Loop>)                                            \
    each(GOMP_parallel_loop_guided, "GOMP_4.0", 8, Forks<Construct::Loop>)                                             \
    each(GOMP_parallel_loop_runtime, "GOMP_4.0", 7, Forks<Construct::Loop>)                                            \
    each(GOMP_parallel_loop_nonmonotonic_dynamic, "GOMP_4.5", 8, Forks<Construct::Loop>)                               \
    each(GOMP_parallel_loop_nonmonotonic_guided, "GOMP_4.5", 8, Forks<Construct::Loop>)                                \
    each(GOMP_parallel_loop_nonmonotonic_runtime, "GOMP_5.0", 7, Forks<Construct::Loop>)                               \
    each(GOMP_parallel_loop_maybe_nonmonotonic_runtime, "GOMP_5.0", 7, Forks<Construct::Loop>)                         \
                                                                                                                       \
    WIDESHOT_GOMP_LOOPS(each, loop, "GOMP_1.0", 5, 6)                                                                  \
    WIDESHOT_GOMP_LOOPS(each, loop_ordered, "GOMP_1.0", 5, 6)                                                          \
    WIDESHOT_GOMP_LOOPS(each, loop_ull, "GOMP_2.0", 6, 7)                                                              \
    WIDESHOT_GOMP_LOOPS(each, loop_ull_ordered, "GOMP_2.0", 6, 7)                                                      \
    WIDESHOT_GOMP_LOOPS(each, loop_doacross, "GOMP_4.5", 4, 5)                                                         \
    WIDESHOT_GOMP_LOOPS(each, loop_ull_doacross, "GOMP_4.5", 4, 5)                                                     \
    each(GOMP_loop_nonmonotonic_dynamic_start, "GOMP_4.5", 6, Begins<Construct::Loop>)                                 \
    each(GOMP_loop_nonmonotonic_guided_start, "GOMP_4.5", 6, Begins<Construct::Loop>)                                  \
    each(GOMP_loop_nonmonotonic_runtime_start, "GOMP_5.0", 5, Begins<Construct::Loop>)                                 \
    each(GOMP_loop_maybe_nonmonotonic_runtime_start, "GOMP_5.0", 5, Begins<Construct::Loop>)                           \
    each(GOMP_loop_ull_nonmonotonic_dynamic_start, "GOMP_4.5", 7, Begins<Construct::Loop>)                             \
    each(GOMP_loop_ull_nonmonotonic_guided_start, "GOMP_4.5", 7, Begins<Construct::Loop>)                              \
    each(GOMP_loop_ull_nonmonotonic_runtime_start, "GOMP_5.0", 6, Begins<Construct::Loop>)                             \
    each(GOMP_loop_ull_maybe_nonmonotonic_runtime_start, "GOMP_5.0", 6, Begins<Construct::Loop>)                       \
    each(GOMP_loop_start, "GOMP_5.0", 9, Begins<Construct::Loop>)                                                      \
    each(GOMP_loop_ordered_start, "GOMP_5.0", 9, Begins<Construct::Loop>)                                              \
    each(GOMP_loop_doacross_start, "GOMP_5.0", 8, Begins<Construct::Loop>)                                             \
    each(GOMP_loop_ull_start, "GOMP_5.0", 10, Begins<Construct::Loop>)                                                 \
    each(GOMP_loop_ull_ordered_start, "GOMP_5.0", 10, Begins<Construct::Loop>)                                         \
    each(GOMP_loop_ull_doacross_start, "GOMP_5.0", 8, Begins<Construct::Loop>)                                         \
    each(GOMP_loop_end, "GOMP_1.0", 0, Lasts<Construct::ImplicitBarrier>)                                              \
    each(GOMP_loop_end_cancel, "GOMP_4.0", 0, Lasts<Construct::ImplicitBarrier>)                                       \
    each(GOMP_loop_end_nowait, "GOMP_1.0", 0, Ends<Construct::Loop>)                                                   \
                                                                                                                       \
    each(GOMP_sections_start, "GOMP_1.0", 1, Begins<Construct::Sections>)                                              \
    each(GOMP_sections2_start, "GOMP_5.0", 3, Begins<Construct::Sections>)                                             \
    each(GOMP_sections_end, "GOMP_1.0", 0, Lasts<Construct::ImplicitBarrier>)                                          \
    each(GOMP_sections_end_cancel, "GOMP_4.0", 0, Lasts<Construct::ImplicitBarrier>)                                   \
    each(GOMP_sections_end_nowait, "GOMP_1.0", 0, Ends<Construct::Sections>)                                           \
    each(GOMP_single_start, "GOMP_1.0", 0, ElectsOne)                                                                  \
    each(GOMP_single_copy_start, "GOMP_1.0", 0, ElectsOneToCopy)                                                       \
    each(GOMP_single_copy_end, "GOMP_1.0", 1, Lasts<Construct::ImplicitBarrier>)                                       \
                                                                                                                       \
    each(GOMP_barrier, "GOMP_1.0", 0, Lasts<Construct::Barrier>)                                                       \
    each(GOMP_barrier_cancel, "GOMP_4.0", 0, Lasts<Construct::Barrier>)                                                \
    each(GOMP_task, "GOMP_2.0", 10, MakesTask)                                                                         \
    each(GOMP_taskloop, "GOMP_4.5", 11, MakesTaskLoop)                                                                 \
    each(GOMP_taskloop_ull, "GOMP_4.5", 11, MakesTaskLoop)                                                             \
    each(GOMP_taskwait, "GOMP_2.0", 0, Lasts<Construct::TaskWait>)                                                     \
    each(GOMP_taskwait_depend, "GOMP_5.0", 1, Lasts<Construct::TaskWait>)                                              \
    each(GOMP_taskgroup_end, "GOMP_4.0", 0, Lasts<Construct::TaskGroupWait>)                                           \
                                                                                                                       \
    each(GOMP_critical_start, "GOMP_1.0", 0, EntersCritical)                                                           \
    each(GOMP_critical_name_start, "GOMP_1.0", 1, EntersCritical)                                                      \
    each(GOMP_critical_end, "GOMP_1.0", 0, Ends<Construct::Critical>)                                                  \
    each(GOMP_critical_name_end, "GOMP_1.0", 1, Ends<Construct::Critical>)                                             \
    each(GOMP_ordered_start, "GOMP_1.0", 0, EntersOrdered)                                                             \
    each(GOMP_ordered_end, "GOMP_1.0", 0, Ends<Construct::Ordered>)                                                    \
    each(omp_set_lock, "OMP_3.0", 1, Lasts<Construct::LockWait>)                                                       \
    each(omp_set_lock_, "OMP_3.0", 1, Lasts<Construct::LockWait>)                                                      \
    each(omp_set_nest_lock, "OMP_3.0", 1, Lasts<Construct::LockWait>)                                                  \
    each(omp_set_nest_lock_, "OMP_3.0", 1, Lasts<Construct::LockWait>)
// clang-format on
