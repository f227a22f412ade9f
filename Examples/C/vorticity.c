/* The vorticity of a rigid rotation, through the C interface. It is twice the angular velocity.
 *
 *   cc vorticity.c -I PREFIX/include/eddyline -L PREFIX/lib -lEddylineEngine -lm */
#include <eddyline_c.h>

#include <math.h>
#include <stdio.h>

enum { NX = 12, NY = 10, NZ = 8 };

int main(void) {
  static float u[NZ][NY][NX][3];
  const float omega = 1.5F, h = 0.25F;
  for (int k = 0; k < NZ; ++k)
    for (int j = 0; j < NY; ++j)
      for (int i = 0; i < NX; ++i) {
        u[k][j][i][0] = -omega * h * (float)j;
        u[k][j][i][1] = omega * h * (float)i;
      }

  const eddyline_array velocity = {.name = "u",
                                   .tuples = (int64_t)NX * NY * NZ,
                                   .components = 3,
                                   .type = EDDYLINE_FLOAT32,
                                   .data = u};
  const eddyline_grid grid = {.extent = {0, NX - 1, 0, NY - 1, 0, NZ - 1},
                              .spacing = {h, h, h},
                              .array_count = 1,
                              .arrays = &velocity};
  const eddyline_property properties[] = {
      {.name = "Velocity", .texts = (const char*[]){"u"}, .text_count = 1},
      {.name = "Quantities", .texts = (const char*[]){"Vorticity"}, .text_count = 1},
      {.name = "Order", .numbers = (double[]){4}, .number_count = 1}};
  const eddyline_call call = {.filter = "EddylineVortex",
                              .properties = properties,
                              .property_count = 3,
                              .grids = &grid,
                              .grid_count = 1};

  eddyline_engine* engine = NULL;
  eddyline_output* output = NULL;
  if (eddyline_open(EDDYLINE_INTERFACE_VERSION, &engine) != EDDYLINE_OK ||
      eddyline_run(engine, &call, &output) != EDDYLINE_OK) {
    fprintf(stderr, "%s\n", eddyline_error());
    eddyline_close(engine);
    return 1;
  }

  const eddyline_result* const vorticity = &output->results[0];
  const float* const w = vorticity->data;
  int right = 0;
  for (int64_t n = 0; n < vorticity->tuples; ++n)
    right += fabsf(w[3 * n]) + fabsf(w[3 * n + 1]) + fabsf(w[3 * n + 2] - 2 * omega) < 1e-5F;
  printf("%s is (0, 0, %g) at %d of %d points.\n%s\n", vorticity->name, 2 * omega, right,
         NX * NY * NZ, output->report);

  eddyline_free_output(output);
  eddyline_close(engine);
  return right == NX * NY * NZ ? 0 : 1;
}
