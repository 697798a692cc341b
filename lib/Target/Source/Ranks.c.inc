// What C for ranks starts with. Ranks.f90.inc is its twin.
R"c(
//===----------------------------------------------------------------------===//
// Rank 0 runs the program, and tells all ranks of each launch. Each of them
// keeps the same list of who holds which bytes, and so knows what to send and
// what to receive. Bytes are named by their address on rank 0.
//===----------------------------------------------------------------------===//

#include <mpi.h>

int32_t atexit(void *);
void free(void *);
void *getenv(void *);
int32_t getpid(void);
void *memcpy(void *, void *, int64_t);
void *realloc(void *, int64_t);
void _Exit(int32_t);

enum { nu_mpi_most = 256, nu_mpi_longest = 1 << 30 };

typedef struct { int64_t begin, end; } nu_mpi_span;
// Slice i of a launch stays within `first` moved by i steps, unless `step` is 0.
typedef struct { int64_t base; nu_mpi_span all, first; int64_t step, reads, writes; } nu_mpi_use;
typedef struct { nu_mpi_span bytes; int rank; } nu_mpi_holding;
typedef struct { nu_mpi_span bytes; char *copy; } nu_mpi_block;

static struct { int64_t kernel, slices, use_count, scalar_count; } nu_mpi_launch;
static nu_mpi_use nu_mpi_uses[nu_mpi_most];
static int64_t nu_mpi_scalars[nu_mpi_most];
static nu_mpi_holding *nu_mpi_held;
static nu_mpi_block *nu_mpi_blocks;
static int nu_mpi_held_count, nu_mpi_block_count, nu_mpi_rank, nu_mpi_size;

static inline void nu_mpi_check_memory(void *memory) {
  if (!memory)
    MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_NO_MEM);
}

static inline void *nu_mpi_resize(void *memory, int64_t bytes) {
  memory = realloc(memory, bytes);
  nu_mpi_check_memory(memory);
  return memory;
}

static inline nu_mpi_span nu_mpi_common(nu_mpi_span a, nu_mpi_span b) {
  return (nu_mpi_span){a.begin > b.begin ? a.begin : b.begin, a.end < b.end ? a.end : b.end};
}

static inline nu_mpi_span nu_mpi_around(nu_mpi_span a, nu_mpi_span b) {
  return (nu_mpi_span){a.begin < b.begin ? a.begin : b.begin, a.end > b.end ? a.end : b.end};
}

static inline int64_t nu_mpi_length(nu_mpi_span bytes) { return bytes.end - bytes.begin; }

// Rank 0 works in the program's own memory.
static inline char *nu_mpi_locate(int64_t address) {
  for (nu_mpi_block *block = nu_mpi_blocks; block != nu_mpi_blocks + nu_mpi_block_count; block++)
    if (block->bytes.begin <= address && address < block->bytes.end)
      return block->copy + (address - block->bytes.begin);
  return (char *)(intptr_t)address;
}

// Finds room in one block. A margin keeps a growing range from being copied each time.
static inline void nu_mpi_place(nu_mpi_span bytes) {
  for (int i = 0; i < nu_mpi_block_count; i++)
    if (nu_mpi_blocks[i].bytes.begin < bytes.begin && bytes.end < nu_mpi_blocks[i].bytes.end)
      return;
  nu_mpi_span room = bytes;
  for (int i = 0; i < nu_mpi_block_count; i++)
    if (nu_mpi_length(nu_mpi_common(nu_mpi_blocks[i].bytes, bytes)) > 0)
      room = nu_mpi_around(room, nu_mpi_blocks[i].bytes);
  int64_t margin = nu_mpi_length(room) / 4 + 1;
  room = (nu_mpi_span){(room.begin - margin) & -64, room.end + margin};
  for (int i = 0; i < nu_mpi_block_count; i++)
    if (nu_mpi_length(nu_mpi_common(nu_mpi_blocks[i].bytes, room)) > 0)
      room = nu_mpi_around(room, nu_mpi_blocks[i].bytes);

  char *copy = nu_mpi_resize(0, nu_mpi_length(room));
  for (int i = 0; i < nu_mpi_held_count; i++) {
    nu_mpi_span own = nu_mpi_common(nu_mpi_held[i].bytes, room);
    if (nu_mpi_held[i].rank == nu_mpi_rank && nu_mpi_length(own) > 0)
      memcpy(copy + (own.begin - room.begin), nu_mpi_locate(own.begin), nu_mpi_length(own));
  }
  for (int i = nu_mpi_block_count; i-- > 0;)
    if (nu_mpi_length(nu_mpi_common(nu_mpi_blocks[i].bytes, room)) > 0) {
      free(nu_mpi_blocks[i].copy);
      nu_mpi_blocks[i] = nu_mpi_blocks[--nu_mpi_block_count];
    }
  nu_mpi_blocks = nu_mpi_resize(nu_mpi_blocks, (nu_mpi_block_count + 1) * sizeof *nu_mpi_blocks);
  nu_mpi_blocks[nu_mpi_block_count++] = (nu_mpi_block){room, copy};
}

static inline void nu_mpi_add(int rank, nu_mpi_span bytes) {
  if (nu_mpi_length(bytes) <= 0)
    return;
  nu_mpi_held = nu_mpi_resize(nu_mpi_held, (nu_mpi_held_count + 1) * sizeof *nu_mpi_held);
  nu_mpi_held[nu_mpi_held_count++] = (nu_mpi_holding){bytes, rank};
}

// Notes that `rank` holds `bytes`, and if it writes them that no other does.
static inline void nu_mpi_hold(int rank, nu_mpi_span bytes, bool writes) {
  if (nu_mpi_length(bytes) <= 0)
    return;
  nu_mpi_span joined = bytes;
  for (int i = nu_mpi_held_count; i-- > 0;) {
    nu_mpi_holding old = nu_mpi_held[i];
    int64_t shared = nu_mpi_length(nu_mpi_common(old.bytes, bytes));
    if (old.rank == rank ? shared < 0 : shared <= 0 || !writes)
      continue;
    nu_mpi_held[i] = nu_mpi_held[--nu_mpi_held_count];
    if (old.rank == rank) {
      joined = nu_mpi_around(joined, old.bytes);
    } else {
      nu_mpi_add(old.rank, (nu_mpi_span){old.bytes.begin, bytes.begin});
      nu_mpi_add(old.rank, (nu_mpi_span){bytes.end, old.bytes.end});
    }
  }
  nu_mpi_add(rank, joined);
}

// Who best gives `rank` the first of `wanted`, and how many of them.
static inline nu_mpi_holding nu_mpi_find(int rank, nu_mpi_span wanted) {
  nu_mpi_holding source = {wanted, -1};
  for (int i = 0; i < nu_mpi_held_count; i++) {
    nu_mpi_holding other = nu_mpi_held[i];
    if (other.bytes.begin <= wanted.begin && wanted.begin < other.bytes.end &&
        (source.rank < 0 || other.rank == rank))
      source = other;
    else if (other.rank == rank && wanted.begin < other.bytes.begin && other.bytes.begin < wanted.end)
      wanted.end = other.bytes.begin;
  }
  if (source.rank != rank && nu_mpi_length(wanted) > nu_mpi_longest)
    wanted.end = wanted.begin + nu_mpi_longest;
  return (nu_mpi_holding){nu_mpi_common(source.bytes, wanted), source.rank};
}

static inline int64_t nu_mpi_cut(int rank, int ranks) {
  return (nu_mpi_launch.slices * rank + ranks - 1) / ranks;
}

// What `rank` touches, if so many share the launch.
static inline nu_mpi_span nu_mpi_share(const nu_mpi_use *use, int rank, int ranks) {
  int64_t first = nu_mpi_cut(rank, ranks), last = nu_mpi_cut(rank + 1, ranks) - 1;
  if (first > last)
    return (nu_mpi_span){0, 0};
  if (use->step == 0 || ranks == 1)
    return use->all;
  return nu_mpi_common(use->all, (nu_mpi_span){use->first.begin + use->step * (use->step > 0 ? first : last),
                                               use->first.end + use->step * (use->step > 0 ? last : first)});
}

// Brings each rank what it lacks of its share.
static inline void nu_mpi_exchange(const nu_mpi_use *use, int ranks) {
  MPI_Request requests[nu_mpi_most];
  int count = 0;
  for (int rank = 0; rank < ranks; rank++)
    for (nu_mpi_span wanted = nu_mpi_share(use, rank, ranks); nu_mpi_length(wanted) > 0;) {
      nu_mpi_holding source = nu_mpi_find(rank, wanted);
      int bytes = (int)nu_mpi_length(source.bytes);
      if (source.rank != rank && nu_mpi_rank == rank)
        MPI_Irecv(nu_mpi_locate(wanted.begin), bytes, MPI_BYTE, source.rank, 0, MPI_COMM_WORLD, &requests[count++]);
      else if (source.rank != rank && nu_mpi_rank == source.rank)
        MPI_Isend(nu_mpi_locate(wanted.begin), bytes, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &requests[count++]);
      if (count == nu_mpi_most) {
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
        count = 0;
      }
      wanted.begin = source.bytes.end;
    }
  MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
  for (int rank = 0; rank < ranks; rank++)
    nu_mpi_hold(rank, nu_mpi_share(use, rank, ranks), false);
}

// Rank 0 runs alone unless the ranks write intervals apart.
static inline int nu_mpi_count_ranks(void) {
  nu_mpi_use *end = nu_mpi_uses + nu_mpi_launch.use_count;
  for (nu_mpi_use *a = nu_mpi_uses; a != end; a++)
    for (nu_mpi_use *b = nu_mpi_uses; b != end && a->writes; b++)
      for (int i = 0; i < nu_mpi_size && b->writes && nu_mpi_length(nu_mpi_common(a->all, b->all)) > 0; i++)
        for (int j = 0; j < i; j++)
          if (nu_mpi_length(nu_mpi_common(nu_mpi_share(a, i, nu_mpi_size), nu_mpi_share(b, j, nu_mpi_size))) > 0)
            return 1;
  return nu_mpi_launch.kernel ? nu_mpi_size : 1;
}

// All that the launch touches through the base of a use.
static inline nu_mpi_span nu_mpi_reach(int64_t position) {
  nu_mpi_span bytes = {0, 0};
  for (nu_mpi_use *use = nu_mpi_uses; use != nu_mpi_uses + nu_mpi_launch.use_count; use++)
    if (use->base == nu_mpi_uses[position].base && nu_mpi_length(use->all) > 0)
      bytes = nu_mpi_length(bytes) > 0 ? nu_mpi_around(bytes, use->all) : use->all;
  return bytes;
}

// Carries out a launch, on every rank. Its code lies `shift` bytes from that of rank 0.
static inline void nu_mpi_serve(int64_t shift) {
  MPI_Comm_rank(MPI_COMM_WORLD, &nu_mpi_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &nu_mpi_size);
  MPI_Bcast(&nu_mpi_launch, sizeof nu_mpi_launch, MPI_BYTE, 0, MPI_COMM_WORLD);
  MPI_Bcast(nu_mpi_uses, (int)(nu_mpi_launch.use_count * sizeof *nu_mpi_uses), MPI_BYTE, 0, MPI_COMM_WORLD);
  MPI_Bcast(nu_mpi_scalars, (int)nu_mpi_launch.scalar_count, MPI_INT64_T, 0, MPI_COMM_WORLD);
  if (nu_mpi_held_count == 0)
    nu_mpi_add(0, (nu_mpi_span){0, INT64_MAX});
  int ranks = nu_mpi_count_ranks();
  for (int i = 0; i < nu_mpi_launch.use_count; i++)
    if (0 < nu_mpi_rank && nu_mpi_rank < ranks && nu_mpi_length(nu_mpi_reach(i)) > 0)
      nu_mpi_place(nu_mpi_reach(i));
  for (int i = 0; i < nu_mpi_launch.use_count; i++)
    if (nu_mpi_uses[i].reads)
      nu_mpi_exchange(&nu_mpi_uses[i], ranks);
  for (int i = 0; i < nu_mpi_launch.use_count; i++)
    for (int rank = 0; rank < ranks && nu_mpi_uses[i].writes; rank++)
      nu_mpi_hold(rank, nu_mpi_share(&nu_mpi_uses[i], rank, ranks), true);
  int64_t first = nu_mpi_cut(nu_mpi_rank, ranks), end = nu_mpi_cut(nu_mpi_rank + 1, ranks);
  if (nu_mpi_launch.kernel && nu_mpi_rank < ranks && first < end)
    ((void (*)(int64_t, int64_t))(intptr_t)(nu_mpi_launch.kernel + shift))(first, end);

  // Once rank 0 holds everything alone, the others give their memory back.
  if (nu_mpi_held_count == 1) {
    nu_mpi_held_count = 0;
    while (nu_mpi_block_count > 0)
      free(nu_mpi_blocks[--nu_mpi_block_count].copy);
  }
}

// Tells the ranks which file's `nu_mpi_serve` to call, or with 0 to end.
static inline int64_t nu_mpi_tell(int64_t address) {
  MPI_Bcast(&address, 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
  return address;
}

// The communicator is named after the process, so that any file can tell a forked child.
static inline char nu_mpi_letter(int32_t process, int position) { return 'a' + (process >> 4 * position & 15); }

static inline bool nu_mpi_has_joined(void) {
  char name[MPI_MAX_OBJECT_NAME];
  int length, position = 0;
  MPI_Comm_get_name(MPI_COMM_WORLD, name, &length);
  for (int32_t process = getpid(); position < length && position < 8; position++)
    if (name[position] != nu_mpi_letter(process, position))
      return false;
  return length == 8;
}

static inline void nu_mpi_stop(void) {
  if (!nu_mpi_has_joined())
    return;
  nu_mpi_tell(0);
  MPI_Comm_set_name(MPI_COMM_WORLD, "");
  MPI_Finalize();
}

// Returns on rank 0 alone.
#ifdef __GNUC__
__attribute__((constructor(101)))
#endif
static inline void nu_mpi_join(void) {
  int has_started, level;
  MPI_Initialized(&has_started);
  if (has_started)
    return;
  MPI_Init_thread(0, 0, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &nu_mpi_rank);
  char name[9] = "";
  for (int position = 0; position < 8; position++)
    name[position] = nu_mpi_letter(getpid(), position);
  MPI_Comm_set_name(MPI_COMM_WORLD, name);
  int64_t own = (intptr_t)nu_mpi_stop, shift = own - nu_mpi_tell(own);
  if (nu_mpi_rank == 0) {
    atexit((void *)(intptr_t)nu_mpi_stop);
    return;
  }
  for (int64_t server; (server = nu_mpi_tell(0)) != 0;)
    ((void (*)(int64_t))(intptr_t)(server + shift))(shift);
  MPI_Finalize();
  _Exit(0);
}

// Whether other ranks wait for this thread's launches, and round as it does.
static inline int64_t nu_mpi_has_ranks(void) {
  int has_started, has_ended, is_main = 0, size;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  if (has_started && !has_ended && rounds_to_nearest())
    MPI_Is_thread_main(&is_main);
  if (!is_main)
    return 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size > 1 && nu_mpi_has_joined();
}

// Whether a nest takes longer on one core than its launches and bytes take to travel.
static inline int64_t nu_mpi_repays(int64_t cycles, int64_t launches, int64_t bytes) {
  return !nu_mpi_has_ranks() || cycles - bytes / 2 > 15000.0 * launches;
}

static inline int64_t nu_mpi_is_eager(void) { return getenv("NU_EAGER") != 0; }

// These describe the next launch, by bytes from `array`.
static inline void nu_mpi_reads(void *array, int64_t begin, int64_t end, int64_t slice_begin, int64_t slice_end,
                                int64_t step) {
  int64_t base = (intptr_t)array;
  nu_mpi_uses[nu_mpi_launch.use_count++] =
      (nu_mpi_use){base, {base + begin, base + end}, {base + slice_begin, base + slice_end}, step, 1, 0};
}

static inline void nu_mpi_writes(void *array, int64_t begin, int64_t end, int64_t slice_begin, int64_t slice_end,
                                 int64_t step, int64_t is_whole) {
  nu_mpi_reads(array, begin, end, slice_begin, slice_end, step);
  nu_mpi_uses[nu_mpi_launch.use_count - 1].reads = !is_whole;
  nu_mpi_uses[nu_mpi_launch.use_count - 1].writes = 1;
}

static inline void nu_mpi_pass(int64_t bits) { nu_mpi_scalars[nu_mpi_launch.scalar_count++] = bits; }

// Without a kernel, the launch stands for what rank 0 does next by itself.
static inline void nu_mpi_run(void *kernel, int64_t slices) {
  nu_mpi_launch.kernel = (intptr_t)kernel;
  nu_mpi_launch.slices = slices;
  if (slices > 0 && (kernel || nu_mpi_held_count > 0)) {
    nu_mpi_tell((intptr_t)nu_mpi_serve);
    nu_mpi_serve(0);
  }
  nu_mpi_launch.use_count = nu_mpi_launch.scalar_count = 0;
}

static inline void nu_mpi_gather(void) {
  if (!nu_mpi_has_ranks())
    return;
  nu_mpi_writes(0, 0, INT64_MAX, 0, 0, 0, 0);
  nu_mpi_run(0, 1);
}

// What a kernel is given.
static inline void *nu_mpi_array(int64_t use) {
  int64_t begin = nu_mpi_reach(use).begin;
  return (void *)((intptr_t)nu_mpi_locate(begin) + (nu_mpi_uses[use].base - begin));
}

static inline int64_t nu_mpi_scalar(int64_t position) { return nu_mpi_scalars[position]; }

//===----------------------------------------------------------------------===//
)c"
