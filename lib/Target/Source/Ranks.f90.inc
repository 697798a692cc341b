// The module that Fortran for ranks uses. Ranks.c.inc is its twin.
R"f(
  ! Rank 0 runs the program, and tells all ranks of each launch. Each of them keeps the same list of
  ! who holds which bytes, and so knows what to send and what to receive. Bytes are named by their
  ! address on rank 0.
  use, intrinsic :: iso_c_binding, i8 => c_int8_t, i64 => c_int64_t
  use mpi_f08
  implicit none
  private
  public :: nu_mpi_join, nu_mpi_has_ranks, nu_mpi_repays, nu_mpi_is_eager, nu_mpi_reads, nu_mpi_writes, &
      nu_mpi_pass, nu_mpi_run, nu_mpi_gather, nu_mpi_array, nu_mpi_scalar, nu_mpi_check_memory

  integer, parameter :: most = 256
  integer(i64), parameter :: longest = 2**30, zero = 0

  type, bind(c) :: span
    integer(i64) :: begin, end
  end type
  ! Slice i of a launch stays within `first` moved by i steps, unless `step` is 0.
  type, bind(c) :: footprint
    integer(i64) :: base
    type(span) :: all, first
    integer(i64) :: step, reads, writes
  end type
  type, bind(c) :: heading
    integer(i64) :: kernel = 0, slices = 0, use_count = 0, scalar_count = 0
  end type
  type :: holding
    type(span) :: bytes
    integer :: rank
  end type
  type :: block
    type(span) :: bytes
    integer(i64) :: copy
  end type

  type(heading) :: launch
  type(footprint) :: uses(most)
  integer(i64) :: scalars(most)
  ! These are allocated while any data is away from rank 0.
  type(holding), allocatable :: held(:)
  type(block), allocatable :: blocks(:)
  integer :: own_rank, all_ranks

  abstract interface
    subroutine any_kernel(first, end) bind(c)
      import
      integer(i64), value :: first, end
    end subroutine
  end interface
  interface
    type(c_ptr) function c_malloc(bytes) bind(c, name="malloc")
      import
      integer(i64), value :: bytes
    end function
    subroutine c_free(memory) bind(c, name="free")
      import
      type(c_ptr), value :: memory
    end subroutine
    integer(c_int) function c_atexit(handler) bind(c, name="atexit")
      import
      type(c_ptr), value :: handler
    end function
    integer(c_int) function c_getpid() bind(c, name="getpid")
      import
    end function
    subroutine c_exit(status) bind(c, name="_Exit")
      import
      integer(c_int), value :: status
    end subroutine
  end interface

contains

  subroutine nu_mpi_check_memory(memory)
    type(c_ptr), value :: memory
    if (.not. c_associated(memory)) call MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_NO_MEM)
  end subroutine

  elemental type(span) function common(a, b)
    type(span), intent(in) :: a, b
    common = span(max(a%begin, b%begin), min(a%end, b%end))
  end function

  elemental type(span) function around(a, b)
    type(span), intent(in) :: a, b
    around = span(min(a%begin, b%begin), max(a%end, b%end))
  end function

  elemental integer(i64) function length(bytes)
    type(span), intent(in) :: bytes
    length = bytes%end - bytes%begin
  end function

  ! Rank 0 works in the program's own memory.
  integer(i64) function locate(address)
    integer(i64), value :: address
    integer :: i
    locate = address
    do i = 1, size(blocks)
      if (blocks(i)%bytes%begin <= address .and. address < blocks(i)%bytes%end) &
          locate = blocks(i)%copy + (address - blocks(i)%bytes%begin)
    end do
  end function

  integer(i64) function address_of(procedure)
    type(c_funptr), value :: procedure
    address_of = transfer(procedure, zero)
  end function

  subroutine view(address, bytes, cells)
    integer(i64), value :: address, bytes
    integer(i8), pointer, contiguous, intent(out) :: cells(:)
    call c_f_pointer(transfer(address, c_null_ptr), cells, [bytes])
  end subroutine

  ! `bytes`, and the blocks that they overlap.
  type(span) function with_blocks(bytes)
    type(span), value :: bytes
    integer :: i
    with_blocks = bytes
    do i = 1, size(blocks)
      if (length(common(blocks(i)%bytes, bytes)) > 0) with_blocks = around(with_blocks, blocks(i)%bytes)
    end do
  end function

  subroutine release(bytes)
    type(span), value :: bytes
    integer :: i
    do i = 1, size(blocks)
      if (length(common(blocks(i)%bytes, bytes)) > 0) call c_free(transfer(blocks(i)%copy, c_null_ptr))
    end do
    blocks = pack(blocks, length(common(blocks%bytes, bytes)) <= 0)
  end subroutine

  ! Finds room in one block. A margin keeps a growing range from being copied each time.
  subroutine place(bytes)
    type(span), value :: bytes
    type(span) :: room, own
    integer(i8), pointer, contiguous :: from(:), to(:)
    integer(i64) :: margin, copy, cell
    integer :: i
    if (any(blocks%bytes%begin < bytes%begin .and. bytes%end < blocks%bytes%end)) return
    room = with_blocks(bytes)
    margin = length(room) / 4 + 1
    room = with_blocks(span(iand(room%begin - margin, -64_i64), room%end + margin))
    copy = transfer(c_malloc(length(room)), zero)
    call nu_mpi_check_memory(transfer(copy, c_null_ptr))
    do i = 1, size(held)
      own = common(held(i)%bytes, room)
      if (held(i)%rank /= own_rank .or. length(own) <= 0) cycle
      call view(locate(own%begin), length(own), from)
      call view(copy + (own%begin - room%begin), length(own), to)
      do cell = 1, length(own)
        to(cell) = from(cell)
      end do
    end do
    call release(room)
    blocks = [blocks, block(room, copy)]
  end subroutine

  ! Notes that `rank` holds `bytes`, and if it writes them that no other does.
  subroutine hold(rank, bytes, writes)
    integer, value :: rank
    type(span), value :: bytes
    logical, value :: writes
    type(holding) :: old, joined
    integer :: i
    if (length(bytes) <= 0) return
    joined = holding(bytes, rank)
    do i = size(held), 1, -1
      old = held(i)
      if (old%rank == rank .and. length(common(old%bytes, bytes)) >= 0) then
        joined%bytes = around(joined%bytes, old%bytes)
        held(i)%bytes = span(0, 0)
      else if (writes .and. length(common(old%bytes, bytes)) > 0) then
        held(i)%bytes%end = bytes%begin
        held = [held, holding(span(bytes%end, old%bytes%end), old%rank)]
      end if
    end do
    held = [pack(held, length(held%bytes) > 0), joined]
  end subroutine

  ! Who best gives `rank` the first of `wanted`, and how many of them.
  type(holding) function find(rank, wanted) result(source)
    integer, value :: rank
    type(span), value :: wanted
    integer :: i
    source = holding(wanted, -1)
    do i = 1, size(held)
      if (held(i)%bytes%begin <= wanted%begin .and. wanted%begin < held(i)%bytes%end) then
        if (source%rank < 0 .or. held(i)%rank == rank) source = held(i)
      else if (held(i)%rank == rank .and. wanted%begin < held(i)%bytes%begin) then
        wanted%end = min(wanted%end, held(i)%bytes%begin)
      end if
    end do
    if (source%rank /= rank) wanted%end = wanted%begin + min(length(wanted), longest)
    source%bytes = common(source%bytes, wanted)
  end function

  pure integer(i64) function cut(rank, ranks)
    integer, value :: rank, ranks
    cut = (launch%slices * rank + ranks - 1) / ranks
  end function

  ! What `rank` touches, if so many share the launch.
  pure type(span) function share(use, rank, ranks)
    type(footprint), intent(in) :: use
    integer, value :: rank, ranks
    integer(i64) :: first, last
    first = cut(rank, ranks)
    last = cut(rank + 1, ranks) - 1
    share = use%all
    if (first > last) then
      share = span(0, 0)
    else if (use%step /= 0 .and. ranks > 1) then
      share = common(use%all, span(use%first%begin + min(use%step * first, use%step * last), &
                                   use%first%end + max(use%step * first, use%step * last)))
    end if
  end function

  ! Brings each rank what it lacks of its share.
  subroutine exchange(use, ranks)
    type(footprint), intent(in) :: use
    integer, value :: ranks
    type(MPI_Request) :: requests(most)
    type(span) :: wanted
    type(holding) :: source
    integer(i8), pointer, contiguous, asynchronous :: cells(:)
    integer :: count, rank
    count = 0
    do rank = 0, ranks - 1
      wanted = share(use, rank, ranks)
      do while (length(wanted) > 0)
        source = find(rank, wanted)
        if (source%rank /= rank .and. any(own_rank == [rank, source%rank])) then
          call view(locate(wanted%begin), length(source%bytes), cells)
          count = count + 1
          if (own_rank == rank) then
            call MPI_Irecv(cells, size(cells), MPI_BYTE, source%rank, 0, MPI_COMM_WORLD, requests(count))
          else
            call MPI_Isend(cells, size(cells), MPI_BYTE, rank, 0, MPI_COMM_WORLD, requests(count))
          end if
          if (count == most) call MPI_Waitall(count, requests, MPI_STATUSES_IGNORE)
          count = mod(count, most)
        end if
        wanted%begin = source%bytes%end
      end do
    end do
    call MPI_Waitall(count, requests, MPI_STATUSES_IGNORE)
    do rank = 0, ranks - 1
      call hold(rank, share(use, rank, ranks), .false.)
    end do
  end subroutine

  ! Rank 0 runs alone unless the ranks write intervals apart.
  integer function count_ranks()
    integer(i64) :: a, b
    integer :: i, j
    count_ranks = merge(all_ranks, 1, launch%kernel /= 0)
    do a = 1, launch%use_count
      do b = 1, launch%use_count
        if (uses(a)%writes * uses(b)%writes == 0 .or. length(common(uses(a)%all, uses(b)%all)) <= 0) cycle
        do i = 0, all_ranks - 1
          do j = 0, i - 1
            if (length(common(share(uses(a), i, all_ranks), share(uses(b), j, all_ranks))) > 0) count_ranks = 1
          end do
        end do
      end do
    end do
  end function

  ! All that the launch touches through the base of a use.
  pure type(span) function reach(position)
    integer(i64), value :: position
    integer(i64) :: i
    reach = span(0, 0)
    do i = 1, launch%use_count
      if (uses(i)%base == uses(position)%base .and. length(uses(i)%all) > 0) &
          reach = merge(around(reach, uses(i)%all), uses(i)%all, length(reach) > 0)
    end do
  end function

  ! Carries out a launch, on every rank. Its code lies `shift` bytes from that of rank 0.
  subroutine serve(shift) bind(c, name="")
    integer(i64), value :: shift
    procedure(any_kernel), pointer :: kernel
    integer(i64) :: i
    integer :: rank, ranks
    call MPI_Comm_rank(MPI_COMM_WORLD, own_rank)
    call MPI_Comm_size(MPI_COMM_WORLD, all_ranks)
    call MPI_Bcast(launch, int(c_sizeof(launch)), MPI_BYTE, 0, MPI_COMM_WORLD)
    call MPI_Bcast(uses, int(launch%use_count * c_sizeof(uses(1))), MPI_BYTE, 0, MPI_COMM_WORLD)
    call MPI_Bcast(scalars, int(launch%scalar_count), MPI_INTEGER8, 0, MPI_COMM_WORLD)
    if (.not. allocated(held)) then
      held = [holding(span(0, huge(zero)), 0)]
      allocate (blocks(0))
    end if
    ranks = count_ranks()
    do i = 1, launch%use_count
      if (0 < own_rank .and. own_rank < ranks .and. length(reach(i)) > 0) call place(reach(i))
    end do
    do i = 1, launch%use_count
      if (uses(i)%reads /= 0) call exchange(uses(i), ranks)
    end do
    do i = 1, launch%use_count
      do rank = 0, ranks - 1
        if (uses(i)%writes /= 0) call hold(rank, share(uses(i), rank, ranks), .true.)
      end do
    end do
    if (launch%kernel /= 0 .and. own_rank < ranks .and. cut(own_rank, ranks) < cut(own_rank + 1, ranks)) then
      call c_f_procpointer(transfer(launch%kernel + shift, c_null_funptr), kernel)
      call kernel(cut(own_rank, ranks), cut(own_rank + 1, ranks))
    end if

    ! Once rank 0 holds everything alone, the others give their memory back.
    if (size(held) == 1) then
      call release(held(1)%bytes)
      deallocate (held, blocks)
    end if
  end subroutine

  ! Tells the ranks which file's `serve` to call, or with 0 to end.
  subroutine tell(address)
    integer(i64), intent(inout) :: address
    call MPI_Bcast(address, 1, MPI_INTEGER8, 0, MPI_COMM_WORLD)
  end subroutine

  ! The communicator is named after the process, so that any file can tell a forked child.
  character(8) function process_name()
    integer :: process, i
    process = c_getpid()
    do i = 1, 8
      process_name(i:i) = achar(iachar("a") + ibits(process, 4 * i - 4, 4))
    end do
  end function

  logical function has_joined()
    character(MPI_MAX_OBJECT_NAME) :: name
    integer :: letters
    call MPI_Comm_get_name(MPI_COMM_WORLD, name, letters)
    has_joined = name == process_name()
  end function

  subroutine stop_ranks() bind(c, name="")
    integer(i64) :: address
    if (.not. has_joined()) return
    address = 0
    call tell(address)
    call MPI_Finalize()
  end subroutine

  ! Returns on rank 0 alone.
  subroutine nu_mpi_join()
    procedure(serve), pointer :: server
    integer(i64) :: own, address, shift
    integer :: level
    logical :: has_started
    call MPI_Initialized(has_started)
    if (has_started) return
    call MPI_Init_thread(MPI_THREAD_FUNNELED, level)
    call MPI_Comm_rank(MPI_COMM_WORLD, own_rank)
    call MPI_Comm_set_name(MPI_COMM_WORLD, process_name())
    own = address_of(c_funloc(stop_ranks))
    address = own
    call tell(address)
    shift = own - address
    if (own_rank == 0) then
      if (c_atexit(transfer(own, c_null_ptr)) /= 0) call nu_mpi_check_memory(c_null_ptr)
      return
    end if
    do
      call tell(address)
      if (address == 0) exit
      call c_f_procpointer(transfer(address + shift, c_null_funptr), server)
      call server(shift)
    end do
    call MPI_Finalize()
    call c_exit(0)
  end subroutine

  ! Whether other ranks wait for this thread's launches, and round as it does.
  recursive integer(i64) function nu_mpi_has_ranks()
    logical :: has_started, has_ended, is_main
    integer :: ranks
    real, volatile :: one, small
    nu_mpi_has_ranks = 0
    one = 1
    small = 1e-30
    if (one + small > one - small) return
    call MPI_Initialized(has_started)
    call MPI_Finalized(has_ended)
    if (.not. has_started .or. has_ended) return
    call MPI_Is_thread_main(is_main)
    if (.not. is_main) return
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    if (ranks == 1) return
    if (has_joined()) nu_mpi_has_ranks = 1
  end function

  ! Whether a nest takes longer on one core than its launches and bytes take to travel.
  integer(i64) function nu_mpi_repays(cycles, launches, bytes)
    integer(i64), value :: cycles, launches, bytes
    nu_mpi_repays = 1
    if (nu_mpi_has_ranks() /= 0) nu_mpi_repays = merge(1, 0, (cycles - bytes / 2) / 15000 > launches)
  end function

  integer(i64) function nu_mpi_is_eager()
    integer :: status
    call get_environment_variable("NU_EAGER", status=status)
    nu_mpi_is_eager = merge(1, 0, status == 0)
  end function

  ! These describe the next launch, by bytes from `array`.
  subroutine nu_mpi_reads(array, begin, end, slice_begin, slice_end, step)
    type(c_ptr), value :: array
    integer(i64), value :: begin, end, slice_begin, slice_end, step
    integer(i64) :: base
    base = transfer(array, zero)
    launch%use_count = launch%use_count + 1
    uses(launch%use_count) = footprint(base, span(base + begin, base + end), &
                                       span(base + slice_begin, base + slice_end), step, 1, 0)
  end subroutine

  subroutine nu_mpi_writes(array, begin, end, slice_begin, slice_end, step, is_whole)
    type(c_ptr), value :: array
    integer(i64), value :: begin, end, slice_begin, slice_end, step, is_whole
    call nu_mpi_reads(array, begin, end, slice_begin, slice_end, step)
    uses(launch%use_count)%reads = merge(1, 0, is_whole == 0)
    uses(launch%use_count)%writes = 1
  end subroutine

  subroutine nu_mpi_pass(bits)
    integer(i64), value :: bits
    launch%scalar_count = launch%scalar_count + 1
    scalars(launch%scalar_count) = bits
  end subroutine

  ! Without a kernel, the launch stands for what rank 0 does next by itself.
  subroutine nu_mpi_run(kernel, slices)
    type(c_ptr), value :: kernel
    integer(i64), value :: slices
    integer(i64) :: address
    launch%kernel = transfer(kernel, zero)
    launch%slices = slices
    if (slices > 0 .and. (c_associated(kernel) .or. allocated(held))) then
      address = address_of(c_funloc(serve))
      call tell(address)
      call serve(zero)
    end if
    launch = heading()
  end subroutine

  subroutine nu_mpi_gather()
    if (nu_mpi_has_ranks() == 0) return
    call nu_mpi_writes(c_null_ptr, zero, huge(zero), zero, zero, zero, zero)
    call nu_mpi_run(c_null_ptr, 1_i64)
  end subroutine

  ! What a kernel is given.
  type(c_ptr) function nu_mpi_array(position)
    integer(i64), value :: position
    type(span) :: bytes
    bytes = reach(position + 1)
    nu_mpi_array = transfer(locate(bytes%begin) + (uses(position + 1)%base - bytes%begin), c_null_ptr)
  end function

  integer(i64) function nu_mpi_scalar(position)
    integer(i64), value :: position
    nu_mpi_scalar = scalars(position + 1)
  end function
)f"
