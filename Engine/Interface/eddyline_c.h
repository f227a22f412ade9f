/* Eddyline's filters for any language that can call C. Documentation/C.md is the manual.
 *
 * Zero is the default of every member, so start each structure as {0}. No call throws or exits, and
 * any thread may make any call. */
#ifndef EDDYLINE_C_H
#define EDDYLINE_C_H

/* NOLINTBEGIN: this is C. */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It rises when a structure changes. A library serves its own version and all earlier ones. */
#define EDDYLINE_INTERFACE_VERSION 2

typedef enum { EDDYLINE_OK, EDDYLINE_ERROR, EDDYLINE_ABORTED } eddyline_status;

enum eddyline_type {
  EDDYLINE_INT8 = 1,
  EDDYLINE_UINT8,
  EDDYLINE_INT16,
  EDDYLINE_UINT16,
  EDDYLINE_INT32,
  EDDYLINE_UINT32,
  EDDYLINE_INT64,
  EDDYLINE_UINT64,
  EDDYLINE_FLOAT32,
  EDDYLINE_FLOAT64
};

/* One of VTK's active attributes, plus 1. Add the last to another for an array that is both. */
enum eddyline_attribute {
  EDDYLINE_SCALARS = 1,
  EDDYLINE_VECTORS,
  EDDYLINE_NORMALS,
  EDDYLINE_ALSO_VECTORS = 256
};

enum eddyline_role {
  EDDYLINE_POINT_DATA,
  EDDYLINE_CELL_DATA,
  EDDYLINE_FIELD_DATA, /* Only results have this role, and those from triangles to coordinates. */
  EDDYLINE_POINTS,
  EDDYLINE_TRIANGLES, /* Three point numbers for each, as one component. A wall's may have more. */
  EDDYLINE_TRIANGLE_OFFSETS, /* Where each starts, and the end. A GPU's isosurface has none. */
  EDDYLINE_LINES,
  EDDYLINE_LINE_OFFSETS,
  EDDYLINE_X_COORDINATES,
  EDDYLINE_Y_COORDINATES,
  EDDYLINE_Z_COORDINATES,
  EDDYLINE_COLUMN, /* Of a table. Since version 2 the input may be one, as one grid of columns. */
  /* Since version 2, and only for input. A grid with one of these arrays is a mesh, whose extent is
   * not read. All its arrays are one row along x, on the host. */
  EDDYLINE_MESH_POINTS, /* x, y and z. Without the next two, the points are a cloud. */
  EDDYLINE_OFFSETS,     /* Where each cell starts among the corners, and then the end. */
  EDDYLINE_CORNERS,     /* The numbers of the cells' points. */
  EDDYLINE_CELL_TYPES,  /* VTK's number for each cell's type, or one for all. Boxes need none. */
  /* Polyhedra. Each cell's entry says where it starts among the faces. */
  EDDYLINE_FACE_STARTS,
  /* For a polyhedron its number of faces, and for each face its number of points and the points. */
  EDDYLINE_FACES,
  /* With these two, which are like those of cells, the faces are only numbers of faces, and their
   * starts have the end too. */
  EDDYLINE_FACE_OFFSETS,
  EDDYLINE_FACE_CORNERS,
  /* In place of all those, trees whose roots lie between the grid's `coordinates`. Each cell has
   * two integers: its parent, or -1 for a root, or -2 if it is in no tree; and its place among its
   * siblings or the roots, with x fastest and without flat axes. */
  EDDYLINE_NODES,         /* A parent is halved along each axis that is not flat. */
  EDDYLINE_TERNARY_NODES, /* It is cut in three. */
  /* Since version 2. A column of an input whose `data` is a `const char*` for each row. */
  EDDYLINE_TEXT_COLUMN
};

/* What a file's array means. Bits have a byte each, and each text ends with a zero byte.
 * Texts take tuples x components bytes, of which those behind the last zero are padding. */
enum eddyline_kind { EDDYLINE_NUMBERS, EDDYLINE_IDS, EDDYLINE_BITS, EDDYLINE_TEXTS };

/* A property of the filter, by the name that it has in ParaView. A choice takes its name or its
 * number. An array property takes the array's name, and perhaps a number: 0 to look only among
 * point arrays, or 1 among cell arrays. The array to work on may be several, with a name each. */
typedef struct {
  const char* name;
  const double* numbers;
  const char* const* texts;
  int32_t number_count, text_count;
} eddyline_property;

typedef struct {
  const char* name;
  int64_t tuples;
  int32_t components;
  int32_t role;      /* An eddyline_role. */
  int32_t attribute; /* An eddyline_attribute, or 0. */

  /* If `data` is null, the call's `load` is asked for all from here on. */
  int32_t type; /* An eddyline_type. */
  const void* data;
  /* In bytes, along x, y, z and from one component to the next. They may be negative, or 0. Null
   * means no gaps, with components fastest and then x. */
  const int64_t* strides;
  /* Unless `identity` is 0, the GPU may keep the values, and takes an array with the same identity
   * and version for unchanged. */
  uint64_t identity, version;
} eddyline_array;

/* An image or a rectilinear grid: the whole input, or a leaf of a tree. It is curvilinear if one of
 * its arrays has the role EDDYLINE_POINTS. That has x, y and z, and is always on the host. */
typedef struct {
  int32_t extent[6];   /* The first and the last point along x, y and z. */
  double origin[3];    /* Of point 0, which need not be in the extent. */
  double spacing[3];   /* All 0 stands for 1, 1, 1. */
  double direction[9]; /* By rows; a column for each axis. All 0 stands for the identity. */
  int32_t exact;       /* 1 takes those two as they are, and so refuses all 0. */
  int32_t array_count;
  const eddyline_array* arrays;
  /* If the first is not null, these replace origin, spacing and direction. */
  const double* coordinates[3];
  int32_t coordinate_counts[3];
  /* The child numbers from the root of the tree down to this leaf. */
  int32_t depth;
  const int32_t* path;
  /* For a leaf that is no grid, what it is. It is refused, or left out with a warning. */
  const char* other_type;
} eddyline_grid;

/* The processes that each hold a part of the input, and all make the same call. Both functions
 * block, and neither is given more than 2^30 bytes. One that fails sets the call's `failure`. */
typedef struct {
  int32_t rank, count;
  /* Gives every rank all ranks' bytes, one after another; `sizes` has a size for each rank. */
  void (*all_gather)(void* user, const void* mine, void* all, const int64_t* sizes);
  /* Two ranks call this with each other as `peer`. */
  void (*swap)(void* user, int32_t peer, const void* out, int64_t out_size, void* in,
               int64_t in_size);
} eddyline_ranks;

/* The time steps of the input, for the filters that go through them. All ranks have the same. */
typedef struct {
  double now;    /* The time that is asked for. */
  int32_t count; /* 0 if it is not known beforehand; -1 if the data changes without steps. */
  /* NaN past the last step. An average asks at most one step ahead of the last that it fetched or
   * passed over. */
  double (*time)(void* user, int32_t step);
  /* Gives that step's grids, and returns 0. `load` then means their arrays, and no others. They
   * have to stay as they are until the next call, and the call's own until its end. */
  int32_t (*fetch)(void* user, int32_t step, const eddyline_grid** grids, int32_t* grid_count);
} eddyline_series;

typedef struct {
  const char* filter; /* Such as "EddylineVortex". */
  const eddyline_property* properties;
  const eddyline_grid* grids;
  int32_t property_count, grid_count;
  int32_t is_amr; /* 1 if finer grids hide coarser ones in a surface. */

  /* 1 if the arrays are in the memory of the CUDA device numbered `gpu`, and become ready on the
   * cudaStream_t `stream`. The results are then there too, and complete on return. */
  int32_t on_gpu, gpu;
  void* stream;

  /* The functions may be null. Each gets `user`, and is called on the caller's thread. */
  void* user;
  /* Takes the share done. Anything but 0 aborts the run. */
  int32_t (*progress)(void* user, double share);
  /* Completes a copy of an array that the run needs, and returns 0. */
  int32_t (*load)(void* user, int32_t grid, int32_t number, eddyline_array* array);
  const eddyline_ranks* ranks;

  /* Not null if this rank has no input because of an error. All ranks then end with this text. */
  const char* failure;
  /* Unless it is 0, the GPU may keep results, with their `data` as identity and this version. */
  uint64_t result_version;
  /* Marching cubes cases in place of Eddyline's own, as 256 rows of 16 bytes. Corner x + 2y + 4z is
   * that bit of the row's number. A row has its triangles' edges, each as its lower corner plus 8
   * times its axis, and then 255. */
  const uint8_t* cube_cases;

  double time;                   /* Of the grids. */
  const eddyline_series* series; /* Null if there are no other steps. */
  /* 1 computes nothing, but finds the report's coordinates and an EDDYLINE_NEW_GRID's grid. */
  int32_t shape_only;
  /* Since version 2. 1, 2 or 3 makes the one grid a stack of planes along x, y or z, each of which
   * is computed alone, where the first lies. The grid is not curvilinear, and has several points
   * along the later axes. The filter's plan has to say `is_local`. */
  int32_t stacked;
} eddyline_call;

typedef struct {
  const char* name;
  const char* const* component_names; /* Null, or one for each component. */
  void* data;
  int64_t tuples;
  /* As an array's. There are no gaps, and a grid's axes have the order of the input's in memory. */
  int64_t strides[4];
  int32_t components, type, role, kind;
  int32_t attributes; /* Bit a - 1 is set if it is the active eddyline_attribute a. */
  int32_t grid;       /* The number of its grid in the input, or -1 for a part of something new. */
} eddyline_result;

/* One of VTK's information keys on an array of a file, with its values as the file spells them. */
typedef struct {
  const char *location, *name; /* Such as "vtkDataArray" and "UNITS_LABEL". */
  const char* const* values;
  int32_t value_count;
  int32_t result; /* The number of the array among the results. */
} eddyline_key;

typedef struct {
  const char* report; /* JSON. */
  const char* const* warnings;
  const eddyline_result* results;
  int32_t warning_count, result_count;
  /* Of a file, a new grid or a table's: the extent and an image's geometry. Only rank 0 has a new
   * grid's results. */
  eddyline_grid grid;
  int32_t grid_kind; /* 0 for an image, 1 if that grid is rectilinear, and 2 if curvilinear. */
  /* Only of a file. */
  const double* times;
  int64_t time_count;
  const eddyline_key* keys; /* Since version 2. */
  int64_t key_count;

  /* For each result null, or after eddyline_find_ranges() four numbers for each component, and then
   * four for the squared magnitude of several: the lowest and the highest value, and the same of
   * the finite values. NaN does not count, and without values the lowest is above the highest. */
  const double* const* ranges; /* Since version 2. */
} eddyline_output;

/* Besides a table there may be arrays on the input's grids too. */
enum eddyline_product { EDDYLINE_ARRAYS, EDDYLINE_SURFACE, EDDYLINE_TABLE, EDDYLINE_NEW_GRID };

typedef struct {
  int32_t product; /* An eddyline_product. */
  /* 0 if it needs no series; 1 if it does; 2 if its output is also the same at all times. */
  int32_t timing;
  int32_t reach[3]; /* How many samples away the input matters; 2^30 if all of it does. */
  /* If no time is asked for, or `timing` is 2, give it the first step from this time on, or else
   * the last. */
  double first_time;
} eddyline_traits;

/* What is asked of a filter, and what its input offers. Extents are as a grid's. */
typedef struct {
  const double* times; /* The input's steps, or with `is_range` the ends of a stepless range. */
  int32_t time_count, is_range;
  double time;
  int32_t has_time; /* 1 if `time` is asked for. */
  /* 1 if the input has a present step of its own, and a time beyond its steps means the nearest. */
  int32_t in_pipeline;

  int32_t pieces, ranks; /* How many pieces the output has, and how many ranks compute them. */
  int32_t ghost_levels;
  int32_t has_coordinate_lines; /* 1 if input and output are one image or rectilinear grid. */
  int32_t piece_extent[6], output_extent[6], input_extent[6]; /* The last two are whole extents. */
  double spacing[3]; /* All 0 unless the input is one image. */
} eddyline_request;

/* How to meet a request. */
typedef struct {
  double time;           /* The time that the input is to have. */
  int32_t asks_for_time; /* 1 if the filter has chosen that time, so the input has to be told. */
  int32_t step;          /* The last step that is not after that time, or else the first. */
  double now;            /* This and the next are for the eddyline_series. */
  int32_t step_count;

  /* 1 if there are more pieces than ranks. Each piece is then computed without `ranks`. */
  int32_t is_streamed;
  int32_t is_cartesian; /* 1 if the call has to set Coordinates to Cartesian. */
  int32_t is_local; /* 1 if the results lie on the input, and need only the samples near them. */
  int32_t input_extent[6]; /* All of the input that the piece depends on. */
  int32_t kept_extent[6];  /* The piece with its ghosts, to which a streamed output is cut. */
} eddyline_plan;

typedef struct eddyline_engine eddyline_engine;

/* Takes EDDYLINE_INTERFACE_VERSION. All handles of a process share the threads, the arrays that are
 * kept on the GPU and the memory of released results, which goes with the last of them. */
eddyline_status eddyline_open(int32_t interface_version, eddyline_engine** engine);
void eddyline_close(eddyline_engine* engine);

/* From now on, the handle's runs and reads find the ranges of their arrays on the host as they
 * write them, which costs far less than reading the arrays again. */
eddyline_status eddyline_find_ranges(eddyline_engine* engine);

/* Checks the call's filter and properties, and ignores the rest. */
eddyline_status eddyline_describe(const eddyline_call* call, eddyline_traits* traits);

/* Sets the numbers of the grid's arrays that look most like a velocity: a vector, or two or three
 * scalars. The other numbers are -1. Only names, components, roles and attributes count.
 * `is_momentum` becomes 1 if a filter would divide those arrays by a density, and else 0. */
eddyline_status eddyline_guess_velocity(const eddyline_grid* grid, int32_t numbers[3],
                                        int32_t* is_momentum);

/* Decides which time and which part of the input the call's filter needs. It ignores wrong
 * properties, so that all ranks go on to eddyline_run(), which reports them. */
eddyline_status eddyline_plan_request(const eddyline_call* call, const eddyline_request* request,
                                      eddyline_plan* plan);

/* Sets `output`, which is null unless the status is EDDYLINE_OK. */
eddyline_status eddyline_run(eddyline_engine* engine, const eddyline_call* call,
                             eddyline_output** output);
/* Runs "EddylineReader" with the call's properties and `progress`. It reads the `extent` of the
 * last step that is not after `time`, and gives that step's time, if it has one. With a null
 * `extent` it only describes the first step, without values, and gives all times. The handle keeps
 * the step that is read ahead, so use one for each series, from one thread at a time.
 * A call with an `extent` and no properties but PointArrayStatus and CellArrayStatus goes on with
 * the handle's series, at a cost that does not grow with the number of files. */
eddyline_status eddyline_read(eddyline_engine* engine, const eddyline_call* call, double time,
                              const int32_t* extent, eddyline_output** output);
/* It may be null, and may outlive the engine. */
void eddyline_free_output(eddyline_output* output);

/* Lets a result's `data` outlive the output, until it is released. */
eddyline_status eddyline_keep(eddyline_output* output, int32_t result);
/* Passes any other pointer to free(), as VTK expects of an array's free function. */
void eddyline_release(void* data);

/* Says that the array with this identity is gone, so that the GPU lets go of it. */
void eddyline_forget(uint64_t identity);

/* Why this thread's last call did not return EDDYLINE_OK: the cause, and then the cure. */
const char* eddyline_error(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND */

#endif
