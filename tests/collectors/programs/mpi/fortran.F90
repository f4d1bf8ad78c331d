! The same calls through mpif.h, `use mpi` or `use mpi_f08`, on two ranks. It writes its script as script.h does.
program fortran
#if defined(WITH_mpi_f08)
    use mpi_f08
    implicit none
    type(MPI_Comm) :: copy
    type(MPI_Request) :: requests(2)
#else
#if defined(WITH_use_mpi)
    use mpi
    implicit none
#else
    implicit none
    include 'mpif.h'
#endif
    integer :: copy, requests(2)
#endif
    character(*), parameter :: calls(*) = [character(9) :: 'Init', 'Comm_rank', 'Comm_size', 'Comm_dup', 'Irecv', &
        'Isend', 'Waitall', 'Sendrecv', 'Allreduce', 'Alltoallv', 'Comm_free', 'Finalize']
    character(*), parameter :: world = 'MPI_COMM_WORLD', ofCopy = 'MPI_Comm_dup of ranks 0-1'
    integer :: rank, ranks, error, place, script
    integer :: sent(8) = 1, received(8), counts(2) = 2, places(2) = [0, 4]

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    open (newunit=script, file='script.'//achar(48 + rank))
    call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)

    call MPI_Irecv(received, 8, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, copy, requests(1), error)
    call MPI_Isend(sent, 3, MPI_INTEGER, 1 - rank, 5, copy, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    write (script, '(*(g0))') 'rank ', rank, ' in MPI_Waitall from ', 1 - rank, ' on ', ofCopy, ': tag 5, 12 bytes'
    call MPI_Sendrecv(sent, 1, MPI_DOUBLE_PRECISION, 1 - rank, 6, received, 4, MPI_DOUBLE_PRECISION, 1 - rank, 6, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    write (script, '(*(g0))') 'rank ', rank, ' in MPI_Sendrecv from ', 1 - rank, ' on ', world, ': tag 6, 8 bytes'

    call MPI_Allreduce(sent, received, 2, MPI_INTEGER, MPI_SUM, copy, error)
    write (script, '(*(g0))') 'rank ', rank, ' in MPI_Allreduce of 2 on ', ofCopy, ': root -1, 8 sent, 8 received'
    ! Open MPI's binding of this asks for the size of the communicator.
    call MPI_Alltoallv(sent, counts, places, MPI_INTEGER, received, counts, places, MPI_INTEGER, copy, error)
    write (script, '(*(g0))') 'rank ', rank, ' in MPI_Alltoallv of 2 on ', ofCopy, ': root -1, 16 sent, 16 received'

    call MPI_Comm_free(copy, error)
    call MPI_Finalize(error)
    write (script, '("rank ", i0, " calls MPI_", a, " 1")') (rank, trim(calls(place)), place=1, size(calls))
end program
