/* Decodes files as one batch on the GPU, and checks the pixels against the CPU backend's.
 *
 *   cc decode_batch.c $(pkg-config --cflags --libs cudaintra) -o decode-batch
 *   ./decode-batch [--cpu] FILE...
 *
 * With --cpu it needs no GPU, and checks nothing. */
#include <cudaintra.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void die(const char* what, const char* why) {
  fprintf(stderr, "%s: %s\n", what, why);
  exit(EXIT_FAILURE);
}

static void check(cudaintra_status status) {
  /* A bad image is reported by itself. */
  if (status != CUDAINTRA_OK && status != CUDAINTRA_SOME_FAILED) {
    die("cudaintra", cudaintra_last_error());
  }
}

static void* allocate(size_t count, size_t size) {
  void* memory = calloc(count > 0 ? count : 1, size);
  if (memory == NULL) die("calloc", "out of memory");
  return memory;
}

static cudaintra_input read_input(const char* path) {
  FILE* file = fopen(path, "rb");
  const long size = file != NULL && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  if (size < 0 || fseek(file, 0, SEEK_SET) != 0) die(path, "cannot be opened");
  void* data = allocate(size, 1);
  if (fread(data, 1, size, file) != (size_t)size) die(path, "cannot be read");
  fclose(file);
  return (cudaintra_input){.struct_size = sizeof(cudaintra_input), .data = data, .size = size};
}

/* Into host memory that the submission owns. Without outputs, the pixels would stay on the GPU. */
static cudaintra_submission* decode(const cudaintra_batch* batch, cudaintra_backend backend) {
  const cudaintra_decoder_options options = {.struct_size = sizeof(options), .backend = backend};
  cudaintra_decoder* decoder = NULL;
  check(cudaintra_decoder_create(&options, &decoder));

  const size_t groups = cudaintra_batch_group_count(batch);
  cudaintra_output* outputs = allocate(groups, sizeof(*outputs));
  for (size_t i = 0; i < groups; ++i) {
    outputs[i].struct_size = sizeof(*outputs);
    outputs[i].memory = CUDAINTRA_MEMORY_HOST;
  }
  cudaintra_submission* submission = NULL;
  check(cudaintra_submit(decoder, batch, outputs, groups, NULL, &submission));
  check(cudaintra_submission_wait(submission));
  free(outputs);
  cudaintra_decoder_destroy(decoder);
  return submission;
}

static const uint8_t* pixels_of(const cudaintra_submission* submission,
                                const cudaintra_image* image, const cudaintra_group* group) {
  const uint8_t* dense = cudaintra_submission_data(submission, image->group);
  return dense + image->index_in_group * group->image_bytes;
}

/* Prints a line about the image. Returns zero if it failed, or differs from the reference. */
static int report(const char* path, const cudaintra_batch* batch, size_t index,
                  cudaintra_submission* decoded, const cudaintra_submission* reference) {
  cudaintra_image image = {.struct_size = sizeof(image)};
  check(cudaintra_submission_image(decoded, index, &image));
  if (image.message[0] != '\0') fprintf(stderr, "%s: %s\n", path, image.message);
  if (image.status != CUDAINTRA_OK) return 0;

  cudaintra_group group = {.struct_size = sizeof(group)};
  check(cudaintra_batch_group(batch, image.group, &group));
  const uint8_t* pixels = pixels_of(decoded, &image, &group);
  uint64_t sum = 0;
  for (size_t i = 0; i < group.image_bytes; ++i) sum += pixels[i];
  printf("%s: %" PRIu32 "x%" PRIu32 "x%" PRIu32 ", group %zu, byte sum %" PRIu64, path, group.width,
         group.height, group.channel_count, image.group, sum);
  const int differs = reference != NULL &&
                      memcmp(pixels, pixels_of(reference, &image, &group), group.image_bytes) != 0;
  if (reference != NULL) printf(", %s", differs ? "NOT the CPU's pixels" : "the CPU's pixels");
  printf("\n");
  return !differs;
}

int main(int argc, char** argv) {
  const int on_cpu = argc > 1 && strcmp(argv[1], "--cpu") == 0;
  if (argc < 2 + on_cpu) die("usage", "decode-batch [--cpu] FILE...");
  char** paths = argv + 1 + on_cpu;
  const size_t count = argc - 1 - on_cpu;

  cudaintra_input* inputs = allocate(count, sizeof(*inputs));
  for (size_t i = 0; i < count; ++i) inputs[i] = read_input(paths[i]);
  cudaintra_batch* batch = NULL;
  check(cudaintra_prepare(NULL, inputs, count, &batch));

  cudaintra_submission* decoded =
      decode(batch, on_cpu ? CUDAINTRA_BACKEND_CPU : CUDAINTRA_BACKEND_CUDA);
  cudaintra_submission* reference = on_cpu ? NULL : decode(batch, CUDAINTRA_BACKEND_CPU);
  int is_right = 1;
  for (size_t i = 0; i < count; ++i) is_right &= report(paths[i], batch, i, decoded, reference);

  check(cudaintra_submission_destroy(reference));
  check(cudaintra_submission_destroy(decoded));
  cudaintra_batch_destroy(batch);
  for (size_t i = 0; i < count; ++i) free((void*)inputs[i].data);
  free(inputs);
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
