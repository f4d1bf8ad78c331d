// SPDX-License-Identifier: MIT
#pragma once

// The calls that are recorded, each with the struct in module/ that says how. MPI_Initialized and MPI_Finalized must
// stay out: programs look for those symbols to learn whether there is an MPI.
// clang-format off

// MPI 4 gives each of these a twin for large counts, whose name ends in _c.
#define WIDESHOT_MPI_3_WITH_COUNTS(X) \
    X(Send, BlockingSend) X(Bsend, BlockingSend) X(Ssend, BlockingSend) X(Rsend, BlockingSend) X(Isend, StartSend) \
    X(Ibsend, StartSend) X(Issend, StartSend) X(Irsend, StartSend) X(Send_init, PrepareSend) \
    X(Bsend_init, PrepareSend) X(Ssend_init, PrepareSend) X(Rsend_init, PrepareSend) X(Recv, BlockingReceive) \
    X(Irecv, StartReceive) X(Recv_init, PrepareReceive) X(Mrecv, MatchedReceive) X(Imrecv, StartMatchedReceive) \
    X(Sendrecv, SendAndReceive) X(Sendrecv_replace, SendAndReceive) X(Bcast, Collective<Broadcast>) \
    X(Gather, Collective<Gather>) X(Gatherv, Collective<Gather>) X(Scatter, Collective<Scatter>) \
    X(Scatterv, Collective<Scatter>) X(Allgather, Collective<AllGather>) X(Allgatherv, Collective<AllGather>) \
    X(Alltoall, Collective<AllToAll>) X(Alltoallv, Collective<AllToAll>) X(Alltoallw, Collective<AllToAll>) \
    X(Reduce, Collective<Reduce>) X(Allreduce, Collective<AllReduce>) X(Scan, Collective<AllReduce>) \
    X(Exscan, Collective<ExclusiveScan>) X(Reduce_scatter, Collective<ReduceScatter>) \
    X(Reduce_scatter_block, Collective<ReduceScatter>) X(Neighbor_allgather, Collective<Neighbours>) \
    X(Neighbor_allgatherv, Collective<Neighbours>) X(Neighbor_alltoall, Collective<Neighbours>) \
    X(Neighbor_alltoallv, Collective<Neighbours>) X(Neighbor_alltoallw, Collective<Neighbours>) X(Ibcast, StartOther) \
    X(Igather, StartOther) X(Igatherv, StartOther) X(Iscatter, StartOther) X(Iscatterv, StartOther) \
    X(Ireduce, StartOther) X(Iallreduce, StartOther) X(Iscan, StartOther) X(Iexscan, StartOther) \
    X(Ireduce_scatter, StartOther) X(Ireduce_scatter_block, StartOther) X(Iallgather, StartOther) \
    X(Iallgatherv, StartOther) X(Ialltoall, StartOther) X(Ialltoallv, StartOther) X(Ialltoallw, StartOther) \
    X(Ineighbor_allgather, StartOther) X(Ineighbor_allgatherv, StartOther) X(Ineighbor_alltoall, StartOther) \
    X(Ineighbor_alltoallv, StartOther) X(Ineighbor_alltoallw, StartOther) X(Rput, StartOther) X(Rget, StartOther) \
    X(Raccumulate, StartOther) X(Rget_accumulate, StartOther) X(Put, State) X(Get, State) X(Accumulate, State) \
    X(Get_accumulate, State) X(Win_create, State) X(Win_allocate, State) X(Win_allocate_shared, State) \
    X(File_read, State) X(File_read_at, State) X(File_read_all, FileCollective) X(File_read_at_all, FileCollective) \
    X(File_read_shared, State) X(File_read_ordered, State) X(File_read_all_begin, State) \
    X(File_read_at_all_begin, State) X(File_read_ordered_begin, State) X(File_iread, StartOther) \
    X(File_iread_at, StartOther) X(File_iread_all, StartOther) X(File_iread_at_all, StartOther) \
    X(File_iread_shared, StartOther) X(File_write, State) X(File_write_at, State) X(File_write_all, FileCollective) \
    X(File_write_at_all, FileCollective) X(File_write_shared, State) X(File_write_ordered, State) \
    X(File_write_all_begin, State) X(File_write_at_all_begin, State) X(File_write_ordered_begin, State) \
    X(File_iwrite, StartOther) X(File_iwrite_at, StartOther) X(File_iwrite_all, StartOther) \
    X(File_iwrite_at_all, StartOther) X(File_iwrite_shared, StartOther) X(Buffer_attach, State) \
    X(Buffer_detach, State) X(Pack, State) X(Unpack, State) X(Reduce_local, State) X(Type_size, Inquiry)

#define WIDESHOT_MPI_3_OTHERS(X) \
    X(Init, Initialize) X(Init_thread, Initialize) X(Finalize, State) X(Abort, State) X(Probe, State) \
    X(Iprobe, State) X(Mprobe, MatchedProbe) X(Improbe, MatchedProbe) X(Start, StartPrepared) \
    X(Startall, StartPrepared) X(Wait, CompleteOne) X(Test, CompleteOne) X(Waitany, CompleteAny) \
    X(Testany, CompleteAny) X(Waitall, CompleteAll) X(Testall, CompleteAll) X(Waitsome, CompleteSome) \
    X(Testsome, CompleteSome) X(Cancel, State) X(Request_get_status, LookAtOne) X(Request_free, FreeRequest) \
    X(Barrier, Collective<Barrier>) X(Ibarrier, StartOther) X(Comm_rank, Inquiry) X(Comm_size, Inquiry) \
    X(Comm_get_parent, State) X(Comm_set_name, NameCommunicator) X(Comm_dup, Duplicate) \
    X(Comm_dup_with_info, Duplicate) X(Comm_idup, StartDuplicate) X(Comm_split, Construct) \
    X(Comm_split_type, Construct) X(Comm_create, Construct) X(Cart_create, Construct) X(Cart_sub, Construct) \
    X(Graph_create, Construct) X(Dist_graph_create, Construct) X(Dist_graph_create_adjacent, Construct) \
    X(Intercomm_merge, Construct) X(Comm_create_group, ConstructAmongGroup) \
    X(Intercomm_create, ConstructBetweenGroups) X(Comm_spawn, State) X(Comm_spawn_multiple, State) \
    X(Comm_accept, State) X(Comm_connect, State) X(Comm_join, State) X(Comm_free, FreeCommunicator) \
    X(Comm_disconnect, FreeCommunicator) X(Alloc_mem, State) X(Free_mem, State) X(Fetch_and_op, State) \
    X(Compare_and_swap, State) X(Win_create_dynamic, State) X(Win_attach, State) X(Win_detach, State) \
    X(Win_free, State) X(Win_fence, State) X(Win_post, State) X(Win_start, State) X(Win_complete, State) \
    X(Win_wait, State) X(Win_test, State) X(Win_lock, State) X(Win_lock_all, State) X(Win_unlock, State) \
    X(Win_unlock_all, State) X(Win_flush, State) X(Win_flush_all, State) X(Win_flush_local, State) \
    X(Win_flush_local_all, State) X(Win_sync, State) X(File_open, OpenFile) X(File_close, State) X(File_delete, State) \
    X(File_set_size, State) X(File_preallocate, State) X(File_set_view, State) X(File_set_info, State) \
    X(File_set_atomicity, State) X(File_sync, State) X(File_seek, State) X(File_seek_shared, State) \
    X(File_read_all_end, State) X(File_read_at_all_end, State) X(File_read_ordered_end, State) \
    X(File_write_all_end, State) X(File_write_at_all_end, State) X(File_write_ordered_end, State)

#define WIDESHOT_MPI_4_WITH_COUNTS(X) \
    X(Isendrecv, StartSendAndReceive) X(Isendrecv_replace, StartSendAndReceive)

#define WIDESHOT_MPI_4_OTHERS(X) \
    X(Comm_idup_with_info, StartDuplicate) X(Comm_create_from_group, ConstructFromGroups) \
    X(Intercomm_create_from_groups, ConstructFromGroups)

// All that each version of the standard brought. LARGE stands for the twin of the call that it is given.
#define WIDESHOT_MPI_3(X) WIDESHOT_MPI_3_WITH_COUNTS(X) WIDESHOT_MPI_3_OTHERS(X)
#define WIDESHOT_MPI_4(X, LARGE) \
    WIDESHOT_MPI_4_WITH_COUNTS(X) WIDESHOT_MPI_4_OTHERS(X) \
    WIDESHOT_MPI_3_WITH_COUNTS(LARGE) WIDESHOT_MPI_4_WITH_COUNTS(LARGE)
// clang-format on
